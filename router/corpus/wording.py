"""A question's search terms, and the model-written lists of those that say nothing of it."""

from functools import lru_cache
from itertools import chain

from classifier.text import search_terms

# Greetings and set phrases, which sites add to a question and drop from it.
FORMULAS = frozenset(
    search_terms(
        "بسم الله الرحمن الرحيم السلام عليكم ورحمة وبركاته صلى عليه وسلم رضي عنه تعالى الحمد "
        "يقول تقول يسأل تسأل السائل السائلة سؤاله سؤالها السؤال س سئل فضيلة سماحة الشيخ سماحتكم "
        "فضيلتكم أفيدونا أفيدوني أفتونا مأجورين أفادكم جزاكم خيرا بارك فيكم أرجو نرجو الإفادة "
        "وفقكم حفظكم شكرا ما وما فما هو هي هل فهل حكم يجوز في من على عن أن "
        "what is the ruling on of it permissible to a an in may allah allaah reward you please "
        "peace and blessings be upon him"
    )
)

STOP_WORDS = frozenset(
    search_terms(
        "أنا أنني إني أنه أنها إلى أو أم ثم قد لقد كان كانت كنت يكون هذا هذه ذلك تلك الذي التي "
        "لا ولا لم لن مع عند عندي عندما لي له لها به بها فيه فيها منه منها عليها إذا لو حتى لكن "
        "كل أي هناك حيث كما علما مثل ماذا كيف و يا أريد سؤالي "
        "i my me we our he she his her they their am are was were been has have had do does did "
        "can could should would will this that these for with at by from as or but if so not "
        "there which who when how about"
    )
)


def terms_of(text: str) -> list[str]:
    """`search_terms`, several times as fast over an archive, where the same words recur."""
    return list(chain.from_iterable(map(_terms_of_token, text.split())))


@lru_cache(maxsize=300_000)
def _terms_of_token(token: str) -> tuple[str, ...]:
    return tuple(search_terms(token))
