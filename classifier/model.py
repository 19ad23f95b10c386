"""A trained classifier: what it predicts, and how it is saved and loaded."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from classifier import storage
from classifier.cascade import Blend
from classifier.courtesy import question_words
from classifier.fast import FastStage
from classifier.features import Floats
from classifier.language import Language, detect_language
from classifier.screening import is_question
from classifier.taxonomy import Branch, Taxonomy, Topic
from classifier.text import words
from classifier.transformer import TransformerStage

_BATCH = 4096
_MOST_DECIDING_WORDS = 5
# A word as written: letters with their diacritics and apostrophes, but no punctuation.
_SPELLING = re.compile(r"\w(?:[\w\u0300-\u036f\u064b-\u065f\u0670\u200c\u200d]|['’](?=\w))*")


@dataclass(frozen=True)
class Prediction:
    topic: str
    branch: str
    confidence: float
    probabilities: dict[str, float]
    language: Language
    is_question: bool


@dataclass(frozen=True, eq=False)
class Model:
    """`blends` has the languages in which the transformer proved its worth on held-out rows."""

    taxonomy: Taxonomy
    fast: FastStage
    transformer: TransformerStage | None = None
    blends: Mapping[Language, Blend] = field(default_factory=dict)

    @property
    def encoder(self) -> str | None:
        """The encoder that the transformer stage was tuned from; None without that stage."""
        return self.transformer.encoder if self.transformer else None

    def classify(self, texts: Sequence[str]) -> list[Prediction]:
        """A best guess for every text, even one that is no question."""
        return [
            prediction
            for start in range(0, len(texts), _BATCH)
            for prediction in self._classify_batch(texts[start : start + _BATCH])
        ]

    def _classify_batch(self, texts: Sequence[str]) -> list[Prediction]:
        split = [question_words(text) for text in texts]
        languages = [detect_language(text) for text in texts]
        reading = self.fast.read(split)
        scores = self.fast.log_probabilities(reading, languages)
        self._consult_transformer(texts, languages, scores)
        probabilities = np.exp(scores, dtype=float)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        slugs, topics = self.taxonomy.slugs, self.taxonomy.topics
        return [
            Prediction(
                topic=slugs[best],
                branch=topics[best].branch,
                confidence=row[best],
                probabilities=dict(zip(slugs, row, strict=True)),
                language=language,
                is_question=is_question(text, found, language, signs),
            )
            for text, found, language, signs, best, row in zip(
                texts,
                split,
                languages,
                reading.signs,
                probabilities.argmax(axis=1).tolist(),
                probabilities.tolist(),
                strict=True,
            )
        ]

    def _consult_transformer(
        self, texts: Sequence[str], languages: Sequence[Language], scores: Floats
    ) -> None:
        if self.transformer is None:
            return
        confidence = np.exp(scores.max(axis=1))
        for language, blend in self.blends.items():
            rows = [
                row
                for row, found in enumerate(languages)
                if found == language
                and (confidence[row] < blend.threshold or self.transformer.on_gpu)
            ]
            if rows:
                second = self.transformer.log_probabilities([texts[row] for row in rows])
                scores[rows] = blend.mix(scores[rows], second)

    def deciding_words(self, text: str, topic: str) -> list[str]:
        """The words that speak most for `topic`, strongest first, as the asker spelt them."""
        column = self.taxonomy.positions[self.taxonomy.topic(topic).slug]
        asked = set(question_words(text))
        spellings: dict[str, str] = {}
        for spelling in dict.fromkeys(_SPELLING.findall(text)):
            for word in words(spelling):
                if word in asked:
                    spellings.setdefault(word, spelling)
        if not spellings:
            return []
        margins = self.fast.word_margins(list(spellings))
        pull = margins[:, column] - margins.mean(axis=1)
        written = list(spellings.values())
        strong = [
            written[i] for i in np.argsort(-pull, kind="stable") if pull[i] > max(pull.max() / 5, 0)
        ]
        return list(dict.fromkeys(strong))[:_MOST_DECIDING_WORDS]

    def save(self, folder: Path) -> None:
        description = {
            "branches": [asdict(branch) for branch in self.taxonomy.branches],
            "topics": [asdict(topic) for topic in self.taxonomy.topics],
            "merged": dict(self.taxonomy.merged),
            "encoder": self.encoder,
            "blends": {language: asdict(blend) for language, blend in self.blends.items()},
        }
        with storage.writing(folder) as draft:
            written = json.dumps(description, ensure_ascii=False, indent=1)
            (draft / "model.json").write_text(written, encoding="utf-8")
            self.fast.save(draft / "fast.safetensors")
            if self.transformer:
                self.transformer.save(draft / "transformer")

    @classmethod
    def load(cls, folder: Path, *, fast_only: bool = False) -> "Model":
        """Raises `ModelDamaged`, or `NeuralExtraMissing` for a transformer that cannot run here.

        `fast_only` leaves out the transformer stage, for a process that only explains topics.
        """
        storage.verify(folder)
        saved = json.loads((folder / "model.json").read_text(encoding="utf-8"))
        taxonomy = Taxonomy(
            tuple(Branch(**branch) for branch in saved["branches"]),
            tuple(Topic(**topic) for topic in saved["topics"]),
            saved["merged"],
        )
        encoder = None if fast_only else saved["encoder"]
        return cls(
            taxonomy,
            FastStage.load(folder / "fast.safetensors"),
            TransformerStage.load(folder / "transformer", encoder, taxonomy) if encoder else None,
            {language: Blend(**blend) for language, blend in saved["blends"].items()},
        )
