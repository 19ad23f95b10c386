"""Turn markup into the text a reader sees: spacing is tidied and no other character changes."""

import re

from selectolax.lexbor import LexborNode

# Controls and players are furniture wherever they stand.
_UNREAD = frozenset(
    {"script", "style", "noscript", "template", "svg", "iframe", "object", "audio", "video"}
    | {"button", "select", "textarea", "dialog", "nav"}
)
_BLOCKS = (
    *("p", "div", "section", "article", "aside", "header", "footer", "blockquote", "center"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "dl", "table", "pre", "hr", "figure"),
)
_PARAGRAPH, _ROW = "\n\n", "\v"
_EDGES = (
    dict.fromkeys(_BLOCKS, _PARAGRAPH)
    | dict.fromkeys(("li", "tr", "dt", "dd"), _ROW)
    | dict.fromkeys(("td", "th"), " ")
)
_SOURCE_SPACE = re.compile(r"[\t\n\v\f\r\xa0]")
_SPACES = re.compile(r" {2,}")
_BREAKS = re.compile(r" ?[\n\v][ \n\v]*")


def text_of(node: LexborNode | None) -> str:
    """The node's text, with a blank line between paragraphs and a newline for a line break."""
    pieces: list[str] = []
    # A stack, since pasted text can nest `font` deeper than Python recurses.
    waiting: list[LexborNode | str] = [] if node is None else [node]
    while waiting:
        current = waiting.pop()
        if isinstance(current, str):
            pieces.append(current)
        elif current.is_text_node:
            pieces.append(_SOURCE_SPACE.sub(" ", current.text_content or ""))
        elif current.tag == "br":
            pieces.append("\n")
        elif current.is_element_node and current.tag not in _UNREAD:
            edge = _EDGES.get(current.tag or "", "")
            pieces.append(edge)
            waiting.append(edge)
            waiting.extend(reversed(list(current.iter(include_text=True))))
    text = _SPACES.sub(" ", "".join(pieces))
    return _BREAKS.sub(lambda run: _PARAGRAPH if run[0].count("\n") > 1 else "\n", text).strip()


def line_of(node: LexborNode | None) -> str:
    """The node's text on one line, for titles and names."""
    return " ".join(text_of(node).split())
