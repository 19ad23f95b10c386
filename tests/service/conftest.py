"""A real installation, in each of the two ways of running."""

from contextlib import closing

import pytest

from tests.support.running import Installation


@pytest.fixture
def embedded(tmp_path):
    with closing(Installation(tmp_path / "embedded")) as installation:
        yield installation


@pytest.fixture
def with_celery(tmp_path, postgres, redis):
    with closing(Installation(tmp_path / "celery", postgres.create_database(), redis.url)) as made:
        made.run("db", "upgrade")
        yield made


@pytest.fixture(params=["embedded", "with_celery"])
def installation(request):
    return request.getfixturevalue(request.param)
