"""Examples of what ended games leave: evidence, transcripts, the ledger, tallies and leads."""

import json
from base64 import b64encode

import orjson

from rummy.api.openapi.examples.game import GAME_ID, KEYRING, Example, ExampleGame, Examples
from rummy.api.openapi.examples.problems import general_examples
from rummy.proofs.ledger import LEDGER_FORMAT, LEDGER_KIND, Checkpoint, hash_entry, outcomes, write_note
from rummy.proofs.merkle import root_of
from rummy.reports.declarations import declarations
from rummy.reports.signs import FEEDING, USEFUL_DISCARD
from rummy.reports.transcript import as_csv, as_text, csv_rows, transcript
from rummy.rules.table.visibility import Visibility
from rummy.stats.tallies import COUNTS
from rummy.store.evidence import bundle_of
from rummy.store.game import Game
from rummy.verify.documents import Spool
from rummy.verify.game import verify
from rummy.verify.manifest import Entry, Period, write_manifest


def disputes_examples() -> Examples:
    game, visibility = ExampleGame().play_out(), Visibility(everything=True)
    lines, deal = transcript(map(Visibility(0).redact, game.events)), game.events[3]
    refusal = general_examples()["not_your_turn"]["value"]
    attempt = {
        "at": deal["at"],
        "seat": 1,
        "player": "bo",
        "round": 1,
        "code": refusal["code"],
        "version": deal["seq"],
        "type": "draw_stock",
        "move": {"type": "draw_stock"},
        "detail": refusal["detail"],
    }
    favour = {"sign": FEEDING, "kind": USEFUL_DISCARD, "giver": "bo", "receiver": "asha"}
    sign = {**favour, "chances": 90, "seen": 51, "expected": 21.3}
    sighting = {"game": GAME_ID, "seq": 8, "at": game.events[7]["at"]}
    lead = {"players": ["asha", "bo"], "score": 5.2, "games": 24, "signs": [{**sign, "events": [sighting]}]}
    return _evidence(game) | {
        "list_attempts": [Example("A move out of turn", {"attempts": [attempt]})],
        "list_declarations": [
            Example("A valid declaration", {"declarations": declarations(game.events, [], visibility)})
        ],
        "get_transcript": [
            Example("As seat 0 saw it", {"lines": [line.as_json() for line in lines]}),
            Example("As seat 0 saw it", as_text(GAME_ID, lines), media="text/plain"),
            Example("As seat 0 saw it", as_csv(csv_rows(GAME_ID, lines)), media="text/csv"),
        ],
        "list_leads": [
            Example("A made-up pair", {"notice": "Each of these is a lead, not a verdict.", "leads": [lead]})
        ],
    }


def _evidence(game: Game) -> Examples:
    bundle, entries = bundle_of(game, Visibility(everything=True)), Spool()
    entries.append(Entry(game.id, game.state.version, game.events[-1]["hash"], game.state.ended_at))
    manifest = write_manifest(KEYRING, game.state.app, Period(None, None), game.state.at, entries)
    period = b"".join([orjson.dumps(bundle), b"\n", *manifest]).decode()
    return {
        "get_evidence": [Example("A finished game", dict(bundle))],
        "verify_game": [Example("A finished game", verify(bundle, KEYRING.public_keys).as_json())],
        "stream_evidence": [
            Example("One game and the manifest", period, media=media)
            for media in ("application/x-ndjson", "text/plain")
        ],
    }


def ledger_examples() -> Examples:
    game = ExampleGame().play_out()
    leaves, results = zip(*outcomes(game.id, game.events, game.state), strict=True)
    hashes = [hash_entry(leaf) for leaf in leaves]
    note = write_note(Checkpoint("default", len(leaves), root_of(hashes)), KEYRING)
    bare = [{"position": position, **leaf} for position, leaf in enumerate(leaves, 1)]
    entries = [{**entry, "result": result} for entry, result in zip(bare, results, strict=True)]
    # In a tree of two leaves, each one's proof is the other.
    proven = [{**each, "proof": [b64encode(other).decode()]} for each, other in zip(entries, hashes[::-1], strict=True)]
    header = {"kind": LEDGER_KIND, "format": LEDGER_FORMAT, "checkpoint": note}
    download = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in (header, *bare))
    return {
        "list_ledger": [Example("After one game", {"entries": entries, "size": len(entries)})],
        "get_checkpoint": [Example("After one game", note, media="text/plain")],
        "download_ledger": [
            Example("After one game", download, media=media) for media in ("application/x-ndjson", "text/plain")
        ],
        "get_proof": [Example("A finished game", {"checkpoint": note, "entries": proven})],
    }


def players_examples() -> Examples:
    lost = ExampleGame().play_out().state.scored[0].data["players"][1]["points"]
    played = dict.fromkeys(COUNTS, 0) | {"games": 1, "rounds": 1}
    asha, bo = played | {"wins": 1, "rounds_won": 1}, played | {"points": lost}
    player = Example(
        "After one game", {"id": "asha", "bot": False, **asha, "variants": {"deals": asha | {"net": lost}}}
    )
    standings = [{"rank": 1, "id": "asha", "bot": False, **asha}, {"rank": 2, "id": "bo", "bot": False, **bo}]
    return {
        "get_player": [player],
        "find_player": [player],
        "purge_players_games": [Example("A player with three games", {"games": 3})],
        "get_leaderboard": [Example("After one game", {"players": standings})],
    }
