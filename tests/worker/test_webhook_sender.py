"""One attempt, against receivers on loopback. Names go to a stub resolver."""

import re
import socket
import ssl
import subprocess
import threading
import time
from ipaddress import ip_network

import pytest

from rummy_worker.webhooks.sender import Sender, SendResult
from tests.support.processes import require
from tests.support.receiver import Receiver, reply
from tests.support.waiting import wait_until

LATE = SendResult(None, "The receiver did not answer in time.")


def post(url, resolve=lambda host: ["127.0.0.1"], seconds=60, allowed="127.0.0.1/32"):
    return Sender([ip_network(allowed)], resolve, seconds).post(url, {}, b"{}", lambda: None)


def drip(start):
    yield start
    for _ in range(1200):
        time.sleep(0.05)
        yield b"x"


def test_the_address_that_was_checked_is_the_one_connected_to_and_each_attempt_checks_again():
    answers = iter((["127.0.0.1"], ["127.0.0.1", "127.0.0.2"]))
    with Receiver() as receiver:
        url = f"http://app.example:{receiver.port}/hooks?k=1"
        assert post(url, lambda host: next(answers)) == SendResult(204, None)
        assert "not public" in post(url, lambda host: next(answers)).error
    [received] = receiver.received
    assert (received.path, received.headers["Host"]) == ("/hooks?k=1", f"app.example:{receiver.port}")


def test_an_address_that_refuses_is_passed_over_for_the_next(monkeypatch):
    with Receiver() as receiver:
        connect = socket.create_connection

        def only_to_the_receiver(address, *args):
            if address[0] != "127.0.0.1":
                raise ConnectionRefusedError
            return connect(address, *args)

        monkeypatch.setattr(socket, "create_connection", only_to_the_receiver)
        url = f"http://app.example:{receiver.port}/"
        assert post(url, lambda host: ["127.0.0.2", "127.0.0.1"], allowed="127.0.0.0/8").status == 204
        assert post(url, lambda host: ["127.0.0.2"], allowed="127.0.0.0/8").error == "The connection was refused."


def test_neither_a_redirect_nor_a_proxy_variable_is_followed(monkeypatch):
    with Receiver() as elsewhere, Receiver(lambda: [reply(307, f"Location: {elsewhere.url}")]) as receiver:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, elsewhere.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert post(receiver.url) == SendResult(307, "The receiver answered 307. Redirects are not followed.")
    assert (len(receiver.received), elsewhere.received) == (1, [])


def test_a_certificate_must_be_trusted_and_be_for_the_urls_host(tmp_path, monkeypatch):
    require("openssl")
    make = "openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=app"
    make += " -addext subjectAltName=DNS:app.example -keyout key -out crt"
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    tls, named = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    tls.load_cert_chain(tmp_path / "crt", tmp_path / "key")
    tls.sni_callback = lambda _socket, name, _context: named.append(name)
    with Receiver(tls=tls) as receiver:
        assert re.search("refused: self.signed certificate", post(f"https://app.example:{receiver.port}/").error)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "crt"))
        assert post(f"https://app.example:{receiver.port}/") == SendResult(204, None)
        for host in ("other.example", "127.0.0.1"):
            assert "mismatch" in post(f"https://{host}:{receiver.port}/").error
    assert (len(receiver.received), named[1]) == (1, "app.example")


def test_a_receiver_that_drips_its_headers_is_cut_off_at_the_deadline():
    with Receiver(lambda: drip(b"HTTP/1.1 200 OK\r\nX: ")) as receiver:
        assert post(receiver.url, seconds=1) == LATE
        wait_until(lambda: receiver.cut_off == len(receiver.received), timeout=30)


def test_a_look_up_that_hangs_counts_against_the_deadline_and_sends_nothing_later():
    answered = threading.Event()
    with Receiver() as receiver:
        url = f"http://app.example:{receiver.port}/"
        assert post(url, lambda host: answered.wait(60) and ["127.0.0.1"], seconds=0.1) == LATE
        answered.set()
        wait_until(lambda: all(thread.name != "webhook-request" for thread in threading.enumerate()))
    assert receiver.received == []


def test_the_status_decides_however_slow_or_long_the_body():
    head = b"HTTP/1.1 200 OK\r\n\r\n"
    for answer in (lambda: drip(head), lambda: [head, *[b"x" * 100_000] * 2000]):
        with Receiver(answer) as receiver:
            assert post(receiver.url) == SendResult(200, None)
            wait_until(lambda: receiver.cut_off, timeout=30)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"", "closed before an answer"),
        (b"hello\r\n\r\n", "not valid HTTP"),
        (reply(200, *[f"X-{n}: {'x' * 1000}" for n in range(40)]), "too long"),
        (b"HTTP/1.1 100 Continue\r\n\r\n" * 2000 + reply(200), "too long"),
        (b"HTTP/1.1 103 Early Hints\r\n\r\n" * 2000 + reply(200), "too long"),
        (reply(101), "answered 101"),
    ],
    ids=["nothing", "not HTTP", "long headers", "endless 100s", "endless 103s", "another protocol"],
)
def test_a_broken_answer_is_a_failure_with_its_cause(answer, cause):
    with Receiver(lambda: [answer]) as receiver:
        assert cause in post(receiver.url).error


def test_a_name_that_is_not_found_is_a_failure_with_its_cause():
    def not_found(host):
        raise socket.gaierror

    assert post("https://app.example/", not_found) == SendResult(None, "The host's name was not found.")


def test_a_malformed_header_does_not_put_the_url_in_the_log(caplog):
    with Receiver(lambda: [reply(200, "no colon")]) as receiver:
        assert post(f"{receiver.url}?key=hush").status == 200
    assert "hush" not in caplog.text


@pytest.mark.parametrize("interim", [[103], [102, 100, 103, 103], [199]])
def test_interim_replies_are_passed_over_for_the_final_one(interim):
    heads = [f"HTTP/1.1 {status} X\r\nRetry-After: 9\r\n\r\n".encode() for status in interim]
    with Receiver(lambda: [*heads, reply(200)]) as receiver:
        assert post(receiver.url) == SendResult(200, None)
        receiver.answer = lambda: [*heads, reply(503)]
        assert post(receiver.url) == SendResult(503, "The receiver answered 503.")
