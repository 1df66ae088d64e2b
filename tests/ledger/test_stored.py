"""A ledger in a real Redis: its tree and index as it grows, and what someone who can write there can do to it."""

import random

import pytest

from rummy.backup.ledgers import export_ledgers, import_ledger
from rummy.ledger import stored
from rummy.ledger.stored import Ledger, LedgerDamaged, ledger_key
from rummy.proofs.keyring import Keyring
from tests.support.ledgers import add_leaves, made_up_leaf, their_checkpoint, their_tree
from tests.support.service import SECRET


def grow(site, app, start, end):
    add_leaves(site.store, site.keyring, app, range(start, end))


def open_ledger(site, app, *games):
    return Ledger(site.store, site.keyring, app, games)


def everything(site, app, size):
    games = [made_up_leaf(number)["game"] for number in range(0, size, 2)]
    ledger = open_ledger(site, app, *games)
    return ledger.checkpoint(), ledger.page(0), [ledger.entries_of(game) for game in games]


def test_checkpoints_pages_and_proofs_agree_with_pymerkle_as_it_grows(site, app):
    entries = [{"position": number + 1, **made_up_leaf(number)} for number in range(4600)]
    theirs, size, rng = their_tree(entries), 0, random.Random(1)
    for end in (1, 2, 63, 64, 65, 128, 191, 192, 256, 257, 600, 1024, 1025, 4600):
        grow(site, app, size, end)
        size = end
        sample = [entries[0], entries[size - 1], *rng.choices(entries[:size], k=10)]
        ledger = open_ledger(site, app, *(entry["game"] for entry in sample))
        checkpoint = their_checkpoint(ledger.checkpoint(), site.keyring.jwks())
        assert (checkpoint.size, checkpoint.root_hash) == (size, theirs.get_root(size))
        assert [entry for page in ledger.pages() for entry in page] == entries[:size]
        for entry in sample:
            own, position = theirs.get_leaf(entry["position"]), entry["position"]
            assert ledger.proof(position) == [
                node for node in theirs.prove_inclusion(position, size).path if node != own
            ]
            assert ledger.entries_of(entry["game"]) == [
                each for each in entries[:size] if each["game"] == entry["game"]
            ]
    assert site.store.call("MEMORY", "USAGE", ledger_key(app), "SAMPLES", 0) / (size / 2) < 160


def test_games_with_one_fingerprint_are_told_apart(site, app, monkeypatch):
    monkeypatch.setattr(stored, "_fingerprint", lambda _: b"same")
    grow(site, app, 0, 300)
    *_, by_game = everything(site, app, 300)
    assert [[entry["position"] for entry in each] for each in by_game] == [[n, n + 1] for n in range(1, 300, 2)]


def test_a_reader_keeps_its_size_and_a_writer_loses_to_one_who_came_first(site, app):
    grow(site, app, 0, 60)
    before = open_ledger(site, app, made_up_leaf(998)["game"])
    grow(site, app, 60, 200)
    assert len(before.page(0)) == 60
    assert not before.append([made_up_leaf(998)])
    assert open_ledger(site, app).size == 200


def test_no_field_can_be_changed_removed_or_put_back_as_it_was(site, app):
    key = ledger_key(app)
    grow(site, app, 0, 280)
    earlier = site.contents(key)[key]
    grow(site, app, 280, 300)
    fields, rng = site.contents(key)[key], random.Random(2)
    honest = everything(site, app, 300)
    for field, value in fields.items():
        at = rng.randrange(len(value))
        flipped = value[:at] + bytes([value[at] ^ 1]) + value[at + 1 :]
        for forged in {flipped, value[:-1], None, earlier.get(field)} - {value}:
            site.store.call(*(("HDEL", key, field) if forged is None else ("HSET", key, field, forged)))
            with pytest.raises(LedgerDamaged):
                everything(site, app, 300)
            site.store.call("HSET", key, field, value)
    assert everything(site, app, 300) == honest


def test_an_altered_entry_is_never_signed_or_built_on(site, app):
    grow(site, app, 0, 10)
    honest, chunk = open_ledger(site, app).checkpoint(), site.store.call("HGET", ledger_key(app), "entries:0")
    site.store.call("HSET", ledger_key(app), "entries:0", chunk[55:110] + chunk[:55] + chunk[110:])
    assert open_ledger(site, app).checkpoint() == honest
    with pytest.raises(LedgerDamaged, match="ledger_damaged"):
        grow(site, app, 10, 11)


def test_another_apps_ledger_or_another_type_is_damage(site, app):
    grow(site, f"{app}-other", 0, 10)
    for forge in (("RENAME", ledger_key(f"{app}-other"), ledger_key(app)), ("SET", ledger_key(app), "text")):
        site.store.call(*forge)
        with pytest.raises(LedgerDamaged):
            open_ledger(site, app)


def test_it_goes_on_under_a_new_secret(site, app):
    grow(site, app, 0, 10)
    new = Keyring("a new secret")
    with pytest.raises(LedgerDamaged) as refusal:
        Ledger(site.store, new, app)
    assert "RUMMY_RETIRED_SECRETS" in refusal.value.detail
    add_leaves(site.store, Keyring("a new secret", [SECRET]), app, [10])
    ledger = Ledger(site.store, new, app)
    assert their_checkpoint(ledger.checkpoint(), new.jwks()).root_hash == their_tree(ledger.page(0)).get_root()


def test_records_extend_their_own_history_and_no_other(site, app):
    grow(site, app, 0, 1500)
    honest = everything(site, app, 1500)
    first, second = [record for record in export_ledgers(site.store, site.keyring) if record["app"] == app]

    site.store.call("DEL", ledger_key(app))
    with pytest.raises(ValueError, match="lacks the entries before position 1,001"):
        import_ledger(site.store, site.keyring, second)
    grow(site, app, 0, 70)
    said = [import_ledger(site.store, site.keyring, record) for record in (first, second, first, second)]
    assert said == ["restored", "restored", "present", "present"]
    assert everything(site, app, 1500) == honest

    site.store.call("DEL", ledger_key(app))
    add_leaves(site.store, site.keyring, app, [1, 0, *range(2, 1000)])
    for record, cause in ((first, "has another entry 1"), (second, "has other entries before position 1,001")):
        with pytest.raises(ValueError, match=cause):
            import_ledger(site.store, site.keyring, record)
    assert open_ledger(site, app).size == 1000
