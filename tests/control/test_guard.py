import pytest

from mockarm.emulator import Emulator
from mockarm.messages import Request
from mockarm.settings import Settings


def status(path="/_mockarm/faults", host="localhost:8443", token=None, **headers):
    sent = {name.replace("_", "-"): value for name, value in headers.items()}
    return Emulator(Settings(control_token=token)).handle(Request("GET", path, headers=sent, host=host)).status


@pytest.mark.parametrize("host", ["localhost:8443", "127.0.0.1:1", "[::1]:8443"])
def test_loopback_names_are_served(host):
    assert status(host=host) == status(host=host, origin=f"https://{host}") == 200


@pytest.mark.parametrize("host", ["rebound.example:8443", "localhost.example", "management.azure.com"])
def test_other_names_are_refused(host):
    assert status(host=host) == 403


@pytest.mark.parametrize("origin", ["https://page.example", "https://localhost:3000", "null"])
def test_a_page_of_another_origin_is_refused(origin):
    assert status(origin=origin) == 403


def test_a_cross_site_request_without_an_origin_is_refused():
    assert status(sec_fetch_site="cross-site") == 403


def test_beyond_loopback_everything_but_readiness_needs_the_token():
    assert status(token="secret") == status(token="secret", authorization="Bearer guess") == 401
    assert status(token="secret", host="mockarm:8443", authorization="Bearer secret") == 200
    assert status("/_mockarm/health", token="secret", host="mockarm:8443") == 200
