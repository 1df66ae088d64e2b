import pytest

from rummy.rules.table.clock import next_due_work
from tests.support.staging import refusal, types
from tests.support.table import Table, commitment_to

PLAYERS = [{"id": "a"}, {"id": "b", "bot": "easy"}, {"id": "c"}]
ENTROPY = {0: "Zoë", 2: "7f3a"}


def committed():
    table = Table("deals", PLAYERS, sealed_entropy=True, ready_seconds=60)
    for seat, entropy in ENTROPY.items():
        table.now += 29_000
        table.move("ready", seat=seat, commitment=commitment_to(entropy))
    return table


def test_the_deal_follows_the_last_reveal_by_the_same_recipe():
    sealed, plain = committed(), Table("deals", PLAYERS, wait_for_ready=True)
    for seat, entropy in ENTROPY.items():
        assert (sealed.state.status, sealed.view(seat)["legal_moves"]) == ("waiting", ["leave", "reveal"])
        last = sealed.move("reveal", seat=seat, entropy=entropy)
        plain.move("ready", seat=seat, entropy=entropy)
    assert types(last) == ["entropy_revealed", *["hand_dealt"] * 3, "round_dealt"]
    assert sealed.state.round == plain.state.round


def test_nobody_reveals_until_everyone_has_committed():
    table = Table(sealed_entropy=True)
    table.move("ready", seat=0, commitment=commitment_to("dice"))
    with refusal("wrong_phase"):
        table.move("reveal", seat=0, entropy="dice")


@pytest.mark.parametrize("entropy", [None, "", "Zoe", "Zoë ", "7f3a"])
def test_a_reveal_must_match(entropy):
    with refusal("invalid_request"):
        committed().move("reveal", seat=0, entropy=entropy)


@pytest.mark.parametrize(
    "sent", [{}, {"entropy": "dice"}, {"commitment": "ab" * 31}, {"commitment": "ab" * 32, "entropy": "dice"}]
)
def test_ready_takes_a_commitment_and_no_entropy(sent):
    with refusal("invalid_request"):
        Table(sealed_entropy=True).move("ready", seat=0, **sent)


def test_a_commitment_may_be_in_capitals():
    [ready] = Table(sealed_entropy=True).move("ready", seat=0, commitment="AB" * 32 + "\n")
    assert ready["data"]["commitment"] == "ab" * 32


def test_a_game_without_the_option_takes_no_commitment_and_no_reveal():
    table = Table(wait_for_ready=True)
    with refusal("invalid_request"):
        table.move("ready", seat=0, commitment="ab" * 32)
    with refusal("wrong_phase"):
        table.move("reveal", seat=0, entropy="dice")


def test_the_reveals_have_their_own_time_and_an_abort_names_who_held_back():
    table = committed()
    assert next_due_work(table.state).due == table.now + 60_000
    table.move("reveal", seat=0, entropy=ENTROPY[0])
    assert table.miss()[0]["data"] == {"reason": "not_revealed", "seats": [2]}
