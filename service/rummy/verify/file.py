"""Verifies a file of one game or many, with whatever the auditor kept from before, and words the verdict."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from rummy.rules.table.events import Json
from rummy.text import counted, for_terminal
from rummy.verify.bundles import Bundle, read_bundle
from rummy.verify.documents import Spool, Unreadable
from rummy.verify.game import verify
from rummy.verify.integrity import Receipt
from rummy.verify.ledger import History, LedgerCheck
from rummy.verify.manifest import Manifest, ManifestCheck, add_to_file, is_manifest, open_listings, read_manifest
from rummy.verify.report import (
    NOT_SOUND,
    SOUND,
    SOUND_SO_FAR,
    VERDICTS,
    Finding,
    Problem,
    Report,
    Summary,
    findings_in,
    game_json,
    sum_up,
)

_NO_MANIFEST = (
    "The file is cut off: it ends before its manifest, so games may be missing from it. Fetch it again, "
    "or pass --without-manifest if its games were gathered one by one."
)


class Verified(NamedTuple):
    game: str
    report: Report
    findings: list[Finding]


class FileVerifier:
    """Verifies a file's games one at a time, and then the file as a whole.

    Add the ledger and the proofs to `ledger_check`, read `games` to its end, and then ask for `problems`.
    """

    def __init__(
        self, public_keys: Mapping[str, bytes], receipts: Sequence[Receipt], earlier: Sequence[Manifest]
    ) -> None:
        self.manifest: Manifest | None = None
        self.verdicts: Counter[str] = Counter()
        self._public_keys, self._earlier, self._db = public_keys, earlier, open_listings()
        self.ledger_check = LedgerCheck(self._db, History(public_keys.values()))
        self._manifest_check = ManifestCheck(self._db)
        self._manifest_fault: str | None = None
        self._promises_manifest = False
        self._forgeries: list[str] = []
        self._receipts: dict[str, list[Receipt]] = {}
        for receipt in receipts:
            if fault := receipt.fault(public_keys):
                self._forgeries.append(fault)
            else:
                self._receipts.setdefault(receipt.head["game"], []).append(receipt)
        self._unused_receipts = set(self._receipts)
        for manifest in earlier:
            if fault := manifest.fault(public_keys):
                self._forgeries.append(f"An earlier manifest {fault}.")
            else:
                self._manifest_check.add_earlier(manifest)

    def close(self) -> None:
        self._db.close()

    def games(self, documents: Iterable[Json]) -> Iterator[Verified]:
        for document in documents:
            if not is_manifest(document):
                self._promises_manifest |= document.get("manifest_follows") is True
                yield self._verify(read_bundle(document))
            elif self.manifest:
                raise Unreadable("The file has two manifests. Verify each period's file on its own.")
            else:
                self.manifest = read_manifest(document)
                self._manifest_fault = self.manifest.fault(self._public_keys)
        if not self.verdicts and not self.manifest:
            raise Unreadable("The file holds no game.")

    def _verify(self, bundle: Bundle) -> Verified:
        game = bundle["game"]
        report = verify(bundle, self._public_keys, [receipt.head for receipt in self._receipts.get(game, ())])
        self._unused_receipts.discard(game)
        add_to_file(self._db, bundle, report.valid)
        checks = self._manifest_check.add_game(bundle, report.valid)
        checks += self.ledger_check.add_game(bundle) if report.valid else []
        findings = findings_in(bundle["events"]) if report.valid else []
        report = replace(report, checks=(*report.checks, *checks))
        self.verdicts[report.verdict] += 1
        return Verified(game, report, findings)

    @property
    def _true_manifest(self) -> Manifest | None:
        return None if self._manifest_fault else self.manifest

    @property
    def forgeries(self) -> list[str]:
        """Says which receipts, manifests and proofs are not genuine. Those do not count against the file."""
        return self._forgeries + self.ledger_check.history.forgeries

    def ledger_findings(self) -> dict[str, Iterator[tuple[str, Finding]]]:
        """Returns the `open`, `amended` and `purged` games of the ledger, unless the file is of one game."""
        check, manifest = self.ledger_check, self._true_manifest
        found = {
            "open": check.left_open(manifest),
            "amended": check.amended(manifest),
            "purged": check.purged(manifest),
        }
        return found if self.manifest or self.verdicts.total() != 1 else dict.fromkeys(found, iter(()))

    def problems(self, *, needs_manifest: bool = True) -> Iterator[Problem]:
        manifest = self._true_manifest
        if self._manifest_fault:
            yield Problem(f"The manifest {self._manifest_fault}.")
        elif manifest is None:
            if needs_manifest and (self._promises_manifest or self.verdicts.total() > 1 or self._earlier):
                yield Problem(_NO_MANIFEST)
        elif others := sorted({earlier.app for earlier in self._earlier} - {manifest.app}):
            yield Problem(f"An earlier manifest is of app {others[0]}, and this file is of app {manifest.app}.")
        yield from self._manifest_check.problems(manifest, self.ledger_check.purged_at)
        yield from self.ledger_check.problems(manifest)
        if self.verdicts and not self.manifest:
            for game in self.ledger_check.unused_proofs():
                yield Problem(f"A proof belongs to game {game}, which is not in the file.")
        for game in sorted(self._unused_receipts):
            yield self._unused_receipt(game, manifest)

    def _unused_receipt(self, game: str, manifest: Manifest | None) -> Problem:
        unused = f"A receipt belongs to game {game}, which is not in the file."
        if not manifest:
            return Problem(unused)
        if purged_at := self.ledger_check.purged_at(game):
            return Problem(f"{unused} The ledger shows that it was purged at {purged_at}.", is_fault=False)
        if reason := self.ledger_check.why_absent(game, manifest):
            return Problem(f"{unused} The ledger shows that {reason}, so verify it on its own.", is_fault=False)
        if self.ledger_check.history.ledger:
            return Problem(f"{unused} The ledger gives no reason for that.")
        latest = max(self._receipts[game], key=lambda receipt: receipt.head["seq"])
        return Problem(f"{unused} {latest.why_absent()} Pass --ledger to see what became of it.")


_WITHOUT_LEDGER = "Without --ledger, a game that was left open or left out does not show here."


class Verdict:
    """Gives the verdict on a file as lines of words or of JSON. `verdict` is known after the last line."""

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
            yield from (("," if index else " ") + json.dumps(item) for index, item in enumerate(items))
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
