"""A stored game as evidence."""

from rummy.proofs.keyring import Keyring
from rummy.rules.visibility import Visibility
from rummy.store.game import Game
from rummy.store.games import Games  # OLD
from rummy.store.log import EventLog  # OLD
from rummy.store.redis.connection import Store
from rummy.verify.bundles import BUNDLE_FORMAT, Bundle


def bundle_of(whole: Game, visibility: Visibility) -> Bundle:
    events = [visibility.redact(event) for event in whole.events]
    bundle: Bundle = {"format": BUNDLE_FORMAT, "game": whole.id, "events": events, "head": whole.head}
    if whole.damage:
        bundle["damage"] = whole.damage.as_json()
    return bundle


def read_listed(store: Store, id: str, keyring: Keyring, app: str = "") -> Game:  # OLD
    return Games(EventLog(store), keyring, 1).read_listed(id, app)  # OLD
