"""A fatwa site on loopback whose pages, and faults, a test decides."""

import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


def redirect(to):
    return Reply(status=302, headers={"Location": quote(to, safe=":/")})


def fatwa_page(number, answer="يجوز ذلك."):
    return (
        f"<h1>مسألة {number}</h1><ul class='path'><a href='/zakat'>الزكاة</a></ul>"
        f"<div class='q'>ما حكم المسألة رقم {number}؟</div><div class='a'>{answer}</div>"
    )


def sitemap(urls, kind="url"):
    """`urls` maps each address to its lastmod."""
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(
        f"<{kind}><loc>{url}</loc><lastmod>{stamp}</lastmod></{kind}>"
        for url, stamp in urls.items()
    )
    xml = f"<?xml version='1.0'?><{root}>{entries}</{root}>"
    return Reply(xml, headers={"Content-Type": "application/xml"})


class LoopbackSite:
    """`pages` maps a path to markup, a `Reply`, a function, or a list to give in turn."""

    def __init__(self):
        self.pages = {}
        self.hits = Counter()
        self.log = []
        self.agents = set()
        site = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                site.agents.add(self.headers["User-Agent"])
                reply = site._reply(unquote(self.path))
                body = reply.body.encode() if isinstance(reply.body, str) else reply.body
                self.send_response(reply.status)
                usual = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)}
                for name, value in (usual | reply.headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        # Killed crawlers reset their connections.
        self._server.handle_error = lambda *_: None
        self.address = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def _reply(self, path):
        self.hits[path] += 1
        self.log.append((time.monotonic(), path))
        reply = self.pages.get(path, Reply(status=404))
        if isinstance(reply, list):
            reply = reply[min(self.hits[path], len(reply)) - 1]
        if callable(reply):
            reply = reply()
        return Reply(reply) if isinstance(reply, str) else reply

    def publish(self, numbers):
        """Serve these fatwas, and a sitemap of them."""
        self.pages |= {f"/fatwa/{number}": fatwa_page(number) for number in numbers}
        self.pages["/sitemap.xml"] = sitemap({f"/fatwa/{number}": "1" for number in numbers})

    def take_hits(self, prefix="/fatwa/"):
        """The paths asked for since the last call."""
        paths = sorted(path for _, path in self.log if path.startswith(prefix))
        self.log.clear()
        return paths

    def close(self):
        self._server.shutdown()
        self._server.server_close()
