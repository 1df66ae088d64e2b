"""A whole store as release 1.1 left it. Never edit `fixtures/store-1.1/`, or record it again.

`redis.ndjson` has the commands that put Redis's keys back, with a character for each byte, and `archive.sqlite3` is
the archive. `facts.json` has the secret, each app's key, and each game's id, tokens and whereabouts, under a name that
is also its reference. `answers.ndjson` has what 1.1 then answered. The backup is of the whole store, and the evidence,
the ledger and the checkpoint are those of the app `cards-club`.
"""

import json
import shutil
from pathlib import Path

import redis

FOLDER = Path(__file__).parents[1] / "fixtures" / "store-1.1"
FACTS = json.loads((FOLDER / "facts.json").read_bytes())
GAMES = FACTS["games"]
# For each app and path, the body of 1.1's reply to a GET with that app's key.
ANSWERS = {
    (line["app"], line["path"]): line["answer"]
    for line in map(json.loads, (FOLDER / "answers.ndjson").read_bytes().splitlines())
}


def run_commands(redis_url, file):
    """Puts back the keys that a fixture's `redis.ndjson` holds."""
    with redis.from_url(redis_url) as client:
        for line in file.read_bytes().splitlines():
            client.execute_command(*(part.encode("latin-1") for part in json.loads(line)))


def load(redis_url, folder):
    """Fills that Redis, copies the archive into the folder, and returns the settings that the store was run with."""
    run_commands(redis_url, FOLDER / "redis.ndjson")
    archive = shutil.copyfile(FOLDER / "archive.sqlite3", folder / "archive.sqlite3")
    return {
        "RUMMY_REDIS_URL": redis_url,
        "RUMMY_ARCHIVE_URL": f"sqlite:///{archive}",
        "RUMMY_SECRET": FACTS["secret"],
        "RUMMY_API_KEY": FACTS["api_keys"]["default"],
    }
