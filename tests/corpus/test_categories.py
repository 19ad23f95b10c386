"""Category paths map to topics by general rules."""

import gzip
import json
import re

import pytest
from parsel import Selector

from classifier.taxonomy import default_taxonomy
from router.corpus.categories import label_of_path, topics_of_paths


def topics(*paths):
    return " ".join(topics_of_paths(path.split(" > ") for path in paths))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("الإيمان", "belief"),
        ("الأيمان", "oaths-and-vows"),
        ("كتاب الْأَيْمَان", "oaths-and-vows"),
        ("الايمان والنذور", "oaths-and-vows"),
        ("العقيدة > الايمان", "belief"),
        ("الايمان", "belief oaths-and-vows"),
        ("الشرك", "shirk-and-apostasy"),
        ("الشركة", "sales"),
        ("الشركه", "sales"),
        ("الفرائض", "inheritance"),
        ("أركان وفرائض الوضوء", "wudu"),
        ("القضاء", "courts"),
        ("القضاء والقدر", "belief"),
        ("الصيام > حكم القضاء", "fasting"),
        ("الخطبة", "marriage"),
        ("صلاة الجمعة > الخطبة", "friday-and-eid"),
        ("غسل الميت", "funerals"),
        ("خصائص النبي صلى الله عليه وسلم", "seerah-and-history"),
    ],
)
def test_names_that_look_alike_are_told_apart(path, expected):
    assert topics(path) == expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("الرئيسية > فقه-العبادات > الصلاة > باب صلاة الكسوف (12)", "friday-and-eid"),
        ("الحج > الهدي والأضحية > أحكام أخرى", "sacrifices"),
        ("الحج > الاقتراض والديون", "hajj-and-umrah"),
        ("الجنائز > الصدقة عن الميت", "funerals"),
        ("المعاملات > الوصايا", "inheritance"),
        ("مسائل تتعلق بزكاة الذهب", "zakat"),
        ("Acts of Worship > Purity > Full Ablution", "ghusl-and-tayammum"),
        ("Transactions > Business > Credit Cards", "interest-and-banking"),
    ],
)
def test_the_most_specific_rule_wins_but_a_passing_word_does_not(path, expected):
    assert topics(path) == expected


def test_a_coarse_or_double_heading_gives_a_partial_label():
    assert topics("الطهارة") == "ghusl-and-tayammum impurities menstruation wudu"
    assert topics("الزكاة والصيام") == "fasting zakat"


def test_several_paths_add_up_and_a_coarse_one_yields():
    assert topics("الزكاة", "منوعات", "الطهارة", "التيمم") == "ghusl-and-tayammum zakat"


def test_off_topic_is_not_the_same_as_unknown():
    assert label_of_path(("أخبار", "الحج")) == frozenset()
    assert label_of_path(("منوعات",)) is None


def test_each_topic_s_own_names_map_to_it():
    for topic in default_taxonomy().topics:
        assert topics(topic.slug) == topics(topic.name_en) == topic.slug
        assert topic.slug in topics(topic.name_ar).split()


@pytest.mark.parametrize("name", ["ar-train", "en-train"])
def test_real_paths_agree_with_their_labels(shared_data, name):
    with gzip.open(shared_data / "fatwas" / f"{name}.jsonl.gz") as lines:
        pairs = [
            (set(topics_of_paths(row["categories"])), set(row["topics"]))
            for row in map(json.loads, lines)
        ]
    same = [mapped == given for mapped, given in pairs if mapped]
    assert len(same) >= 0.9 * len(pairs)
    assert sum(same) >= 0.95 * len(same)


def test_the_sites_whole_trees_are_covered_but_for_headings_that_name_no_subject(shared_data):
    paths = [
        tuple(json.loads(line)["path"])
        for tree in (shared_data / "fatwas" / "category-trees").iterdir()
        for line in tree.read_text(encoding="utf-8").splitlines()
    ]
    page = (shared_data / "pages/binbaz.org.sa/binbaz-3577.html").read_text(encoding="utf-8")
    links = Selector(page).css("#fiqhi a, #objective a")
    paths += [(name,) for name in links.xpath("normalize-space()").getall()]
    for tree in (shared_data / "pages/binothaimeen.net").glob("content-tree-*"):
        nodes = re.findall(r"d\.add\(\s*\d+\s*,\s*\d+\s*,\s*['\"](\D*)", tree.read_text("utf-8"))
        paths += [(name.strip(),) for name in nodes]
    assert len(paths) > 2000
    assert {path[-1] for path in paths if label_of_path(path) is None} == {
        *("Principles of Fiqh", "Jurisprudence and Islamic Rulings", "النية", "المجتمع"),
        *("مسائل متفرقة", "مسائل فقهية متفرقة", "فتاوى متنوعة", "قضايا معاصرة", "نوازل معاصرة"),
        *("قضايا المرأة", "فتاوى المرأة", "نصائح وتوجيهات", "ردود وتعقيبات", "الهجرة والابتعاث"),
    }
