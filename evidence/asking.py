"""Separates what a question is about from the words that only make it a question."""

from collections.abc import Sequence
from itertools import pairwise

from scipy.sparse import csr_array

from classifier.text import words
from evidence.library.shelf import Library

_FRAMING = frozenset(
    words(
        """
        ما ماذا من هو هي هم هن هل كم كيف لماذا لم متى أين بأي أي ألا بماذا لمن ماهو ماهي بم فيم
        الذي التي الذين في على عن إلى أن أو أم ثم مع كما هذا هذه ذلك تلك هناك كان كانت تم قد لا لن
        بين به بها له لها لهم فيه فيها بأن بأنه أنه أنها أنهم عند حتى يوجد توجد لكن إذا لو
        عليه عليها عليهم السلام سيدنا السيدة ص صلى وسلم تعالى سبحانه قوله
        القرآن بالقرآن الكريم القرآنية الآيات الآية آية سورة ذكر ذكرت ذكروا ذكرها المذكورة المذكور
        ورد وردت الواردة تتحدث تحدث موضوع الدليل الدلائل الأدلة إشارات إشارة تشير أشار تدل
        الأحداث المتعلقة معنى المقصود المراد أنواع اذكر أسماء
        """
    )
)
# The openings that call for each kind of answer.
_KINDS = (
    ("من هم", "من هن"),
    ("من", "لمن", "ما اسم"),
    ("كم", "في كم"),
    ("اين", "متي"),
    ("لماذا", "لم", "ما سبب", "ما هو سبب"),
    ("كيف", "باي", "بماذا", "بم"),
    ("هل", "الا"),
    ("ما هي انواع", "ما هي اسماء", "ما انواع", "ما اسماء", "اذكر"),
    ("ما هي الاحداث", "ما هي الايات", "ما هي قصه", "ما قصه", "ماذا حدث"),
    ("ما هي الدلايل", "ما الدلايل", "ما الدليل", "ما هو الدليل", "ما هي الادله"),
    ("ما هو", "ماهو"),
    ("ما هي", "ماهي"),
    ("ما", "ماذا"),
)
_BY_OPENING = {opening: kind for kind, openings in enumerate(_KINDS) for opening in openings}
KIND_COUNT = len(_KINDS) + 1


def subject(question: str) -> list[str]:
    """The normalised words that name its subject."""
    asked = words(question)
    # السلام frames a question only in the blessing on a prophet.
    peace = "السلام" in asked and not {"عليه", "عليها", "عليهم"} & set(asked)
    return [
        word
        for before, word in pairwise(["", *asked])
        # A sura's name says where to look, not what for.
        if not (word.isdigit() or before == "سوره")
        and (not {word, word.removeprefix("و")} & _FRAMING or (peace and word == "السلام"))
    ]


def subject_vectors(library: Library, questions: Sequence[str]) -> csr_array:
    """Unit rows whose product says how alike two questions' subjects are."""
    return library.vectors(library.vocabulary.count_words(map(subject, questions)))


def kind_of(question: str) -> int:
    """Who, how many, why and so on, as a number; the longest opening that is known decides."""
    asked = words(question)
    openings = (" ".join(asked[:length]) for length in (3, 2, 1))
    return next((_BY_OPENING[each] for each in openings if each in _BY_OPENING), len(_KINDS))
