"""The guard alone. It is given a stub resolver, and opens no connection."""

from ipaddress import ip_network

import pytest

from rummy.webhooks.address import BadTarget, Target, checked_addresses, read_url

PUBLIC = "11.22.33.44"
NOT_PUBLIC = """
    0.0.0.0 0.1.2.3 10.1.2.3 100.64.0.1 127.0.0.1 127.255.0.9 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.100
    192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 203.0.113.1 224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255
    :: ::1 fc00::1 fd12::1 fe80::1 fec0::1 ff02::1 ff0e::1 100::1 2001:db8::1 3fff::1 5f00::1
    ::ffff:127.0.0.1 ::ffff:a01:203 ::127.0.0.1 ::ffff:0:10.1.2.3 64:ff9b::10.1.2.3 64:ff9b:1::b16:212c
    2002:7f00:1:: 2002:a01:203::1 2001:0:b16:212c::80ff:fffe 2a00:1::5efe:10.1.2.3 2a00:1::200:5efe:127.0.0.1
""".split()


def check(url, *found, allowed=()):
    def resolve(host):
        assert found, f"{host} was looked up"
        return found

    return [str(each) for each in checked_addresses(read_url(url).host, [*map(ip_network, allowed)], resolve)]


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_an_address_that_is_not_public_is_refused_written_out_or_among_a_names_addresses(address):
    with pytest.raises(BadTarget, match="not public"):
        check(f"http://[{address}]/" if ":" in address else f"http://{address}/")
    with pytest.raises(BadTarget, match="not public"):
        check("https://app.example/", PUBLIC, address)


@pytest.mark.parametrize("address", [PUBLIC, "172.32.0.1", "2a00:1::1", "64:ff9b::b16:212c", "2002:b16:212c::1"])
def test_a_public_address_is_allowed(address):
    assert check("https://app.example/", address, address) == [address]


@pytest.mark.parametrize(
    "host",
    """2130706433 0x7f000001 0X7F.1 0177.0.0.1 127.1 127.0.0.01 127.0.0.1. 0 1.2.3.256 %31%32%37.0.0.1 １２７.０.０.１
    127。0。0。1 ①②⑦.0.0.1 [::1%25lo] [0:0:0:0:0:FFFF:7F00:1] localhost LOCALHOST. app.localhost""".split(),
)
def test_an_odd_spelling_is_refused_with_no_look_up(host):
    with pytest.raises(BadTarget):
        check(f"http://{host}/")


@pytest.mark.parametrize(
    "url",
    [
        *"app.example/hooks ftp://app.example/ file:///hooks http:// http://:80/ http://app.example:0/".split(),
        *"http://app.example:99999/ http://[::1/ http://a..example/ http://user:word@app.example/".split(),
        *("http://app.example\\@127.0.0.1/", "http://app.example/\r\nX: 1", "http://app example/"),
        f"http://{'a' * 64}.example/",
    ],
)
def test_a_malformed_url_is_refused(url):
    with pytest.raises(BadTarget):
        read_url(url)


def test_a_url_is_read_as_a_browser_reads_it():
    assert read_url("HTTPS://Bücher.example/a b/é%20?x=1&y=2#top") == Target(
        True, "xn--bcher-kva.example", 443, "/a%20b/%C3%A9%20?x=1&y=2"
    )


def test_a_listed_network_is_allowed_and_no_more():
    listed = ["10.1.0.0/16", "127.0.0.0/8"]
    assert check("http://app.example/", "::ffff:10.1.2.3", PUBLIC, allowed=listed) == ["10.1.2.3", PUBLIC]
    assert check("http://localhost:9000/", allowed=listed) == ["127.0.0.1"]
    for address in ("10.2.0.1", "::1", "64:ff9b::10.1.2.3"):
        with pytest.raises(BadTarget):
            check("http://app.example/", "10.1.2.3", address, allowed=listed)


@pytest.mark.parametrize(
    ("host", "sent_to"),
    [
        ("straße.example", "xn--strae-oqa.example"),
        ("STRAẞE。example", "xn--strae-oqa.example"),
        ("βόλος.example", "xn--nxasmm1c.example"),
        ("my_app.bu\u0308cher.example.", "my_app.xn--bcher-kva.example."),
        ("xn--strae-oqa.example", "xn--strae-oqa.example"),
    ],
)
def test_a_name_is_put_into_ascii_by_idna_2008(host, sent_to):
    assert read_url(f"https://{host}/").host == sent_to
