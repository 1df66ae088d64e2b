"""An auditor's files, as an honest or a dishonest operator would hand them over, and `rummy verify` on them."""

import json
from base64 import b64encode

from rummy.proofs.ledger import Checkpoint, hash_entry, outcomes, write_note
from rummy.proofs.merkle import root_of, sibling_spans
from tests.support.commands import invoke
from tests.support.forging import KEYRING


def verify_files(folder, evidence, *flags, keys=None):
    """Each file is given as its content: an object, a list of lines or bytes. Gives the exit status and the output."""

    def file(content):
        path = folder / f"{len(list(folder.iterdir()))}.json"
        text = "\n".join(content) if isinstance(content, list) else content
        text = json.dumps(text) if isinstance(text, dict) else text
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return str(path)

    flags = [flag if isinstance(flag, str) else file(flag) for flag in flags]
    result = invoke(
        "verify", *([] if evidence is None else [file(evidence)]), "--keys", file(keys or KEYRING.jwks()), *flags
    )
    return result.exit_code, result.output


def says(result, status, *words):
    assert result[0] == status, result[1]
    assert all(word in result[1] for word in words), result[1]


def leaves_of(tables):
    leaves = [leaf for table in tables for leaf, _ in outcomes(table.id, table.events, table.state)]
    return sorted(leaves, key=lambda leaf: leaf["at"])


def checkpoint_of(leaves, app="default", keyring=KEYRING):
    return write_note(Checkpoint(app, len(leaves), root_of(map(hash_entry, leaves))), keyring).encode()


def download_of(leaves, **signing):
    header = {"kind": "rummy-ledger", "format": 1, "checkpoint": checkpoint_of(leaves, **signing).decode()}
    return [json.dumps(line) for line in (header, *({"position": at, **leaf} for at, leaf in enumerate(leaves, 1)))]


def proof_of(leaves, game):
    def siblings(index):
        roots = (root_of(map(hash_entry, leaves[start:end])) for start, end in sibling_spans(index, len(leaves)))
        return [b64encode(root).decode() for root in roots]

    entries = [
        {"position": at + 1, **leaf, "proof": siblings(at)} for at, leaf in enumerate(leaves) if leaf["game"] == game
    ]
    return {"checkpoint": checkpoint_of(leaves).decode(), "entries": entries}
