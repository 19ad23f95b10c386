"""Reads the model-written terms and example questions that every model is trained on."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from classifier.examples import Example
from classifier.taxonomy import Taxonomy

_FOLDER = Path(__file__).parent
_TERM_WEIGHT = 0.7
_CATEGORY_WEIGHT = 0.3


@dataclass(frozen=True)
class Material:
    terms: list[Example]
    questions: list[Example]
    not_questions: list[str]


def starter_material(taxonomy: Taxonomy) -> Material:
    """Material follows a merged topic. A topic that an admin added starts from its own names."""
    terms = [
        Example(name, (topic.slug,))
        for topic in taxonomy.topics
        for name in (topic.name_ar, topic.name_en, *topic.covers.replace("،", ",").split(","))
    ]
    questions = []
    for path in sorted(_FOLDER.glob("topics/*.toml")):
        if topics := taxonomy.resolve_all([path.stem]):
            sections = _read(path)
            terms += [Example(text, topics, weight=_TERM_WEIGHT) for text in sections["terms"]]
            questions += [Example(text, topics) for text in sections["examples"]]
    _, *categories = (_FOLDER / "categories.tsv").read_text(encoding="utf-8").splitlines()
    for slug, name in (line.split("\t") for line in categories):
        if topics := taxonomy.resolve_all([slug]):
            terms.append(Example(name, topics, weight=_CATEGORY_WEIGHT))
    return Material(terms, questions, _read(_FOLDER / "not_questions.toml")["examples"])


@cache
def _read(path: Path) -> dict[str, list[str]]:
    sections = tomllib.loads(path.read_text(encoding="utf-8"))
    return {
        name: [text for texts in section.values() for text in texts]
        for name, section in sections.items()
    }
