"""`rummy verify`"""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import TypeVar

import click

from rummy.rules.events import Json
from rummy.text.plurals import counted
from rummy.text.safe_text import for_terminal
from rummy.verify.bundles import read_keys, read_receipts
from rummy.verify.documents import Unreadable, read_documents
from rummy.verify.file_verifier import FileVerifier, Verified
from rummy.verify.manifest import Manifest, read_manifests
from rummy.verify.report import NOT_SOUND, SOUND, SOUND_SO_FAR, sum_up

T = TypeVar("T")

_EXIT_STATUS = {SOUND: 0, NOT_SOUND: 1, SOUND_SO_FAR: 3}


class _UnreadableFile(click.ClickException):
    exit_code = 2


@click.command("verify")
@click.argument("file")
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
def command(
    file: str, keys: str, receipts: tuple[str, ...], manifests: tuple[str, ...], without_manifest: bool
) -> None:
    """Check the evidence of one game or many, with no Redis and no network. FILE may be - for standard input.

    \b
    Exit status:
      0  sound
      1  not sound
      2  a file is unreadable
      3  sound so far, but live or redacted, so some checks could not be made
    """
    with _reading(keys):
        public_keys = read_keys(keys)
    verifier = FileVerifier(public_keys, _read_all(read_receipts, receipts), _read_all(read_manifests, manifests))
    with closing(verifier):
        with _reading(file):
            is_one_game = _print_games(verifier, read_documents(file))
        faults = 0
        for fault in verifier.faults(needs_manifest=not without_manifest):
            _print(fault)
            faults += 1
        verdict = _verdict(verifier, faults)
        if verifier.manifest:
            _print(_scope(verifier.manifest))
        if out_of_scope := verifier.manifest_check.out_of_scope:
            _print(
                f"Not looked for: {counted(out_of_scope, 'game')} of an earlier manifest that this file does not cover."
            )
        if late := verifier.manifest_check.in_flight:
            _print(
                f"Missing from an earlier manifest: {counted(late, 'game')} that ended only seconds before it was made."
            )
        if faults or not is_one_game:
            _print(f"{sum_up(verifier.verdicts)} The file is {verdict}.")
    sys.exit(_EXIT_STATUS[verdict])


def _print_games(verifier: FileVerifier, documents: Iterator[Json]) -> bool:
    """Prints each check of a lone game, or else the games that stand out. Returns whether it was a lone game."""
    games = verifier.games(documents)
    first = list(islice(games, 2))
    if len(first) == 1 and not verifier.manifest:
        for check in first[0].report.checks:
            _print(f"{check.result:<8}{check.name:<10}{check.detail}")
        _print(_headline(first[0]))
        return True
    for verified in chain(first, games):
        if not verified.report.complete or verified.report.stacked:
            _print(_headline(verified))
    return False


def _verdict(verifier: FileVerifier, faults: int) -> str:
    if faults or verifier.verdicts[NOT_SOUND]:
        return NOT_SOUND
    check = verifier.manifest_check
    in_doubt = verifier.verdicts[SOUND_SO_FAR] + check.out_of_scope + check.in_flight
    return SOUND_SO_FAR if in_doubt else SOUND


def _headline(verified: Verified) -> str:
    game, report = verified
    headline = f"Game {game}{' (stacked)' if report.stacked else ''} is {report.verdict}."
    if not report.valid:
        where = f" First bad event: {report.first_bad_seq}." if report.first_bad_seq else ""
        return f"{headline}{where} {report.reason}"
    skipped = ", ".join(check.name for check in report.checks if check.result == "skipped")
    return f"{headline} Could not be checked in full: {skipped}." if skipped else headline


def _scope(manifest: Manifest) -> str:
    since, until = manifest.period
    period = f"that ended {f'from {since} and ' if since else ''}before {until or 'then'}"
    return f"The manifest is of app {manifest.app}, made at {manifest.made_at}, for games {period}."


def _read_all(read: Callable[[str], list[T]], paths: tuple[str, ...]) -> list[T]:
    found = []
    for path in paths:
        with _reading(path):
            found += read(path)
    return found


@contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise _UnreadableFile(for_terminal(f"{path}: {error}")) from None


def _print(line: str) -> None:
    click.echo(for_terminal(line))
