"""Questions in made-up words, whose topics a model knows only if it has been trained on them."""

import random

from router.corpus.store import FatwaRecord, store_fatwas

TOPICS = ("fasting", "zakat", "divorce", "marriage", "sales", "belief", "quran", "courts")
LETTERS = "ثجخذشضظغقطزص"


def vocabulary(name, size):
    draw = random.Random(name)
    return ["".join(draw.choices(LETTERS, k=6)) for _ in range(size)]


def question(topic, number):
    draw = random.Random(f"{topic} {number}")
    words = draw.sample(vocabulary(topic, 8), 3) + draw.sample(vocabulary("filler", 40), 3)
    draw.shuffle(words)
    return " ".join(words)


def fatwas(count, first=0, topics=TOPICS, shuffled=False):
    about = [topics[number % len(topics)] for number in range(count)]
    labels = random.Random(first).sample(about, count) if shuffled else about
    return [
        FatwaRecord(id=f"f{n}", source="made-up", question=question(topic, n), topics=[label])
        for n, (topic, label) in enumerate(zip(about, labels, strict=True), first)
    ]


def add_fatwas(desk, *arguments, **options):
    with desk.transaction() as db:
        store_fatwas(db, fatwas(*arguments, **options))


def accuracy(model, topics=TOPICS):
    """On questions that no test trains on."""
    unseen = fatwas(80, 1_000_000, topics)
    guesses = model.classify([each.question for each in unseen])
    return sum(g.topic == each.topics[0] for g, each in zip(guesses, unseen, strict=True)) / 80
