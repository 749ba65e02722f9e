from contextlib import closing
from functools import partial

import pytest

from tests.wire.rig import Rig, fetch


@pytest.fixture
def rig(caplog):
    with closing(Rig()) as rig:
        yield rig
    # The event loop logs what escapes from a connection, and carries on.
    assert not [record for record in caplog.get_records("call") if record.name == "asyncio"]


@pytest.fixture(params=["plain", "http/1.1", "h2"])
def ask(request, rig):
    """Fetches over one connection, on each protocol in turn."""
    if request.param == "h2":
        return rig.http2().fetch
    return partial(fetch, rig.http1(rig.tcp() if request.param == "plain" else None))
