"""Builds sites, people and routed questions for tests, through the desk's own functions."""

from itertools import count

from router import clock
from router.accounts.models import Role
from router.accounts.people import add_user
from router.assignment.roster import Profile, enrol, set_profile
from router.assignment.routing import route_batch
from router.questions.history import history
from router.questions.intake import submit
from router.questions.models import QUESTION_WORDS
from router.questions.submission import Submission
from router.sites.sites import add_site

_numbers = count(1)


def make_site(db, name=None, **terms):
    site = add_site(db, name or f"site {next(_numbers)}")
    for field, value in terms.items():
        setattr(site, field, value)
    db.commit()
    return site


def make_user(db, *roles, site=None, name=None):
    email = f"{roles[0]}{next(_numbers)}@example.org"
    user = add_user(db, email, list(map(Role, roles)), name=name, site_id=site and site.id)
    enrol(db, user)
    db.commit()
    return user


def make_mufti(db, *specialities, name=None, roles=(), **profile):
    """The mufti's user."""
    user = make_user(db, "mufti", *roles, name=name)
    set_profile(db, enrol(db, user), Profile(specialities=list(specialities), **profile), None)
    db.commit()
    return user


def classify_as(db, question, topic):
    """Stand in for the model, so that a test of the desk's rules does not depend on it.

    `topic` is a slug, or the probabilities of several, best first.
    """
    probabilities = {topic: 0.95} if isinstance(topic, str) else topic
    question.probabilities = probabilities
    question.topic, question.confidence = next(iter(probabilities.items()), (None, None))
    question.classified_at, question.model_version = clock.now(), "test"
    QUESTION_WORDS.put(db, [(question.id, question.text)])


def ask(db, site, topic="fasting", text=None, *, routed=True, **fields):
    """A question, classified as `topic` and routed."""
    text = text or f"ما حكم هذه المسألة ذات الرقم {next(_numbers)}؟"
    [question] = submit(db, site, [Submission(text=text, **fields)])
    classify_as(db, question, topic)
    if routed:
        run_routing(db)
    db.commit()
    return question


def run_routing(db):
    while route_batch(db):
        pass
    db.commit()


def kinds(db, question):
    return [event.kind for event in history(db, question)]
