"""A stored game as evidence."""

from rummy.pacing import paced
from rummy.rules.table.visibility import Visibility
from rummy.store.game import Game
from rummy.verify.bundles import BUNDLE_FORMAT, Bundle


def bundle_of(whole: Game, visibility: Visibility) -> Bundle:
    events = [visibility.redact(event) for event in paced(whole.events)]
    bundle: Bundle = {"format": BUNDLE_FORMAT, "game": whole.id, "events": events, "head": whole.head}
    if whole.damage:
        bundle["damage"] = whole.damage.as_json()
    return bundle
