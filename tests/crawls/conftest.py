from contextlib import closing

import pytest

from tests.crawls.loopback import LoopbackSite


@pytest.fixture
def site():
    with closing(LoopbackSite()) as server:
        yield server
