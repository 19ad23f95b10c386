"""Finds where a question starts, after the greetings and blessings that open it."""

import re

from classifier.text import normalise, split_words

# In normalised spelling. Thanks are here too, so that a message of nothing else comes out empty.
_COURTESIES = (
    "بسم الله( الرحمن الرحيم)?",
    "(ال)?سلام عليكم|و ?عليكم السلام",
    "و ?رحم(ه|ت) الله( تعالي)?|و ?بركاته",
    "الحمد ?لله( رب العالمين| وحده)?",
    "و?الصلاه والسلام علي (رسول الله|اشرف (المرسلين|الانبياء( والمرسلين)?)|من لا نبي بعده)",
    "(اما |و)بعد(?=\\s*[:،,.]|$)|اما بعد",
    "تحيه طيبه( وبعد)?|صباح الخير|مساء الخير|مرحبا|اهلا( وسهلا)?",
    "(يا )?(فضيله|سماحه) (الشيخ|المفتي)|(يا شيخ(نا)?|شيخنا|شيخي)( الفاضل| الكريم)?",
    "(حفظ|وفق|اثاب|حيا|رعا)كم? الله|احسن الله اليكم?|بارك الله فيكم?",
    "و?جزاكم? الله( عنا)? (خيرا|خير الجزاء|كل خير|خير)|و?شكرا( جزيلا)?( لكم?)?",
    "لو سمحت|من فضلكم?|(عندي|لدي) (سوال|استفسار)",
    "(as+-? ?)?sala+m[uo]?(['‘’ -]*[ao]?la[iy]+ ?kum)?",
    "wa ?rahmat ?ullahi?|wa ?baraka+tuh?u?|bismillah",
    "hello|hi|(dear|respected) (sh[ae][iy]kh|mufti|sir|scholars?|brother)",
    "jaza+k(um)? ?allahu?( khai?y?r(an)?)?|thanks|thank you( very much)?",
)
_ANY_SPELLING = str.maketrans({"ا": "[اأإآ]", "ي": "[يى]", "و": "[وؤ]", "ه": "[هة]"})
_PHRASE = "|".join(_COURTESIES).translate(_ANY_SPELLING)
_OPENING = re.compile(rf"\W*(?:(?:{_PHRASE})\b\W*)*", re.IGNORECASE)
_LINK = re.compile(r"https?://\S+")


def after_courtesies(text: str) -> str:
    """The rest of a text that has single spaces and no diacritics."""
    opening = _OPENING.match(text)
    return text[opening.end() :] if opening else text


def question_words(text: str) -> list[str]:
    """The normalised words that follow the opening courtesies, without links."""
    if "://" in text:
        text = _LINK.sub(" ", text)
    return split_words(after_courtesies(normalise(text)))
