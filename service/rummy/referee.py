"""The one write path: load, decide, append. Players, bots, clocks, scoring and rulings all come through here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from rummy import metrics
from rummy.archive.archive import ArchivedLog
from rummy.archive.restore_game import CatchUp, bring_back
from rummy.on_append import projection_writes
from rummy.proofs.chain import link
from rummy.proofs.keyring import Keyring
from rummy.rules.decider import apply, decision_on
from rummy.rules.table.clock import has_counted_time
from rummy.rules.table.commands import CallTime, Command, CreateGame, Move
from rummy.rules.table.decision import Decision
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.times import read_time
from rummy.settings import Settings, SetupError
from rummy.store import keyspace
from rummy.store.clock import RedisClock
from rummy.store.entries import pack_head
from rummy.store.game import Game, empty_game
from rummy.store.games import Games, require_sound
from rummy.store.idempotency import EventRange, IdempotencyKey
from rummy.store.log import Append, AppendResult
from rummy.store.outages import outage_owed
from rummy.store.redis.connection import Store, StoreUnavailable, connect
from rummy.store.retired_keys import record_tokens

MAX_ATTEMPTS = 25


@dataclass(slots=True)
class CommandRequest:
    """One command for one game. `admit` and `command` may refuse, and are asked again if the game moves on."""

    game: str
    command: Callable[[Game], Command]
    admit: Callable[[Game], None] | None = None
    idempotency_key: IdempotencyKey | None = None

    def check_access(self, game: Game) -> None:
        if self.admit:
            self.admit(game)
        require_sound(game)


class Proposal(NamedTuple):
    """A command that the rules have allowed, and the append that would store its events."""

    command: Command
    append: Append


class Referee:
    def __init__(self, settings: Settings, store: Store, clock: Callable[[], int] | None = None) -> None:
        self.settings, self.store = settings, store
        self.redis_clock = RedisClock(store)
        self.clock = clock or self.redis_clock
        self.keyring = Keyring(settings.secret, settings.retired_secrets)
        self.log = ArchivedLog(store, settings.archive_url, self.keyring)
        self.catch_up = CatchUp(self.log, self.keyring, lambda: self.clock())
        self.games = Games(self.log, self.keyring, settings.cached_games, self.catch_up)
        self.appends = 0  # to existing games, by this process

    @classmethod
    def from_settings(cls, settings: Settings) -> "Referee":
        if not settings.secret:
            raise SetupError("RUMMY_SECRET is not set. Give every process the same long random text.")
        if not settings.redis_url:
            raise SetupError("RUMMY_REDIS_URL is not set. Name a Redis, or use `rummy serve`, which brings its own.")
        return cls(settings, connect(settings.redis_url))

    def submit(self, request: CommandRequest) -> Game:
        """Returns the game just after the command, with the command's own events as its `events`."""
        key = request.idempotency_key
        for attempt in range(MAX_ATTEMPTS):
            cached = self.games.cached(request.game) if attempt == 0 else None
            game = cached or self.games.load(request.game)
            if key and not cached and (record := key.read_record(self.store, game.id)):
                request.check_access(game)
                return self.repeat(key.events_in(record))
            proposal = self.decide(game, request, may_refuse=cached is None)
            if proposal and (after := self.conclude(proposal, self.log.append(proposal.append))):
                return after
        raise StoreUnavailable("Too many writers want this game at once")

    def create(self, command: CreateGame, idempotency_key: IdempotencyKey | None = None) -> Game:
        # A repeat must find the first request's record, so the key picks the shard.
        id = keyspace.new_game_id(idempotency_key.shard if idempotency_key else None)
        append = self._append_for(empty_game(id), command, idempotency_key)
        if self.log.append(append) is AppendResult.APPENDED:
            self.games.remember(append.after)
            return self._replicated(append.after)
        if idempotency_key and (record := idempotency_key.read_record(self.store, id)):
            return self.repeat(idempotency_key.events_in(record))
        raise StoreUnavailable("The new game could not be stored")

    def decide(self, game: Game, request: CommandRequest, *, may_refuse: bool) -> Proposal | None:
        """Asks the rules. A refusal that may not be final, as on a cached game, gives None: load it and ask again."""
        if game.state.ended and not may_refuse:  # It may have been purged, which no append would show.
            return None
        try:
            request.check_access(game)
            command = request.command(game)
            return Proposal(command, self._append_for(game, command, request.idempotency_key))
        except Refusal:
            if may_refuse:
                raise
            return None

    def conclude(self, proposal: Proposal, result: AppendResult) -> Game | None:
        """Returns the new game, or None if another writer got there first."""
        before, after = proposal.append.before, proposal.append.after
        if result is AppendResult.CONFLICT:
            if before.archived:  # only a log in Redis can be appended to
                bring_back(self.log, self.keyring, before.id)
            return None
        if result is AppendResult.TRUNCATED:
            detail = "Events were deleted from the end of this game's log. Restore it from a backup."
            raise Refusal("log_damaged", detail, first_bad_seq=before.state.version + 1)
        self.games.remember(after, before)
        self.appends += 1
        if isinstance(proposal.command, Move):
            metrics.count("moves", proposal.command.type)
        return self._replicated(after)

    def repeat(self, first: EventRange) -> Game:
        """Makes again, by replay, the answer that a request got the first time."""
        return self._replicated(self.games.just_after(first.game, first.first_seq, first.last_seq))

    def _append_for(self, before: Game, command: Command | CreateGame, key: IdempotencyKey | None) -> Append:
        now = self.clock()
        decision = self._decision(before, command, now)
        events, state = decision.events, decision.state
        link(before.id, events, before.head["hash"] if before.head else None, state.seed)
        head = self.keyring.sign_head(before.id, state.version, events[-1]["hash"])
        after = Game(before.id, state, head, pack_head(head, self.keyring), events)
        writes = projection_writes(before, after, now)
        if before.head is None or state.reissues != before.state.reissues:
            record_tokens(self.store, self.keyring, read_time(state.created_at))
        if key is None:
            return Append(before, after, writes)
        return Append(before, after, [*writes, key.record_write(after)], unless_exists=key.record_key(after.id))

    def _decision(self, before: Game, command: Command | CreateGame, now: int) -> Decision:
        """Decides the command, after noting any outage whose time the command would charge to a player.

        A worker looks for outages only at a deadline, which is too late for a time bank or a pause.
        """
        decision = decision_on(before.state, command, now)
        if isinstance(command, CallTime | CreateGame) or not has_counted_time(before.state, decision.state):
            return decision
        if (note := outage_owed(self.store, before)) and note.until <= now:
            decision = decision_on(before.state, note, now)
            apply(decision, command)
        return decision

    def _replicated(self, game: Game) -> Game:
        if self.settings.min_replicas:
            self.log.await_replicas(game.id, game.events[-1], self.settings.min_replicas)
        return game
