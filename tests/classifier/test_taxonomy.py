"""The taxonomy, and the starter material that covers it."""

import csv
from collections import Counter
from dataclasses import replace

import pytest

from classifier.errors import InvalidTaxonomy, UnknownTopic
from classifier.starter.material import starter_material
from classifier.taxonomy import default_taxonomy


def test_every_default_topic_has_starter_terms_and_questions():
    taxonomy = default_taxonomy()
    material = starter_material(taxonomy)
    assert (len(taxonomy.branches), len(taxonomy.topics)) == (9, 52)
    for rows in (material.terms, material.questions):
        counts = Counter(row.topics[0] for row in rows)
        assert min(counts[slug] for slug in taxonomy.slugs) >= 50


def test_the_default_taxonomy_is_the_one_that_the_data_is_labelled_in(shared_data):
    with (shared_data / "taxonomy.tsv").open(encoding="utf-8") as table:
        rows = csv.DictReader(table, delimiter="\t")
        expected = [(row["topic"], row["branch"], row["topic_ar"]) for row in rows]
    assert [(t.slug, t.branch, t.name_ar) for t in default_taxonomy().topics] == expected


def test_a_slug_follows_merges_to_the_end(few_topics):
    taxonomy = replace(few_topics, merged={"a": "b", "b": "zakat", "x": "y", "y": "x"})
    assert taxonomy.resolve_all(["a", "zakat", "x", "retired", "wudu"]) == ("zakat", "wudu")


def test_a_taxonomy_that_contradicts_itself_is_refused(few_topics):
    with pytest.raises(InvalidTaxonomy, match="'wudu' is listed 2 times"):
        replace(few_topics, topics=few_topics.topics * 2)
    with pytest.raises(InvalidTaxonomy, match="unknown branch, 'purity'"):
        replace(few_topics, branches=())
    with pytest.raises(UnknownTopic, match="astrology"):
        few_topics.topic("astrology")
