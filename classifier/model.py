"""A trained classifier: what it predicts, and how it is saved and loaded."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from safetensors.numpy import load_file, save_file
from scipy.special import softmax

from classifier import storage
from classifier.fast import FastStage
from classifier.language import Language, detect_language
from classifier.taxonomy import Branch, Taxonomy, Topic
from classifier.text import words


@dataclass(frozen=True)
class Prediction:
    topic: str
    branch: str
    confidence: float
    probabilities: dict[str, float]
    language: Language
    is_question: bool


@dataclass(frozen=True)
class Model:
    taxonomy: Taxonomy
    fast: FastStage

    @property
    def encoder(self) -> str | None:
        """The encoder that the transformer stage was tuned from; None without that stage."""
        return None

    def classify(self, texts: Sequence[str]) -> list[Prediction]:
        """A best guess for every text, even one that is no question."""
        if not texts:
            return []
        split = [words(text) for text in texts]
        probabilities = softmax(self.fast.scores(split).astype(float), axis=1)
        predictions = []
        for text, found, row in zip(texts, split, probabilities, strict=True):
            topic = self.taxonomy.topics[row.argmax()]
            by_topic = dict(zip(self.taxonomy.slugs, row.tolist(), strict=True))
            predictions.append(
                Prediction(
                    topic.slug,
                    topic.branch,
                    by_topic[topic.slug],
                    by_topic,
                    detect_language(text),
                    any(word.isalpha() for word in found),
                )
            )
        return predictions

    def deciding_words(self, text: str, topic: str) -> list[str]:
        """The words that speak most for `topic`, strongest first, as the asker spelt them."""
        column = self.taxonomy.positions[self.taxonomy.topic(topic).slug]
        spellings = {word: token for token in text.split() for word in words(token)}
        pull = self.fast.word_scores(list(spellings))[:, column]
        ranked = sorted(zip(pull, spellings.values(), strict=True), reverse=True)
        return [token for strength, token in ranked[:5] if strength > 0]

    def save(self, folder: Path) -> None:
        with storage.writing(folder) as draft:
            taxonomy = {**asdict(self.taxonomy), "merged": dict(self.taxonomy.merged)}
            (draft / "taxonomy.json").write_text(json.dumps(taxonomy), encoding="utf-8")
            save_file(vars(self.fast), draft / "fast.safetensors")

    @classmethod
    def load(cls, folder: Path) -> "Model":
        storage.verify(folder)
        saved = json.loads((folder / "taxonomy.json").read_text(encoding="utf-8"))
        taxonomy = Taxonomy(
            tuple(Branch(**branch) for branch in saved["branches"]),
            tuple(Topic(**topic) for topic in saved["topics"]),
            saved["merged"],
        )
        return cls(taxonomy, FastStage(**load_file(folder / "fast.safetensors")))
