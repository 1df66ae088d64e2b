"""Is this the ledger that was signed, and does it go on from every checkpoint that was kept?"""

from collections.abc import Collection, Iterator, Sequence

from rummy.proofs.checkpoints import Checkpoint, Note
from rummy.proofs.leaves import hash_entry
from rummy.proofs.merkle import Frontier, is_included
from rummy.verify.ledger_files import Download, LedgerEntry, Proof

_UNSIGNED = "is not signed by any of the keys given, so it proves nothing"


class History:
    """Give it the checkpoints and proofs, and then the download."""

    def __init__(self, public_keys: Collection[bytes]) -> None:
        self.faults: list[str] = []
        self.forgeries: list[str] = []  # kept checkpoints and proofs that did not come from the service
        self.ledger: Checkpoint | None = None  # the download's, once its entries are known to be the signed ones
        self.agreed = 0  # the kept checkpoints that the ledger goes on from
        self._public_keys = public_keys
        self._kept: dict[tuple[str, int], set[bytes]] = {}  # the roots, by app and size

    def add_checkpoint(self, note: Note, subject: str = "A checkpoint") -> bool:
        """Whether it is genuine."""
        app, size, root = note.checkpoint
        if not note.is_signed_by(self._public_keys):
            self.forgeries.append(f"{subject} of size {size:,} {_UNSIGNED}.")
            return False
        roots = self._kept.setdefault((app, size), set())
        if roots and root not in roots:
            self.faults.append(f"The service signed two histories: two checkpoints of size {size:,} differ.")
        roots.add(root)
        return True

    def proved(self, proof: Proof) -> Sequence[LedgerEntry]:
        """The proof's entries, or none if it is false."""
        if not self.add_checkpoint(proof.note, "A proof's checkpoint"):
            return ()
        _, size, root = proof.note.checkpoint
        for entry, siblings in proof.entries:
            if not is_included(hash_entry(entry), entry["position"] - 1, size, siblings, root):
                self.forgeries.append(f"The proof for game {entry['game']} is false: it does not give its root.")
                return ()
        return [entry for entry, _ in proof.entries]

    def follow(self, download: Download) -> Iterator[LedgerEntry]:
        """Passes each entry on. They can be believed only if `ledger` has been set by the end."""
        signed, tree, misplaced = download.note.checkpoint, Frontier(), None
        roots = {0: tree.root()}
        for entry in download.entries:
            tree.append(hash_entry(entry))
            if (signed.app, tree.size) in self._kept:
                roots[tree.size] = tree.root()
            if entry["position"] != tree.size and not misplaced:
                misplaced = f"entry {entry['position']:,} stands in the place of entry {tree.size:,}"
            yield entry
        if not download.note.is_signed_by(self._public_keys):
            self.faults.append(f"The ledger {_UNSIGNED}.")
        elif misplaced or (tree.size, tree.root()) != (signed.size, signed.root):
            how = misplaced or "its entries do not give its checkpoint's root"
            self.faults.append(f"The ledger was changed after it was signed: {how}.")
        else:
            self.ledger = signed
            self.faults += self._contradictions(signed, roots)

    def _contradictions(self, ledger: Checkpoint, roots: dict[int, bytes]) -> Iterator[str]:
        for (app, size), kept in sorted(self._kept.items()):
            if app != ledger.app:
                yield f"A checkpoint is of app {app}, and the ledger is of app {ledger.app}."
            elif size > ledger.size:
                yield (
                    f"History was rewritten, unless this download is older than the checkpoint: a checkpoint has "
                    f"size {size:,}, and the ledger only {ledger.size:,}."
                )
            elif kept != {roots[size]}:
                yield f"History was rewritten: the ledger does not start as the checkpoint of size {size:,} says."
            else:
                self.agreed += 1
