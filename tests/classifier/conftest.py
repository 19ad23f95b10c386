"""Models that the classifier's tests share."""

import pytest

from classifier.starter import load_starter
from classifier.taxonomy import Taxonomy, default_taxonomy
from classifier.training import train_fast


@pytest.fixture(scope="session")
def starter_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("starter")


@pytest.fixture(scope="session")
def starter(starter_cache):
    return load_starter(starter_cache)


@pytest.fixture(scope="session")
def few_topics():
    """A taxonomy small enough to train on in a moment."""
    whole = default_taxonomy()
    slugs = ("wudu", "menstruation", "zakat", "fasting", "divorce")
    return Taxonomy(whole.branches, tuple(map(whole.topic, slugs)))


@pytest.fixture(scope="session")
def small_model(few_topics):
    return train_fast([], few_topics)
