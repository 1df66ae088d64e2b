"""Verifies one game's evidence. It needs only the bundle and the public keys."""

from collections.abc import Mapping, Sequence

from rummy.proofs.signatures import Head
from rummy.verify.bundles import Bundle
from rummy.verify.fields import is_seq
from rummy.verify.integrity import check_chain, check_head, check_receipts, check_seals
from rummy.verify.replaying import check_rules
from rummy.verify.report import Check, Report


def verify(bundle: Bundle, public_keys: Mapping[str, bytes], receipts: Sequence[Head] = ()) -> Report:
    """Takes what `read_bundle` gives, and never raises."""
    chain = check_chain(bundle["game"], bundle["events"])
    events = bundle["events"][: chain.bad_seq - 1] if chain.bad_seq else bundle["events"]
    seals = check_seals(events)
    events = events[: seals.bad_seq - 1] if seals.bad_seq else events

    content_checks = [seals, *check_rules(events)]
    if len(events) < len(bundle["events"]) or not events:
        stopped = f"Checked only as far as event {len(events)}."
        content_checks = [check if check.bad_seq else Check(check.name, "skipped", stopped) for check in content_checks]
    # Of two failures at one event the earlier check gives the reason, so the more specific checks come first.
    checks = [chain, *content_checks, *_check_store(bundle), check_head(bundle, public_keys)]
    if receipts:
        checks.append(check_receipts(bundle, receipts, public_keys))
    return Report(tuple(checks), stacked=bool(events) and events[0]["data"].get("stacked") is True)


def _check_store(bundle: Bundle) -> list[Check]:
    """The service can see damage that a bundle cannot show, such as a receipt in the place of the stored head."""
    if "damage" not in bundle:
        return []
    seq, reason = bundle["damage"].get("first_bad_seq"), bundle["damage"].get("reason")
    detail = f"The service marked this log as damaged. {reason if isinstance(reason, str) else ''}"
    return [Check("store", "failed", detail.strip(), seq if is_seq(seq) else None)]
