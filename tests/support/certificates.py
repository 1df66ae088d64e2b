"""A throwaway certificate authority, and a certificate from it for 127.0.0.1."""

import subprocess
from urllib.parse import urlencode

from tests.support.processes import require

_NEW = "openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"


class Certificates:
    def __init__(self, folder):
        require("openssl")
        folder.mkdir(exist_ok=True)
        for command in (
            f"{_NEW} -subj /CN=authority -keyout ca.key -out ca.crt -addext keyUsage=critical,keyCertSign",
            f"{_NEW} -subj /CN=redis -keyout redis.key -out redis.crt -CA ca.crt -CAkey ca.key"
            " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
        ):
            subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
        self.authority, self.certificate, self.key = folder / "ca.crt", folder / "redis.crt", folder / "redis.key"
        # For a URL. Redis asks its clients for a certificate too.
        self.query = urlencode(
            {"ssl_ca_certs": self.authority, "ssl_certfile": self.certificate, "ssl_keyfile": self.key}
        )

    def serving(self, port):
        """Arguments for a redis-server that speaks nothing but TLS on that port."""
        files = ("--tls-ca-cert-file", self.authority, "--tls-cert-file", self.certificate, "--tls-key-file", self.key)
        return ("--port", 0, "--tls-port", port, *files, "--tls-replication", "yes", "--tls-cluster", "yes")
