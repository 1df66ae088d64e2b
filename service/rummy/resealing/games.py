"""Checks games and signs them again, in Redis and in the archive.

Whoever held a leaked secret could sign anything, so a signature is not enough here: a log must also pass the verifier
and agree with its ledger, and what is derived from it is made afresh. A write is made only over what was checked.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rummy.archive.copies import Copy, copy_of
from rummy.ledger.enter_game import LEDGER
from rummy.ledger.results import cache_results
from rummy.ledger.stored import Ledger, LedgerDamaged
from rummy.proofs.keyring import key_id_of
from rummy.proofs.ledger import outcomes
from rummy.referee import Referee
from rummy.rules.table.visibility import Visibility
from rummy.store.due import DueSet
from rummy.store.entries import pack_head
from rummy.store.evidence import bundle_of
from rummy.store.game import Game
from rummy.store.games import read_game, read_log
from rummy.verify.game import verify


class Checked(NamedTuple):
    id: str
    game: Game | None  # None if it was purged, or has left this store meanwhile
    fault: str | None


class GameResealer:
    def __init__(self, referee: Referee, bad_ledgers: Collection[str]) -> None:
        self._log, self._keyring, self._bad_ledgers = referee.log, referee.keyring, bad_ledgers

    def in_redis(self, id: str) -> Checked:
        page = self._log.read_in_redis(id)
        game = read_game(self._log, self._keyring, id, page) if page.exists else None
        if game is None:
            return Checked(id, None, None)
        if fault := self._fault_in(game):
            return Checked(id, game, fault)
        signed = self._signed(game)
        # A game that has moved on meanwhile was signed by the process that moved it.
        if signed.stored_head != game.stored_head:
            self._log.replace_head(game, signed.stored_head)
        if results := {leaf["hash"]: result for leaf, result in outcomes(id, game.events, game.state) if result}:
            cache_results(self._log, self._keyring, signed, results)
        return Checked(id, game, None)

    def in_archive(self, ids: Sequence[str]) -> Iterator[Checked]:
        """Yields the games that Redis lacks, and any copy of another that is at fault. It writes after the last."""
        database = self._log.archive.in_use()
        assert database
        stored, only_here, new = database.read(ids), set(self._log.missing(ids)), []
        for id, copy in stored.items():
            game, fault = self._check_copy(copy, is_only_copy=id in only_here)
            if game and not fault and not self._is_resealed(game, copy):
                new.append(copy_of(self._signed(game), list(copy.entries), [copy.attempts]).with_macs(self._keyring))
            if fault or id in only_here:
                yield Checked(id, game, fault)
        if new:
            database.rewrite(new, stored)

    def _check_copy(self, copy: Copy, *, is_only_copy: bool) -> tuple[Game | None, str | None]:
        log, keyring = self._log, self._keyring
        page = copy.page()._replace(fault=log.archive.fault_in(copy))
        # The ledger is compared with the log that counts. A copy may be behind that by a ruling.
        whole = read_game(log, keyring, copy.id, page if is_only_copy else None)
        if whole is None:
            return None, None
        if fault := self._fault_in(whole):
            return whole, fault
        if whole.stored_head == copy.stored_head and whole.archived:
            return whole, None
        game = read_log(log, keyring, copy.id, page)
        if game and not game.damage and game.state.ended and game.events == whole.events[: len(game.events)]:
            return game, None
        return whole, "Its copy in the archive differs from its log in Redis. Run `rummy archive` to copy it again."

    def _is_resealed(self, game: Game, copy: Copy) -> bool:
        signers = {key_id_of(copy.game["mac"]), key_id_of(copy.log["mac"])}
        return signers == {self._keyring.key_id} and game.stored_head == self._signed(game).stored_head

    def _signed(self, game: Game) -> Game:
        head = self._keyring.sign_head(game.id, game.state.version, game.events[-1]["hash"])
        return replace(game, head=head, stored_head=pack_head(head, self._keyring))

    def _fault_in(self, game: Game) -> str | None:
        if game.damage:
            return game.damage.reason
        report = verify(bundle_of(game, Visibility(everything=True)), self._keyring.public_keys)
        if not report.valid:
            return report.reason
        app = game.state.app
        if app in self._bad_ledgers:
            return f"It cannot be compared with the ledger of app {app}."
        # Asked first, since a worker enters the game before it takes it off the due set.
        awaits_entry = self._log.store.call("ZSCORE", DueSet.of_game(LEDGER, game.id).key, game.id) is not None
        try:
            entered = {
                each["hash"] for each in Ledger(self._log.store, self._keyring, app, [game.id]).entries_of(game.id)
            }
        except LedgerDamaged as damage:
            return damage.detail
        if entered and game.events[0]["hash"] not in entered:
            return "The ledger shows another creation of this game."
        for leaf, _ in outcomes(game.id, game.events, game.state):
            if leaf["hash"] not in entered and not awaits_entry:
                lack = f"The ledger does not show that it was {leaf['type']} at event {leaf['seq']}."
                return f"{lack} If you trust that event, enter it with `rummy rebuild`."
        return None
