"""One spider a site, for `scrapy crawl`. What differs between sites is in `crawler.sites`."""

from crawler.walk import SiteSpider


class IslamwebSpider(SiteSpider):
    name = "islamweb"


class IslamqaSpider(SiteSpider):
    name = "islamqa"


class IslamqaEnglishSpider(SiteSpider):
    name = "islamqa-en"


class BinbazSpider(SiteSpider):
    name = "binbaz"


class BinothaimeenSpider(SiteSpider):
    name = "binothaimeen"


class DarAliftaSpider(SiteSpider):
    name = "dar-alifta"


class AliftaaSpider(SiteSpider):
    name = "aliftaa"


class IslamonlineSpider(SiteSpider):
    name = "islamonline"


class IslamwaySpider(SiteSpider):
    name = "islamway"


class FatawapediaSpider(SiteSpider):
    name = "fatawapedia"
