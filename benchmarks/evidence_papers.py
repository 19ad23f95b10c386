"""The comparisons of the three papers behind the Quran and hadith search, on the dev files.

    python benchmarks/evidence_papers.py SCRIPTURE [PART...] [--encoder NAME] [--vectors FILE]

The parts are verses, related, passages, extract and, with an encoder, extract-variants.
A row whose encoder or word vectors were not supplied is named as not run.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score, matthews_corrcoef
from sklearn.preprocessing import normalize

from classifier.features import stems
from classifier.text import search_terms, words
from evidence import quran
from evidence.examples import read_verse_pairs
from evidence.scripture import Scripture

Rows = Iterator[tuple[str, str]]
Embed = Callable[[Sequence[str]], np.ndarray]
NO_ENCODER, NO_VECTORS = "not run: give --encoder", "not run: give --vectors"
VERSES = quran.verses()


def stemmed(text: str) -> list[str]:
    return stems(words(text))


class Comparison:
    def __init__(self, data: Path, home: Path, encoder: str | None, vectors: Path | None) -> None:
        self.data, self.home, self.encoder, self.vectors = data, home, encoder, vectors
        self.bare = Scripture(home / "bare")

    @cached_property
    def full(self) -> Scripture:
        scripture = Scripture(self.home / "full")
        names = ("tanzil", "lk-hadith", "thematic-passages.tsv")
        scripture.import_library([self.data / name for name in names])
        return scripture

    def dev(self, name: str) -> list[dict]:
        lines = (self.data / f"{name}-dev.jsonl").read_text(encoding="utf-8").splitlines()
        return list(map(json.loads, lines))

    def trained(self, kind, *names: str, encoder: str | None = None, **options) -> Scripture:
        self.full.train(kind, [self.data / name for name in names], encoder=encoder, **options)
        return self.full

    def verses(self) -> Rows:
        cases = self.dev("verses")

        def recall(nearest: Callable[[quran.Verse], list[quran.Verse]]) -> str:
            found = [{v.reference for v in nearest(quran.verse(c["verse"]))} for c in cases]
            hits = [np.isin(c["relevant"], list(f)) for c, f in zip(cases, found, strict=True)]
            return f"recall@10 {np.mean([row.mean() for row in hits]):.3f}"

        def ours(scripture: Scripture) -> str:
            return recall(lambda verse: [match.verse for match in scripture.similar_verses(verse)])

        matrix = TfidfVectorizer(analyzer=stemmed).fit_transform(v.plain for v in VERSES)

        def by_tfidf(verse: quran.Verse) -> list[quran.Verse]:
            order = np.argsort(-(matrix @ matrix[verse.index].T).toarray().ravel())
            return [VERSES[index] for index in order[:11] if index != verse.index][:10]

        yield "TF-IDF over stems (MQVC)", recall(by_tfidf)
        yield "ours, the Quran alone", ours(self.bare)
        yield "ours, with tafsir", ours(self.full)
        yield "ours, with tafsir and links", ours(self.trained("related", "verse-pairs-train.csv"))

    def related(self) -> Rows:
        cases = self.dev("related")
        pairs, truth = [(c["verse"], c["hadith"]) for c in cases], [c["related"] for c in cases]
        known = read_verse_pairs([self.data / "verse-pairs-train.csv"])
        plain = [(pair.first.plain, pair.second.plain, pair.related) for pair in known]
        tripled = plain + [
            (pair.first.plain, comment.text, pair.related)
            for pair in known
            for comment in self.full.tafsir(pair.second)
        ]

        def marks(said: Sequence[bool]) -> str:
            return f"F1 {f1_score(truth, said):.3f}, MCC {matthews_corrcoef(truth, said):.3f}"

        def ours(scripture: Scripture) -> str:
            return marks([verdict.related for verdict in scripture.related(pairs)])

        def cosines(embed: Embed, rows: Sequence[tuple]) -> np.ndarray:
            left, right = (normalize(embed([row[side] for row in rows])) for side in (0, 1))
            return np.ravel((left.multiply(right) if hasattr(left, "nnz") else left * right).sum(1))

        texts = sorted({text for row in tripled for text in row[:2]})
        by_letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4)).fit(texts).transform
        by_stems = TfidfVectorizer(analyzer=stemmed).fit(texts).transform
        for name, embed in {
            "character TF-IDF": by_letters,
            "TF-IDF-weighted fastText": self.word_vectors(texts) if self.vectors else NO_VECTORS,
            "sentence embedding": self.sentence_vectors() if self.encoder else NO_ENCODER,
        }.items():
            if isinstance(embed, str):
                yield f"{name} cosine", embed
                continue
            # The dev file is half related, so its median is the natural threshold.
            scores = cosines(embed, pairs)
            yield f"{name} cosine", marks(scores > np.median(scores))

        def signals(rows: Sequence[tuple]) -> np.ndarray:
            return np.column_stack([cosines(embed, rows) for embed in (by_letters, by_stems)])

        for name, rows in {"without tafsir": plain, "with tafsir": tripled}.items():
            forest = RandomForestClassifier(min_samples_leaf=10, random_state=0)
            forest.fit(signals(rows), [row[2] for row in rows])
            yield f"random forest on cosines, {name}", marks(forest.predict(signals(pairs)))
        self.bare.train("related", [self.data / "verse-pairs-train.csv"], encoder=None)
        yield "ours, the Quran alone", ours(self.bare)
        yield from self.both_ways("related", "verse-pairs-train.csv", measure=ours)

    def word_vectors(self, texts: Sequence[str]) -> Embed:
        """From fastText's text format: a count and a width, then a word and its numbers a line."""
        weights = TfidfVectorizer(analyzer=words).fit(texts)
        with self.vectors.open(encoding="utf-8") as lines:
            table = np.zeros((len(weights.vocabulary_), int(next(lines).split()[1])))
            for line in lines:
                word, numbers = line.split(" ", 1)
                row = weights.vocabulary_.get("".join(words(word)))
                if row is not None and not table[row].any():
                    table[row] = numbers.split()
        return lambda batch: weights.transform(batch) @ table

    def sentence_vectors(self) -> Embed:
        from evidence.neural.encoder import Encoder

        return Encoder.fetch(self.encoder).embed

    def passages(self) -> Rows:
        cases = self.dev("passages")

        def precision(found: Callable[[str], list[str]]) -> str:
            earned = []
            for case in cases:
                wanted, top = case["relevant"], found(case["question"])
                ranks = np.flatnonzero(np.isin(top, wanted)) + 1
                total = (np.arange(1, len(ranks) + 1) / ranks).sum()
                earned.append(total / len(wanted) if wanted else not top)
            answerable = np.mean(earned, where=[bool(case["relevant"]) for case in cases])
            return f"MAP@10 {np.mean(earned):.3f}, on answerable {answerable:.3f}"

        def ours(scripture: Scripture) -> str:
            return precision(lambda asked: [m.reference for m in scripture.passages(asked)])

        lines = (self.data / "thematic-passages.tsv").read_text(encoding="utf-8-sig").splitlines()
        names, texts = zip(*(line.split("\t") for line in lines), strict=True)
        weights = TfidfVectorizer(analyzer=stemmed)
        matrix = weights.fit_transform(texts)

        def by_tfidf(question: str) -> list[str]:
            scores = (matrix @ weights.transform([question]).T).toarray().ravel()
            return [names[number] for number in np.argsort(-scores)[:10]]

        yield "TF-IDF over stems", precision(by_tfidf)
        yield "ours, untrained", ours(self.full)
        yield from self.both_ways("passages", "passages-train.jsonl", measure=ours)

    def extract(self) -> Rows:
        yield "the whole passage", self.prr([[case["passage"]] for case in self.dev("extract")])
        files = ("extract-train.jsonl", "aqaq.jsonl", "arcd-train.json")
        yield "ours, lexical, QRCD alone", self.spans(self.trained("extract", files[0]))
        yield "ours, lexical, with AQAQ and ARCD", self.spans(self.trained("extract", *files))
        for name, result in self.both_ways("extract", *files[:2], measure=self.spans):
            yield f"{name}, with AQAQ", result

    def extract_variants(self) -> Rows:
        files = ("extract-train.jsonl", "aqaq.jsonl", "arcd-train.json")
        for name, (count, options) in {
            "QRCD alone": (1, {}),
            "with AQAQ and ARCD": (3, {}),
            "with AQAQ, pre-trained on the Quran": (2, {"pretrain": True}),
            "with AQAQ, an ensemble of five": (2, {"folds": 5}),
        }.items():
            if not self.encoder:
                yield f"ours, with the encoder, {name}", NO_ENCODER
                continue
            model = self.trained("extract", *files[:count], encoder=self.encoder, **options)
            yield f"ours, with the encoder, {name}", self.spans(model)

    def both_ways(self, kind, *names: str, measure: Callable[[Scripture], str]) -> Rows:
        """A model keeps its lexical part, so one training gives both rows."""
        scripture = self.trained(kind, *names, encoder=self.encoder)
        yield "ours, lexical", measure(Scripture(self.home / "full", neural=False))
        yield "ours, with the encoder", measure(scripture) if self.encoder else NO_ENCODER

    def spans(self, scripture: Scripture) -> str:
        found = scripture.extract([(c["question"], c["passage"]) for c in self.dev("extract")])
        return self.prr([[span.text for span in spans] for spans in found])

    def prr(self, found: Sequence[Sequence[str]]) -> str:
        """Qur'an QA 2022's partial reciprocal rank, with particles stripped in Farasa's place."""
        ignored = set(words("من إلى عن على في حتى"))

        def f1(*texts: str) -> float:
            a, b = (Counter(w for w in search_terms(text) if w not in ignored) for text in texts)
            return 2 * (a & b).total() / max(a.total() + b.total(), 1)

        earned = []
        for case, spans in zip(self.dev("extract"), found, strict=True):
            marks = (max(f1(span, answer["text"]) for answer in case["answers"]) for span in spans)
            earned.append(next((mark / rank for rank, mark in enumerate(marks, 1) if mark), 0))
        return f"pRR {np.mean(earned):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripture", type=Path)
    parser.add_argument("parts", nargs="*", default=["verses", "related", "passages", "extract"])
    parser.add_argument("--encoder")
    parser.add_argument("--vectors", type=Path, help="fastText vectors in the .vec text format")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        comparison = Comparison(given.scripture, Path(home), given.encoder, given.vectors)
        for part in given.parts:
            for name, result in getattr(comparison, part.replace("-", "_"))():
                print(f"{part:<9} {name:<58} {result}", flush=True)


if __name__ == "__main__":
    main()
