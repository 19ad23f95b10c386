"""A fetched or saved page, parsed the way a browser parses it."""

from contextlib import suppress
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.items import LayoutError
from crawler.text import line_of, text_of


def route_of(url: str) -> str:
    """An address's readable path and query: the part that site patterns are matched against."""
    parts = urlsplit(url)
    return unquote((parts.path or "/") + (f"?{parts.query}" if parts.query else ""))


class Page:
    """Methods that take several selectors try them in turn, so today's layout goes first.

    Scrapy's own selectors are not used: libxml2 closes a heading at the first `p` inside it,
    which loses questions on binbaz.org.sa.
    """

    def __init__(self, url: str, html: str) -> None:
        self.url = url
        self._tree = LexborHTMLParser(html)

    def all(self, selector: str) -> list[LexborNode]:
        # A node comes back once for each alternative of the selector that it matches.
        return list({node.mem_id: node for node in self._tree.css(selector)}.values())

    def first(self, *selectors: str) -> LexborNode | None:
        found = (self._tree.css_first(selector) for selector in selectors)
        return next((node for node in found if node is not None), None)

    def require(self, field: str, *selectors: str) -> LexborNode:
        node = self.first(*selectors)
        if node is None:
            raise LayoutError(field)
        return node

    def text(self, *selectors: str) -> str:
        return text_of(self.first(*selectors))

    def line(self, *selectors: str) -> str:
        """The first one-line value that is not empty; a `meta` element gives its content."""
        for selector in selectors:
            node = self.first(selector)
            if node is not None and (value := node.attrs.sget("content").strip() or line_of(node)):
                return value
        return ""

    def lines(self, selector: str) -> list[str]:
        return [line for node in self.all(selector) if (line := line_of(node))]

    def links(self, selector: str) -> list[str]:
        """The web addresses that the matching elements point to, absolute and each once."""
        base = self.first("base[href]")
        base_url = self.url if base is None else urljoin(self.url, base.attrs.sget("href"))
        urls = []
        for node in self.all(selector):
            # One malformed link is no reason to give up the rest.
            with suppress(ValueError):
                if href := node.attrs.sget("href").strip():
                    urls.append(urldefrag(urljoin(base_url, href)).url)
        return [url for url in dict.fromkeys(urls) if url.startswith(("http://", "https://"))]

    def drop(self, selector: str) -> None:
        for node in reversed(self.all(selector)):
            node.decompose()
