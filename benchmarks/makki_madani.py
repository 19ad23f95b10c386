"""Tells Makki suras from Madani ones, after Akour, Alsmadi and Alazzam, leaving out one at a time.

    python benchmarks/makki_madani.py

Only the Quran's own words are used: a tafsir often says where its sura came down.
"""

from itertools import groupby

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.svm import SVC

from classifier.text import words
from evidence import quran
from evidence.roots import learn_roots, root_of

SURAS = [list(verses) for _, verses in groupby(quran.verses(), lambda verse: verse.sura)]
TEXTS = [words(" ".join(verse.plain for verse in sura)) for sura in SURAS]
MADANI = np.array([sura[0].sura.madani for sura in SURAS])


def wrong_suras(kernel: np.ndarray, machine: SVC) -> list[int]:
    wrong = []
    for left_out in range(len(SURAS)):
        rest = np.arange(len(SURAS)) != left_out
        machine.fit(kernel[rest][:, rest], MADANI[rest])
        if machine.predict(kernel[[left_out]][:, rest])[0] != MADANI[left_out]:
            wrong.append(left_out + 1)
    return wrong


def main() -> None:
    joined = [" ".join(text) for text in TEXTS]
    grams = CountVectorizer(analyzer="char", ngram_range=(4, 4), max_features=1000)
    counts = grams.fit_transform(joined).toarray()
    known = learn_roots(word for text in TEXTS for word in text)
    roots = {word: root_of(word, known) for word in {word for text in TEXTS for word in text}}

    def terms(text: list[str]) -> list[str]:
        return text + [f"root {roots[word]}" for word in text]

    vectors = TfidfVectorizer(analyzer=terms, sublinear_tf=True, min_df=2).fit_transform(TEXTS)
    # Short verses are the oldest sign of a Makki sura.
    lengths = np.log([len(text) / len(sura) for text, sura in zip(TEXTS, SURAS, strict=True)])
    lengths = (lengths - lengths.mean()) / lengths.std()
    by_words = (vectors @ vectors.T).toarray()
    with_lengths = by_words + 0.02 * np.outer(lengths, lengths)
    plain = SVC(kernel="precomputed")
    balanced = SVC(kernel="precomputed", class_weight="balanced")
    methods = {
        "SVM on the 1,000 commonest 4-grams (the paper)": (counts @ counts.T, plain),
        "balanced SVM on words and roots": (by_words, balanced),
        "balanced SVM on words, roots and verse length": (with_lengths, balanced),
    }
    for name, (kernel, machine) in methods.items():
        wrong = wrong_suras(kernel, machine)
        print(f"{1 - len(wrong) / len(SURAS):.1%}  {name}; wrong: {wrong}")


if __name__ == "__main__":
    main()
