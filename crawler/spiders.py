"""One spider a site, for `scrapy crawl`. What differs between sites is in `crawler.sites`."""

from crawler.walk import SiteSpider


class _StandaloneSpider(SiteSpider):
    def closed(self, reason: str) -> None:
        """Here nobody reads the report, and Scrapy would end in silence."""
        if failure := self.report().failure:
            self.logger.error(failure)


class IslamwebSpider(_StandaloneSpider):
    name = "islamweb"


class IslamqaSpider(_StandaloneSpider):
    name = "islamqa"


class IslamqaEnglishSpider(_StandaloneSpider):
    name = "islamqa-en"


class BinbazSpider(_StandaloneSpider):
    name = "binbaz"


class BinothaimeenSpider(_StandaloneSpider):
    name = "binothaimeen"


class DarAliftaSpider(_StandaloneSpider):
    name = "dar-alifta"


class AliftaaSpider(_StandaloneSpider):
    name = "aliftaa"


class IslamonlineSpider(_StandaloneSpider):
    name = "islamonline"


class IslamwaySpider(_StandaloneSpider):
    name = "islamway"


class FatawapediaSpider(_StandaloneSpider):
    name = "fatawapedia"
