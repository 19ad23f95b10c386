"""The address guard, as plain logic: nothing here looks up a name or opens a socket."""

from ipaddress import ip_address

import pytest

from router.errors import InvalidInput
from router.webhooks.addresses import WebhookOptions, checked_url
from router.webhooks.models import Failure

DEFAULT = WebhookOptions()
OFFICE = WebhookOptions(allowed_networks=["10.1.0.0/16"])


def refusal(options, *addresses, https=True):
    return options.refusal(map(ip_address, addresses), https=https)


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "127.0.0.1", "127.9.9.9", "10.0.0.1", "172.16.0.1", "192.168.1.1"),
        *("169.254.1.1", "100.64.0.1", "192.0.0.100", "198.18.0.1", "224.0.0.1", "240.0.0.1"),
        *("::", "::1", "fe80::1", "fc00::1", "fec0::1", "ff0e::1", "2001:db8::1", "2001::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::"),
    ],
)
def test_an_address_that_is_not_public_is_refused(address):
    assert refusal(DEFAULT, address) is Failure.PRIVATE_ADDRESS


@pytest.mark.parametrize("address", ["11.0.0.1", "2a00::1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1"])
def test_a_public_address_is_accepted_over_https_only(address):
    assert refusal(DEFAULT, address) is None
    assert refusal(OFFICE, address, https=False) is Failure.NOT_HTTPS


def test_one_private_address_condemns_a_host():
    assert refusal(DEFAULT, "11.0.0.1", "10.0.0.1") is Failure.PRIVATE_ADDRESS


def test_an_admin_allows_one_network_and_no_other():
    assert refusal(OFFICE, "10.1.2.3", "::ffff:10.1.2.3", https=False) is None
    assert refusal(OFFICE, "10.2.0.1") is Failure.PRIVATE_ADDRESS


@pytest.mark.parametrize(
    "host", ["localhost", "a.LOCALHOST.", "127.1", "2130706433", "0x7f000001", "[::1]", "10.0.0.1"]
)
def test_a_url_that_spells_a_private_address_is_refused_when_it_is_added(host):
    with pytest.raises(InvalidInput, match="private address"):
        checked_url(f"https://{host}/hook", DEFAULT)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://site.test/hook", "https://"),
        ("https://name:word@site.test/", "password"),
        *(
            (url, "needs a URL")
            for url in (
                *("", "site.test", "ftp://site.test", "https://", "https://[", "https://a..test"),
                *("https://site.test:99999", "https://site.test:0", "https://site.test/a\r\nb"),
                *("https://a b.test", "https://site.test/\0", "https://site.test/\ud800"),
                "https://site.test/" + "a" * 2000,
            )
        ),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_bad_url_is_refused_with_its_cause(url, cause):
    with pytest.raises(InvalidInput, match=cause):
        checked_url(url, DEFAULT)


def test_an_arabic_url_is_stored_in_ascii():
    stored = checked_url(" https://مثال.test/خبر?a=1#part ", DEFAULT)
    assert stored == "https://xn--mgbh0fb.test/%D8%AE%D8%A8%D8%B1?a=1"
