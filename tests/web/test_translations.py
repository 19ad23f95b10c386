"""Every message that a page or an email can show has Arabic, with the same placeholders."""

import re
from pathlib import Path
from string import Formatter

from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po

import router
from router.translation import CATALOGUES, translate, translate_plural

ROOT = Path(router.__file__).parent
# The command line and the API speak English.
NEVER_ON_A_PAGE = re.compile(
    r"(^|/)commands\.py$|^(api|cli|demo|operations|simulation)/"
    r"|^(database|schema|secret_key|jobs/celery_app|web/serving)\.py$"
)


def keywords():
    """The functions and error classes that take a message, and where they take it."""
    source = "\n".join(path.read_text() for path in ROOT.rglob("*.py"))
    errors = {"DeskError"}
    for _generation in range(4):
        errors |= set(re.findall(rf"class (\w+)\((?:{'|'.join(errors)})\)", source))
    return dict.fromkeys([*errors, "_", "translatable"], (1,)) | {
        "ngettext": (1, 2),
        "translate": (2,),
        "translate_plural": (2, 3),
        "raise_alert": (3,),
    }


def messages():
    """(file, message) pairs; a plural message is a pair of forms."""
    takers = keywords()
    for pattern, method in (("*.py", "python"), ("*.html", "jinja2.ext:babel_extract")):
        for path in sorted(ROOT.rglob(pattern)):
            name = path.relative_to(ROOT).as_posix()
            if not NEVER_ON_A_PAGE.search(name):
                found = extract_from_file(method, path, takers, options={"silent": "false"})
                yield from ((name, message) for _line, message, *_rest in found)


def entries():
    for path in sorted(CATALOGUES.glob("*/ar/LC_MESSAGES/messages.po")):
        with path.open("rb") as source:
            yield from (entry for entry in read_po(source, abort_invalid=True) if entry.id)


def forms(message):
    return [message] if isinstance(message, str) else list(message)


def placeholders(text):
    return {name for _text, name, _spec, _conversion in Formatter().parse(text) if name}


def test_every_message_has_arabic():
    translated = {entry.id for entry in entries() if all(forms(entry.string)) and not entry.fuzzy}
    found = list(messages())
    assert ("web/templates/desk/queue.html", "My queue") in found
    assert ("questions/access.py", "There is no such question.") in found
    missing = [f"{name}: {message!r}" for name, message in found if message not in translated]
    assert not missing, "\n".join(dict.fromkeys(missing))


def test_a_translation_has_the_placeholders_of_its_message():
    for entry in entries():
        given = placeholders(forms(entry.id)[-1])
        # Arabic says "one question" and "two questions" without a digit.
        optional = {"count"} if entry.pluralizable else set()
        assert len(forms(entry.string)) == (6 if entry.pluralizable else 1), entry.id
        for form in forms(entry.string):
            assert given - optional <= placeholders(form) <= given | optional, entry.id


def test_values_are_put_in_after_translating_and_are_never_read_as_templates():
    assert (
        translate("ar", "There is no user {email}.", email="{x}") == "لا يوجد مستخدم بالبريد {x}."
    )
    assert translate("en", "There is no user {email}.", email="a") == "There is no user a."


def test_arabic_counts_agree_with_their_nouns():
    one, many = "You answered {count} question.", "You answered {count} questions."
    assert [translate_plural("ar", one, many, count) for count in (1, 2, 3, 11, 100)] == [
        "أجبت عن سؤال واحد.",
        "أجبت عن سؤالين.",
        "أجبت عن 3 أسئلة.",
        "أجبت عن 11 سؤالًا.",
        "أجبت عن 100 سؤال.",
    ]
