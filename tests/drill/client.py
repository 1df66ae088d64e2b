"""An HTTP client that retries as an app should. It is light, so that the machine's time goes to the service."""

import time
from http.client import HTTPConnection, HTTPException

import orjson


class GaveUp(Exception):
    pass


class Client:
    """For one thread. `ports()` gives the loopback ports that are open now, as a load balancer would know them."""

    def __init__(self, ports, random, give_up_at):
        self._ports, self._random, self._give_up_at = ports, random, give_up_at
        self._connections = {}
        self.unanswered = 0
        self.seconds_to_503 = []

    def send(self, method, path, credential, body=None, key=None):
        """The status and body of the first answer that is not a 503."""
        while (answer := self.send_once(method, path, credential, body, key)) is None or answer[0] == 503:
            self.pause()
        return answer

    def send_once(self, method, path, credential, body=None, key=None):
        """None if no answer came."""
        if not (port := self.any_port()):
            return None
        if port not in self._connections:
            self._connections[port] = HTTPConnection("127.0.0.1", port, timeout=60)
        headers = {"Authorization": f"Bearer {credential}", "Content-Type": "application/json"}
        headers |= {"Idempotency-Key": key} if key else {}
        began = time.monotonic()
        try:
            self._connections[port].request(method, path, body and orjson.dumps(body), headers)
            response = self._connections[port].getresponse()
            status, text = response.status, response.read()
        except (OSError, HTTPException):
            self._connections.pop(port).close()
            self.unanswered += 1
            return None
        if status == 503:
            assert response.getheader("Retry-After"), text
            self.seconds_to_503.append(time.monotonic() - began)
        is_json = response.headers.get_content_subtype() in ("json", "problem+json")
        return status, orjson.loads(text) if is_json else text.decode()

    def any_port(self):
        return self._random.choice(self._ports() or [None])

    def get(self, path, credential):
        status, body = self.send("GET", path, credential)
        assert status == 200, (path, body)
        return body

    def pause(self):
        if time.monotonic() > self._give_up_at():
            raise GaveUp("Time ran out")
        time.sleep(0.1)

    def close(self):
        for connection in self._connections.values():
            connection.close()
