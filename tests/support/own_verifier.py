"""A verifier as an auditor would write it. It imports nothing of ours, and knows only what the manual says.

It checks the seals, the chain, the head and a manifest, and follows every card, by `docs/formats.md`. It does
not judge turns, melds or points. If a change here needs a fact that the manual lacks, add it there.
"""

import hmac
import json
from base64 import urlsafe_b64decode
from hashlib import sha256
from itertools import count

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey


def jcs(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def seal_of(secret):
    return sha256(jcs(secret)).hexdigest()


def hash_of(game, event, prev):
    covered = {name: event[name] for name in ("seq", "at", "type", "actor", "data", "seal")}
    return sha256(jcs({**covered, "game": game, "prev": prev})).hexdigest()


def check_signature(signed, fields, key_set):
    keys = [urlsafe_b64decode(key["x"] + "=") for key in key_set["keys"]]
    [key] = [key for key in keys if sha256(key).digest()[:8].hex() == signed["key_id"]]
    Ed25519PublicKey.from_public_bytes(key).verify(urlsafe_b64decode(signed["signature"] + "=="), jcs(fields))


def check_head(head, key_set):
    check_signature(head, {"kind": "rummy-head"} | {name: head[name] for name in ("game", "seq", "hash")}, key_set)


def check_manifest(manifest, key_set):
    names = ("kind", "format", "app", "since", "until", "made_at", "count", "digest")
    check_signature(manifest, {name: manifest[name] for name in names}, key_set)
    assert sha256(b"".join(jcs(head) + b"\n" for head in manifest["heads"])).hexdigest() == manifest["digest"]


def check_game(bundle, key_set):
    events, head, prev = bundle["events"], bundle["head"], None
    for seq, event in enumerate(events, 1):
        assert event["seal"] == (event["secret"] and seal_of(event["secret"])), "seal"
        assert (event["seq"], event["hash"]) == (seq, prev := hash_of(bundle["game"], event, prev)), "chain"
    assert (head["game"], head["seq"], head["hash"]) == (bundle["game"], len(events), prev), "head"
    check_head(head, key_set)
    cards = Cards(events[0])
    for event in events[1:]:
        cards.follow(event["type"], event["data"], event["secret"])


class Cards:
    def __init__(self, created):
        self.options, self.seed = created["data"]["options"], created["secret"]["seed"]
        self.staged = created["secret"].get("stacked_rounds", [])
        self.entropy, self.commitments = [None] * len(created["data"]["players"]), {}
        self.hands, self.stock, self.pile, self.round, self.reshuffles = {}, [], [], 0, 0

    def follow(self, type, data, secret):
        seat = data.get("seat")
        if type == "player_ready":
            self.entropy[seat], self.commitments[seat] = data["entropy"], data.get("commitment")
        elif type == "entropy_revealed":
            assert sha256(data["entropy"].encode()).hexdigest() == self.commitments[seat], "reveal"
            self.entropy[seat] = data["entropy"]
        elif type == "hand_dealt":
            self.hands[seat] = list(secret["cards"])
        elif type == "round_dealt":
            self.check_deal(data, secret)
        elif type == "card_drawn":
            drawn = self.stock.pop(0) if data["from"] == "stock" else self.pile.pop()
            assert drawn == (secret or data)["card"], "draw"
            self.hands[seat].append(drawn)
        elif type in ("card_discarded", "hand_declared"):
            self.hands[seat].remove(data["card"])
            self.pile.append(data["card"])
        elif type == "stock_reshuffled":
            self.reshuffles += 1
            self.stock = self.shuffled(self.pile[:-1], f"reshuffle:{self.round}:{self.reshuffles}")
            self.pile = self.pile[-1:]
            assert self.stock == secret["stock"], "reshuffle"
        elif type == "round_scored":
            for row in data["players"]:
                shown = row["loose"] + [card for meld in row["melds"] for card in meld["cards"]]
                assert not shown or sorted(shown) == sorted(self.hands[row["seat"]]), "shown"
            self.hands = {}

    def check_deal(self, data, secret):
        self.round, self.reshuffles = data["round"], 0
        if self.round == 1 and self.options["first_dealer"] is None:
            assert data["dealer"] == below(len(self.entropy), self.words("dealer")), "dealer"
        staged = self.staged[self.round - 1] if self.round <= len(self.staged) else {}
        by_seat = dict(enumerate(staged.get("hands") or []))
        # Each place that cards are dealt to: what the log has there, and what was staged for it.
        places = [(hand, by_seat.get(seat) or []) for seat, hand in sorted(self.hands.items())]
        for logged, name in ((data["cut_card"], "cut"), (data["discard"], "discard")):
            places += [([logged], [staged[name]] if staged.get(name) else [])] if logged else []
        places.append((secret["stock"], staged.get("stock") or []))

        deck = [rank + suit for suit in "SHDC" for rank in "A23456789TJQK"] + ["JK"] * self.options["jokers_per_deck"]
        pack = deck * self.options["decks"]
        for _, first in places:
            for card in first:
                pack.remove(card)
        pack = self.shuffled(pack, f"deal:{self.round}")
        for logged, first in places:
            assert logged == first + [pack.pop(0) for _ in logged[len(first) :]], "deal"
        assert not pack, "deal"
        self.stock, self.pile = list(secret["stock"]), [data["discard"]]

    def words(self, label):
        key = hmac.digest(bytes.fromhex(self.seed), jcs(self.entropy), "sha256")
        for number in count():
            block = hmac.digest(key, f"{label}:{number}".encode(), "sha256")
            yield from (int.from_bytes(block[at : at + 4], "big") for at in range(0, 32, 4))

    def shuffled(self, cards, label):
        words = self.words(label)
        for last in range(len(cards) - 1, 0, -1):
            other = below(last + 1, words)
            cards[last], cards[other] = cards[other], cards[last]
        return cards


def below(n, words):
    return next(word for word in words if word < 2**32 - 2**32 % n) % n
