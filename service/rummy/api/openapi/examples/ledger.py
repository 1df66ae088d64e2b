"""Examples of a ledger that holds one game."""

import json
from base64 import b64encode

from rummy.api.openapi.examples.example import Example, Examples
from rummy.api.openapi.examples.game import KEYRING, ExampleGame
from rummy.proofs.checkpoints import Checkpoint, write_note
from rummy.proofs.leaves import LEDGER_FORMAT, LEDGER_KIND, hash_entry
from rummy.proofs.merkle import root_of
from rummy.proofs.outcomes import outcomes


def examples() -> Examples:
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
