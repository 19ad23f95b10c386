"""Times reading the saved real pages, against Scrapy's selectors merely building their trees."""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path

from parsel import Selector

from crawler.page import Page
from crawler.sites import BUILT_IN

ROUNDS = 20


def cpu_seconds(work: Callable[[], object]) -> float:
    """The best of several rounds."""
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pages/manifest.json")
    folder = parser.parse_args().data / "pages"
    pages = [
        (
            BUILT_IN[entry["file"].partition(".")[0]],
            entry["url"],
            (folder / entry["file"]).read_text(encoding="utf-8"),
        )
        for entry in json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
        if entry["kind"] == "detail"
    ]
    whole = cpu_seconds(lambda: [site.fatwas(Page(url, html)) for site, url, html in pages])
    trees = cpu_seconds(lambda: [Selector(html) for _, _, html in pages])
    print(f"{len(pages)} pages, milliseconds of CPU a page")
    print(f"markup to finished items   {1000 * whole / len(pages):.2f}")
    print(f"parsel, building the tree  {1000 * trees / len(pages):.2f} ({trees / whole:.2f} times)")


if __name__ == "__main__":
    main()
