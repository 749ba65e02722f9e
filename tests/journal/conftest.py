import pytest

from mockarm.journal.reading import Reader
from mockarm.sandbox import Sandbox
from mockarm.settings import Settings
from tests.inprocess import Azure


@pytest.fixture
def sandbox():
    return Sandbox(Settings())


@pytest.fixture
def azure(sandbox):
    return Azure.through(sandbox)


@pytest.fixture
def reader(sandbox):
    return Reader(sandbox)
