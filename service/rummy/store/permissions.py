"""What an API key may be allowed to do, and the roles that stand for common sets of permissions."""

from collections.abc import Iterable
from typing import Literal, TypeAlias, get_args

Permission: TypeAlias = Literal["read", "clock", "results", "seats", "create", "webhooks", "purge"]

PERMISSIONS: tuple[Permission, ...] = get_args(Permission)
# A key from before release 1.2 has only its role, so adding to a role would widen keys that are already in use.
ROLES: dict[str, tuple[Permission, ...]] = {
    "operator": ("read", "clock", "results", "seats", "create", "webhooks"),
    "auditor": ("read",),
    "support": ("read", "clock", "results"),
}
CUSTOM_ROLE = "custom"


def read_permissions(names: Iterable[str]) -> tuple[Permission, ...]:
    """Returns the named permissions in their usual order. Raises ValueError for an unknown one, or for none."""
    wanted, choices = set(names), ", ".join(PERMISSIONS)
    if unknown := wanted.difference(PERMISSIONS):
        raise ValueError(f"There is no permission {min(unknown)!r}. Choose from {choices}.")
    if not wanted:
        raise ValueError(f"A key needs at least one permission. Choose from {choices}.")
    return tuple(each for each in PERMISSIONS if each in wanted)


def role_with(permissions: tuple[Permission, ...]) -> str:
    return next((role for role, its_own in ROLES.items() if its_own == permissions), CUSTOM_ROLE)
