"""Verifies a file of one game or many, with its manifest and whatever the auditor kept from before."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from rummy.proofs.signatures import Head
from rummy.rules.events import Json
from rummy.verify.bundles import Bundle, read_bundle
from rummy.verify.documents import Unreadable
from rummy.verify.manifest import Manifest, is_manifest, read_manifest
from rummy.verify.manifest_check import ManifestCheck
from rummy.verify.report import Report
from rummy.verify.verifier import verify

_NO_MANIFEST = (
    "The file ends before its manifest, so games may be missing from it. Fetch it again, "
    "or pass --without-manifest if its games were gathered one by one."
)


class Verified(NamedTuple):
    game: str
    report: Report


class FileVerifier:
    """`games` verifies each game as it is read. `faults` then tells what is wrong with the file as a whole."""

    def __init__(self, public_keys: Mapping[str, bytes], receipts: Sequence[Head], earlier: Sequence[Manifest]) -> None:
        self.manifest: Manifest | None = None
        self.verdicts: Counter[str] = Counter()
        self.manifest_check = ManifestCheck()
        self._public_keys, self._earlier = public_keys, earlier
        self._receipts: dict[str, list[Head]] = {}
        for receipt in receipts:
            self._receipts.setdefault(receipt["game"], []).append(receipt)
        self._unused_receipts = set(self._receipts)
        self._earlier_faults = []
        for manifest in earlier:
            if fault := manifest.fault(public_keys):
                self._earlier_faults.append(f"An earlier manifest {fault}.")
            else:
                self.manifest_check.add_earlier(manifest)

    def close(self) -> None:
        self.manifest_check.close()

    def games(self, documents: Iterable[Json]) -> Iterator[Verified]:
        for document in documents:
            if not is_manifest(document):
                yield self._verify(read_bundle(document))
            elif self.manifest:
                raise Unreadable("The file has two manifests. Verify each period's file on its own.")
            else:
                self.manifest = read_manifest(document)
        if not self.verdicts and not self.manifest:
            raise Unreadable("The file holds no game.")

    def _verify(self, bundle: Bundle) -> Verified:
        game = bundle["game"]
        report = verify(bundle, self._public_keys, self._receipts.get(game, ()))
        self._unused_receipts.discard(game)
        if check := self.manifest_check.add_game(bundle, bundle["events"][-1]["hash"] if report.valid else None):
            report = replace(report, checks=(*report.checks, check))
        self.verdicts[report.verdict] += 1
        return Verified(game, report)

    def faults(self, *, needs_manifest: bool = True) -> Iterator[str]:
        yield from self._earlier_faults
        manifest = self.manifest
        if manifest is None:
            if needs_manifest and (self.verdicts.total() > 1 or self._earlier):
                yield _NO_MANIFEST
        elif fault := manifest.fault(self._public_keys):
            yield f"The manifest {fault}."
            manifest = None
        elif others := sorted({earlier.app for earlier in self._earlier} - {manifest.app}):
            yield f"An earlier manifest is of app {others[0]}, and this file is of app {manifest.app}."
        yield from self.manifest_check.faults(manifest)
        for game in sorted(self._unused_receipts):
            yield f"A receipt belongs to game {game}, which is not in the file."
