"""A small library, written here: a tafsir of a few remarks, and a handful of hadith."""

import shutil

import pytest

from evidence.scripture import Scripture
from tests.support.library import write_library


@pytest.fixture(scope="session")
def sources(tmp_path_factory):
    return write_library(tmp_path_factory.mktemp("sources"))


@pytest.fixture(scope="session")
def imported(sources, tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    Scripture(folder).import_library([sources])
    return folder


@pytest.fixture(scope="session")
def scripture(imported):
    """Shared, so never trained or imported into."""
    return Scripture(imported)


@pytest.fixture
def folder(imported, tmp_path):
    return shutil.copytree(imported, tmp_path / "evidence")
