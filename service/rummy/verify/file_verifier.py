"""Verifies a file of one game or many, with its manifest, the ledger and whatever the auditor kept from before."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from rummy.rules.table.events import Json
from rummy.verify.bundles import Bundle, read_bundle
from rummy.verify.documents import Unreadable
from rummy.verify.findings import Finding, findings_in
from rummy.verify.ledger_check import LedgerCheck
from rummy.verify.ledger_history import History
from rummy.verify.listings import add_to_file, open_listings
from rummy.verify.manifest import Manifest, is_manifest, read_manifest
from rummy.verify.manifest_check import ManifestCheck
from rummy.verify.receipts import Receipt
from rummy.verify.report import Problem, Report
from rummy.verify.verifier import verify

_NO_MANIFEST = (
    "The file ends before its manifest, so games may be missing from it. Fetch it again, "
    "or pass --without-manifest if its games were gathered one by one."
)


class Verified(NamedTuple):
    game: str
    report: Report
    findings: list[Finding]


class FileVerifier:
    """Give `ledger_check` its files first. `games` then verifies each game as it is read, and `problems` the whole."""

    def __init__(
        self, public_keys: Mapping[str, bytes], receipts: Sequence[Receipt], earlier: Sequence[Manifest]
    ) -> None:
        self.manifest: Manifest | None = None
        self.verdicts: Counter[str] = Counter()
        self._public_keys, self._earlier, self._db = public_keys, earlier, open_listings()
        self.ledger_check = LedgerCheck(self._db, History(public_keys.values()))
        self._manifest_check = ManifestCheck(self._db)
        self._manifest_fault: str | None = None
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
        """What is false among the things that were kept. Anyone could have made those, so the file is not to blame."""
        return self._forgeries + self.ledger_check.history.forgeries

    def ledger_findings(self) -> dict[str, Iterator[tuple[str, Finding]]]:
        """The `open` and `amended` games that only the ledger shows. A lone game's verdict is about that game alone."""
        check, manifest = self.ledger_check, self._true_manifest
        found = {"open": check.left_open(manifest), "amended": check.amended(manifest)}
        return found if self.manifest or self.verdicts.total() != 1 else dict.fromkeys(found, iter(()))

    def problems(self, *, needs_manifest: bool = True) -> Iterator[Problem]:
        manifest = self._true_manifest
        if self._manifest_fault:
            yield Problem(f"The manifest {self._manifest_fault}.")
        elif manifest is None:
            if needs_manifest and (self.verdicts.total() > 1 or self._earlier):
                yield Problem(_NO_MANIFEST)
        elif others := sorted({earlier.app for earlier in self._earlier} - {manifest.app}):
            yield Problem(f"An earlier manifest is of app {others[0]}, and this file is of app {manifest.app}.")
        yield from self._manifest_check.problems(manifest)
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
        if reason := self.ledger_check.why_absent(game, manifest):
            return Problem(f"{unused} The ledger shows that {reason}, so verify it on its own.", is_fault=False)
        if self.ledger_check.history.ledger:
            return Problem(f"{unused} The ledger gives no reason for that.")
        latest = max(self._receipts[game], key=lambda receipt: receipt.head["seq"])
        return Problem(f"{unused} {latest.why_absent()} Pass --ledger to see what became of it.")
