"""The verdict on a whole file, in words or as JSON."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from rummy.text import counted, for_terminal
from rummy.verify.file_verifier import FileVerifier, Verified
from rummy.verify.findings import Finding, Summary, game_json
from rummy.verify.report import NOT_SOUND, SOUND, SOUND_SO_FAR, VERDICTS, sum_up
from rummy.verify.spool import Spool

_WITHOUT_LEDGER = "Without --ledger, a game that was left open or left out does not show here."


class Verdict:
    """`in_words` and `as_json` each read the games and give lines. `verdict` is known after the last line."""

    def __init__(self, verifier: FileVerifier, games: Iterable[Verified], *, needs_manifest: bool) -> None:
        self._verifier, self._summary = verifier, Summary()
        self._games, self._needs_manifest = self._summed(games), needs_manifest
        self._faults, self._doubts = Spool(verifier.forgeries), Spool()
        self._has_faults = self._has_doubts = False

    @property
    def verdict(self) -> str:
        return NOT_SOUND if self._verifier.forgeries else self._of_the_files

    @property
    def _of_the_files(self) -> str:
        verdicts = self._verifier.verdicts
        if self._has_faults or verdicts[NOT_SOUND]:
            return NOT_SOUND
        return SOUND_SO_FAR if self._has_doubts or verdicts[SOUND_SO_FAR] else SOUND

    def in_words(self) -> Iterator[str]:
        return map(for_terminal, self._lines())

    def as_json(self) -> Iterator[str]:
        # Nothing is written until the whole file has been read, so an unreadable one leaves no half of an object.
        games = Spool({"game": game, **game_json(report, findings)} for game, report, findings in self._games)
        of_ledger = {name: Spool(self._listed(found)) for name, found in self._verifier.ledger_findings().items()}
        self._gather_problems()
        manifest, history = self._verifier.manifest, self._verifier.ledger_check.history
        ledger = history.ledger
        opening = {
            "verdict": self.verdict,
            "verdicts": {verdict: self._verifier.verdicts[verdict] for verdict in VERDICTS},
            "findings": self._summary.counts,
            "manifest": manifest and {"app": manifest.app, **manifest.period._asdict(), "made_at": manifest.made_at},
            "ledger": ledger and {"app": ledger.app, "size": ledger.size, "checkpoints": history.agreed},
        }
        yield json.dumps(opening).removesuffix("}")
        for name, items in {"faults": self._faults, "doubts": self._doubts, **of_ledger, "games": games}.items():
            yield f', "{name}": ['
            yield from (("," if place else " ") + json.dumps(item) for place, item in enumerate(items))
            yield "]"
        yield "}"

    def _lines(self) -> Iterator[str]:
        first = list(islice(self._games, 2))
        is_one_game = len(first) == 1 and not self._verifier.manifest
        if is_one_game:
            yield from (f"{check.result:<8}{check.name:<10}{check.detail}" for check in first[0].report.checks)
            yield from (f"{'note':<8}{finding.detail}" for finding in first[0].findings)
        else:
            for verified in chain(first, self._games):
                if not verified.report.complete or verified.report.stacked:
                    yield _headline(verified)
            for game, finding in chain(*self._verifier.ledger_findings().values()):
                self._summary.add(game, [finding])
            yield from self._summary.lines()
        yield from self._scope()
        if is_one_game:
            yield _headline(first[0])
        self._gather_problems()
        yield from chain(self._doubts, self._faults)
        verifier = self._verifier
        also = " Something that was given with it is not genuine." if verifier.forgeries else ""
        if not first and not verifier.manifest:
            yield f"With no game's evidence to check, what was given is {self.verdict}."
        elif not is_one_game or self._has_faults or self._has_doubts or also:
            yield f"{sum_up(verifier.verdicts)} The file is {self._of_the_files}.{also}"

    def _summed(self, games: Iterable[Verified]) -> Iterator[Verified]:
        for verified in games:
            self._summary.add(verified.game, verified.findings)
            yield verified

    def _listed(self, found: Iterable[tuple[str, Finding]]) -> Iterator[dict[str, str]]:
        for game, finding in found:
            self._summary.add(game, [finding])
            yield {"game": game, "detail": finding.detail}

    def _gather_problems(self) -> None:
        for text, is_fault in self._verifier.problems(needs_manifest=self._needs_manifest):
            (self._faults if is_fault else self._doubts).append(text)
            self._has_faults |= is_fault
            self._has_doubts |= not is_fault

    def _scope(self) -> Iterator[str]:
        manifest, history = self._verifier.manifest, self._verifier.ledger_check.history
        if manifest:
            since, until = manifest.period
            period = f"that ended {f'from {since} and ' if since else ''}before {until or 'then'}"
            yield f"The manifest is of app {manifest.app}, made at {manifest.made_at}, for games {period}."
        if ledger := history.ledger:
            agreed = counted(history.agreed, "earlier checkpoint")
            yield f"The ledger is of app {ledger.app}, has size {ledger.size:,}, and agrees with {agreed}."
            if self._verifier.verdicts and not manifest:
                yield "The file has no manifest, so the ledger's other games were not looked for."
        elif manifest and not history.faults:
            yield _WITHOUT_LEDGER


def _headline(verified: Verified) -> str:
    game, report, _ = verified
    headline = f"Game {game}{' (stacked)' if report.stacked else ''} is {report.verdict}."
    if not report.valid:
        where = f" First bad event: {report.first_bad_seq}." if report.first_bad_seq else ""
        return f"{headline}{where} {report.reason}"
    skipped = ", ".join(check.name for check in report.checks if check.result == "skipped")
    return f"{headline} Could not be checked in full: {skipped}." if skipped else headline
