"""A stored game as evidence."""

from rummy.proofs.keyring import Keyring
from rummy.rules.state import State
from rummy.rules.visibility import Visibility
from rummy.store import log
from rummy.store.game import Damage, Game
from rummy.store.redis.connection import Store
from rummy.verify.bundles import BUNDLE_FORMAT, Bundle


def bundle_of(whole: Game, visibility: Visibility) -> Bundle:
    events = [visibility.redact(event) for event in whole.events]
    bundle: Bundle = {"format": BUNDLE_FORMAT, "game": whole.id, "events": events, "head": whole.head}
    if whole.damage:
        bundle["damage"] = whole.damage.as_json()
    return bundle


def read_listed(store: Store, id: str, keyring: Keyring, app: str = "") -> Game:
    """A game that a listing named. It goes around the cache, which a long listing would empty of live games."""
    gone = Damage(1, "The game is listed, but its log is gone.", ending_is_signed=False)
    return log.read_whole(store, id, keyring) or Game(id, State(app=app), None, b"", (), gone)
