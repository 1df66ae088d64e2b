"""`rummy verify`"""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TypeVar

import click

from rummy.text import for_terminal
from rummy.verify.bundles import read_keys
from rummy.verify.documents import Unreadable, read_documents
from rummy.verify.file import FileVerifier, Verdict
from rummy.verify.integrity import read_receipts
from rummy.verify.ledger import read_checkpoints, read_download, read_proofs
from rummy.verify.manifest import read_manifests
from rummy.verify.report import NOT_SOUND, SOUND, SOUND_SO_FAR

T = TypeVar("T")

_EXIT_STATUS = {SOUND: 0, NOT_SOUND: 1, SOUND_SO_FAR: 3}


class _UnreadableFile(click.ClickException):
    exit_code = 2


@click.command("verify")
@click.argument("file", required=False)
@click.option(
    "--keys",
    required=True,
    metavar="JWKS_FILE",
    envvar="RUMMY_KEYS",
    help="The service's /.well-known/jwks.json, from a source that you trust.  [RUMMY_KEYS]",
)
@click.option("--receipt", "receipts", multiple=True, metavar="FILE", help="A saved head or reply. May repeat.")
@click.option("--manifest", "manifests", multiple=True, metavar="FILE", help="An earlier manifest. May repeat.")
@click.option("--without-manifest", is_flag=True, help="FILE is games gathered one by one, so expect no manifest.")
@click.option("--ledger", metavar="FILE", help="The app's ledger, from /v1/ledger/download.")
@click.option("--checkpoint", "checkpoints", multiple=True, metavar="FILE", help="An earlier checkpoint. May repeat.")
@click.option("--proof", "proofs", multiple=True, metavar="FILE", help="A game's proof of entry. May repeat.")
@click.option("--format", type=click.Choice(["text", "json"], case_sensitive=False), default="text", show_default=True)
def command(
    file: str | None,
    keys: str,
    receipts: tuple[str, ...],
    manifests: tuple[str, ...],
    without_manifest: bool,
    ledger: str | None,
    checkpoints: tuple[str, ...],
    proofs: tuple[str, ...],
    format: str,
) -> None:
    """Check the evidence of one game or many, with no Redis and no network. FILE may be - for standard input.

    Leave FILE out to check only a ledger or proofs.

    \b
    Exit status:
      0  sound
      1  not sound
      2  a file is unreadable
      3  sound so far, but live or redacted, so some checks could not be made
    """
    if file is None and (receipts or manifests or not (ledger or proofs)):
        raise click.UsageError("Missing argument 'FILE'.")
    if checkpoints and not ledger:
        raise click.UsageError("A checkpoint is checked against the ledger. Pass --ledger too.")
    with _reading(keys):
        public_keys = read_keys(keys)
    verifier = FileVerifier(public_keys, _read_all(read_receipts, receipts), _read_all(read_manifests, manifests))
    with closing(verifier):
        for note in _read_all(read_checkpoints, checkpoints):
            verifier.ledger_check.history.add_checkpoint(note)
        for proof in _read_all(read_proofs, proofs):
            verifier.ledger_check.add_proof(proof)
        if ledger is not None:
            with _reading(ledger):
                verifier.ledger_check.add_download(read_download(ledger))
        games = () if file is None else verifier.games(read_documents(file))
        verdict = Verdict(verifier, games, needs_manifest=not without_manifest)
        with _reading(file):
            for line in verdict.as_json() if format == "json" else verdict.in_words():
                click.echo(line)
    sys.exit(_EXIT_STATUS[verdict.verdict])


def _read_all(read: Callable[[str], list[T]], paths: tuple[str, ...]) -> list[T]:
    found = []
    for path in paths:
        with _reading(path):
            found += read(path)
    return found


@contextmanager
def _reading(path: str | None) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise _UnreadableFile(for_terminal(f"{path}: {error}")) from None
