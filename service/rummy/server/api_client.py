"""A small client of the public API, for commands that act as an app would. Every failure is one line."""

from typing import Any

import click
import orjson
import urllib3

from rummy.text import for_terminal

_TIMEOUT = urllib3.Timeout(connect=5, read=30)


class ApiClient:
    """Calls the public API as an app would. Every failure is one line."""

    def __init__(self, url: str) -> None:
        url = url.strip()
        self.url = (url if "://" in url else f"http://{url}").rstrip("/")
        self._pool = urllib3.PoolManager(retries=False, timeout=_TIMEOUT)

    def get(self, path: str, credential: str | None = None) -> dict[str, Any]:
        return self._send("GET", path, credential, None)

    def post(self, path: str, credential: str, body: dict[str, Any]) -> dict[str, Any]:
        return self._send("POST", path, credential, body)

    def _send(self, method: str, path: str, credential: str | None, body: dict[str, Any] | None) -> dict[str, Any]:
        if credential and not (credential.isascii() and credential.isprintable()):
            raise _failure("The key has a character that no key has. Copy it again.")
        headers = {"Authorization": f"Bearer {credential}"} if credential else {}
        try:
            response = self._pool.request(method, self.url + path, headers=headers, json=body)
        except urllib3.exceptions.LocationValueError:
            raise _failure(f"{self.url} is not an address. Write it as http://127.0.0.1:8000.") from None
        except urllib3.exceptions.SSLError as error:
            raise _failure(f"No secure connection could be made to {self.url}: {error}") from None
        except urllib3.exceptions.HTTPError:
            raise _failure(f"No service answers at {self.url}. Start `rummy serve`, or give --url.") from None
        try:
            reply = orjson.loads(response.data)
        except orjson.JSONDecodeError:
            reply = None
        if isinstance(reply, dict) and response.status < 300:
            return reply
        if isinstance(reply, dict) and "code" in reply and "detail" in reply:
            raise _failure(f"{self.url} answered {response.status}: {reply['detail']}")
        raise _failure(f"What answers at {self.url} is not Rummy Referee: {path} gave {response.status}.")


def _failure(message: str) -> click.ClickException:
    return click.ClickException(for_terminal(message))
