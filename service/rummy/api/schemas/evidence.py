"""Evidence and its verification, and an app's ledger with its proofs."""

from marshmallow import Schema, fields, validate

from rummy.api.schemas.fields import (
    Moment,
    PeriodQuery,
    Request,
    about,
    boolean,
    counting,
    integer,
    many,
    moment,
    nested,
    one_of,
    string,
    text,
)
from rummy.api.schemas.games import Damage, Event, Head, Result
from rummy.ledger.stored import PAGE_ENTRIES
from rummy.proofs.ledger import ENTRY_TYPES
from rummy.verify.report import RESULTS


class EvidenceQuery(PeriodQuery):
    since = Moment("Ended at or after.")
    until = Moment("Ended before.")
    player = text(64, "Only games in which this player ever held a seat, newest first. No manifest follows them.")


class Evidence(Schema):
    format = integer()
    game = string()
    events = many(Event, "The whole log, with each secret that the caller may see.")
    head = nested(Head, "Null only if the log is damaged.", null=True)
    damage = nested(Damage, "Present only if the stored log fails its check.", optional=True)
    manifest_follows = boolean(
        "Present only in a period's evidence, so that a file which is cut off shows it.", optional=True
    )


class Check(Schema):
    name = string()
    result = one_of(RESULTS, "`skipped`: it could not be made in full, and found nothing wrong as far as it went.")
    detail = string()


class Verification(Schema):
    valid = boolean("No check failed.")
    complete = boolean("Every check passed, which takes an ended game and all of its secrets.")
    checks = many(Check)
    first_bad_seq = integer(null=True)
    reason = string("What is wrong with that event.", null=True)
    stacked = boolean("The game was staged on a sandbox.")


_LAST_POSITION = 2**63 - 1


class LedgerQuery(Request):
    after = counting(0, _LAST_POSITION, "Only entries with a higher `position`.", load_default=0)
    limit = counting(1, PAGE_ENTRIES, "Entries on a page.", load_default=PAGE_ENTRIES)
    wait = fields.Float(
        validate=validate.Range(0, 60),
        load_default=0,
        metadata=about("If there is no entry yet, seconds to wait for one."),
    )


class LedgerEntry(Schema):
    position = integer("Counts from 1, with no gap.")
    type = one_of(
        ENTRY_TYPES,
        "`ended`: finished or aborted. `amended`: a later event changed the result. `purged`: the game was deleted.",
    )
    game = string()
    seq = integer("Of the event in the game's log.")
    hash = string("Of that event.")
    at = moment("Of that event, or of the purge.")
    result = nested(Result, "As it stood then. Null for `created`, and in every entry of a purged game.", null=True)
    result_lost = boolean("Present if `result` is null because the log no longer holds that event.", optional=True)


class LedgerPage(Schema):
    entries = many(LedgerEntry)
    size = integer("Entries in the whole ledger.")


class ProvenEntry(LedgerEntry):
    proof = many(fields.String(), "The RFC 9162 inclusion proof: siblings from the leaf upward, in base64.")


class LedgerProof(Schema):
    checkpoint = string("The signed note that the proofs lead to.")
    entries = many(ProvenEntry, "The game's entries so far.")
