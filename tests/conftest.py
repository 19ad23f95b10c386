"""Fixtures that every part's tests share: desks on both databases, and real servers."""

import os
import shutil
import signal
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from router import schema
from router.desk import Desk
from router.settings import Settings
from tests.support.servers import Postgres, Redis

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")

# No test may touch the desk of whoever runs it.
for name in [name for name in os.environ if name.startswith("FATWA_")]:
    del os.environ[name]
# Nor fetch a model.
os.environ["FATWA_RERANKER"] = "none"

# A run started in the background ignores Ctrl-C, and so would the commands that tests interrupt.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data, which may not be redistributed, is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres()) as server:
        yield server


@pytest.fixture
def redis():
    server = Redis()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def blank_home(tmp_path_factory):
    """A migrated SQLite desk, to copy."""
    home = tmp_path_factory.mktemp("blank")
    Desk.open(Settings(home=home)).close()
    return home


@pytest.fixture(scope="session")
def blank_database(postgres, blank_home):
    """The name of a migrated Postgres database, to copy."""
    url = postgres.create_database()
    with closing(Desk(Settings(home=blank_home, database_url=url))) as desk:
        schema.upgrade(desk.engine)
    return url.rpartition("/")[2]


@pytest.fixture
def sqlite_desk(blank_home, tmp_path):
    home = shutil.copytree(blank_home, tmp_path / "home")
    with closing(Desk(Settings(home=home))) as desk:
        yield desk


@pytest.fixture
def postgres_desk(postgres, blank_database, tmp_path):
    url = postgres.create_database(template=blank_database)
    with closing(Desk(Settings(home=tmp_path / "postgres-home", database_url=url))) as desk:
        yield desk
    # Now, while it is still in memory: hundreds of them take minutes to delete from a disk.
    postgres.drop_database(url)


@pytest.fixture(params=["sqlite", "postgres"])
def desk(request):
    """An empty desk, once on each database."""
    return request.getfixturevalue(f"{request.param}_desk")


@pytest.fixture
def db(desk):
    with desk.sessions() as session:
        yield session
