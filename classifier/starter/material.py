"""Reads the model-written terms and example questions that every model is trained on."""

import tomllib
from pathlib import Path

from classifier.examples import Example
from classifier.taxonomy import Taxonomy

FOLDER = Path(__file__).parent


def starter_examples(taxonomy: Taxonomy) -> list[Example]:
    examples = [
        Example(text, (topic.slug,))
        for topic in taxonomy.topics
        for text in (topic.name_ar, topic.name_en, topic.covers)
    ]
    for path in sorted(FOLDER.glob("topics/*.toml")):
        if topic := taxonomy.resolve(path.stem):
            for section in tomllib.loads(path.read_text(encoding="utf-8")).values():
                examples += [Example(text, (topic,)) for part in section.values() for text in part]
    return examples
