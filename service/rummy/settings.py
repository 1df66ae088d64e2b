"""The `RUMMY_*` settings. Each is read and checked once, when a process starts."""

import ipaddress
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

MIN_SECRET_LENGTH = 24


class SetupError(Exception):
    """The process cannot start. The message is one line that says what to change."""


def _whole(least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,12}", text) or not least <= int(text) <= most:
            raise ValueError(f"must be a whole number from {least} to {most}, not {text!r}")
        return int(text)

    return read


def _switch(text: str) -> bool:
    if text.lower() not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ValueError(f"must be true or false, not {text!r}")
    return text.lower() in ("1", "true", "yes", "on")


def _list(text: str) -> tuple[str, ...]:
    # `\,` stands for a comma, which a retired secret may hold.
    return tuple(part.strip().replace("\\,", ",") for part in re.split(r"(?<!\\),", text) if part.strip())


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text))


def _secret(text: str) -> str:
    if len(text) < MIN_SECRET_LENGTH:
        raise ValueError(
            f"is under {MIN_SECRET_LENGTH} characters, so it can be guessed. Make one with `openssl rand -hex 32`, "
            "and if the short one has been in use, move it to RUMMY_RETIRED_SECRETS"
        )
    return text


def _api_key(text: str) -> str:
    if not re.fullmatch(r"[!-~]+", text):
        raise ValueError("must be ASCII with no spaces, since it travels in a header")
    if len(text) < MIN_SECRET_LENGTH:
        raise ValueError(
            f"is under {MIN_SECRET_LENGTH} characters, so it can be guessed. Make one with `openssl rand -hex 32`"
        )
    return text


def _origins(text: str) -> tuple[str, ...]:
    origins = tuple(origin.rstrip("/").lower() for origin in _list(text))
    for origin in origins:
        if origin != "*" and not re.fullmatch(r"[a-z][a-z0-9+.-]*://[^/\s*]+", origin):
            raise ValueError(f"must list origins such as https://app.example, not {origin!r}")
    return origins


def _networks(text: str) -> tuple[ipaddress.IPv4Network | ipaddress.IPv6Network, ...]:
    try:
        return tuple(ipaddress.ip_network(part, strict=False) for part in _list(text))
    except ValueError:
        raise ValueError(f"must list networks such as 127.0.0.0/8, not {text!r}") from None


def _log_level(text: str) -> str:
    if text.upper() not in ("DEBUG", "INFO", "WARNING", "ERROR"):
        raise ValueError(f"must be debug, info, warning or error, not {text!r}")
    return text.upper()


def _archive_url(text: str) -> str:
    # The text may hold a password, so no error quotes it.
    if not re.match(r"sqlite:///.|postgres(ql)?://|\w+\s*=", text) or text == "sqlite:///:memory:":
        raise ValueError("must be sqlite:///PATH, or what psql takes, such as postgresql://USER:PASSWORD@HOST/NAME")
    return text


def _key_ids(text: str) -> tuple[str, ...]:
    # The text may be a secret that was put here by mistake, so no error quotes it.
    if not all(re.fullmatch(r"[0-9a-f]{16}", key_id) for key_id in _list(text.lower())):
        raise ValueError("must list the ids of keys, which have 16 hex digits each")
    return _list(text.lower())


def _setting(default: T, read: Callable[[str], T], *, secret: bool = False) -> T:
    return field(default=default, repr=not secret, metadata={"read": read})


@dataclass(frozen=True)
class Settings:
    """Each `_setting` is the variable `RUMMY_<NAME>`."""

    host: str = _setting("127.0.0.1", str)
    port: int = _setting(8000, _whole(0, 65535))
    data_dir: Path = _setting(Path("rummy-data"), _path)  # noqa: RUF009
    workers: int = _setting(1, _whole(1, 256))
    sandbox: bool = _setting(False, _switch)
    redis_url: str = _setting("", str, secret=True)
    queue_url: str = _setting("", str, secret=True)
    archive_url: str = _setting("", _archive_url, secret=True)
    archive_after: int = _setting(86_400, _whole(0, 100 * 365 * 86_400))
    min_replicas: int = _setting(0, _whole(0, 16))
    # False while RUMMY_MIN_REPLICAS is unset. `rummy.startup` then chooses the number to suit the Redis.
    has_min_replicas: bool = False
    accept_data_loss: bool = _setting(False, _switch)
    api_key: str = _setting("", _api_key, secret=True)
    secret: str = _setting("", _secret, secret=True)
    retired_secrets: tuple[str, ...] = _setting((), _list, secret=True)
    lost_secrets: tuple[str, ...] = _setting((), _key_ids)
    rate_limit: int = _setting(500, _whole(0, 1_000_000))
    max_streams: int = _setting(10_000, _whole(0, 1_000_000))
    write_timeout: int = _setting(20, _whole(1, 3600))
    cached_games: int = _setting(5000, _whole(1, 10_000_000))
    cors_origins: tuple[str, ...] = _setting((), _origins)
    webhook_allowed_networks: tuple[ipaddress.IPv4Network | ipaddress.IPv6Network, ...] = _setting((), _networks)
    log_level: str = _setting("INFO", _log_level)

    @classmethod
    def from_env(cls, env: Mapping[str, str] = os.environ) -> "Settings":
        """Reads the settings. An empty variable counts as unset, as compose files and `.env` files leave them."""
        values: dict[str, Any] = {}
        for setting in fields(cls):
            name = f"RUMMY_{setting.name.upper()}"
            if "read" in setting.metadata and (text := env.get(name, "").strip()):
                try:
                    values[setting.name] = setting.metadata["read"](text)
                except ValueError as error:
                    raise SetupError(f"{name} {error}.") from None
        return cls(**values, has_min_replicas="min_replicas" in values)
