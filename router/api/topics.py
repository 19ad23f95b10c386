"""The calls on topics, which store nothing."""

from dataclasses import asdict

from classifier.language import detect_language
from router.api import schemas
from router.api.blueprint import api
from router.errors import Conflict
from router.topics.catalogue import current_taxonomy
from router.web.context import current_db, current_desk

ALTERNATIVES = 4


@api.get("/topics")
@api.output(schemas.Topics)
@api.doc(tags=["Topics"])
def list_topics() -> schemas.Topics:
    """List the branches and topics in use"""
    taxonomy = current_taxonomy(current_db())
    return schemas.Topics(
        branches=[schemas.BranchOut(**asdict(branch)) for branch in taxonomy.branches],
        topics=[schemas.TopicOut(**asdict(topic)) for topic in taxonomy.topics],
    )


@api.post("/classify")
@api.input(schemas.Words)
@api.output(schemas.Classification)
@api.doc(tags=["Topics"])
def classify(json_data: schemas.Words) -> schemas.Classification:
    """Classify a text without submitting it

    It uses the fast stage alone, so a submitted question's topic can differ.
    """
    from router.questions.classification import read
    from router.training.live import live_fast_model

    version, model = live_fast_model(current_desk())
    taxonomy = current_taxonomy(current_db())
    [reading] = read(model, taxonomy, [json_data.text])
    guesses = [
        schemas.Guess(topic=slug, branch=taxonomy.topic(slug).branch, confidence=probability)
        for slug, probability in reading.probabilities.items()
    ]
    if not guesses:
        raise Conflict("Every topic that this text could have is retired.")
    return schemas.Classification(
        **guesses[0].model_dump(),
        alternatives=guesses[1 : 1 + ALTERNATIVES],
        language=detect_language(json_data.text),
        is_question=reading.is_question,
        deciding_words=list(reading.deciding_words),
        model_version=version,
    )
