"""Scrapy's settings. Most of its defaults are neither polite nor closed, so each is stated."""

from importlib.metadata import version

BOT_NAME = "fatwa-router"
SPIDER_MODULES = ["crawler.spiders"]
USER_AGENT = f"fatwa-router/{version('fatwa-router')} (collects published fatwas; obeys robots.txt)"
DEFAULT_REQUEST_HEADERS = {
    # islamweb answers 406 unless */* is accepted.
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "ar,en;q=0.5",
}

ROBOTSTXT_OBEY = True
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_TARGET_CONCURRENCY = 2.0
CONCURRENT_REQUESTS = 4
CONCURRENT_REQUESTS_PER_DOMAIN = 2
# The delay is a promise; jitter would break it half the time.
DOWNLOAD_DELAY_JITTER = 0
RETRY_TIMES = 5
# Retry at once, after a pause, so that a site that is down is noticed within a few pages.
RETRY_PRIORITY_ADJUST = 1
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"

DOWNLOAD_MAXSIZE = 5 * 1024 * 1024
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_TIMEOUT = 60
DOWNLOAD_VERIFY_CERTIFICATES = True
REDIRECT_MAX_TIMES = 5
METAREFRESH_ENABLED = False
# Arabic slugs are six characters a letter once encoded.
URLLENGTH_LIMIT = 4096
DOWNLOAD_HANDLERS = dict.fromkeys(("data", "file", "ftp", "s3"))
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

DOWNLOADER_MIDDLEWARES = {
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "crawler.politeness.StayOnSite": 50,
    "crawler.politeness.Patience": 110,
}
# Spiders tell pages apart by id. Scrapy's filter would drop a redirect to an address that it has
# seen, and no callback would hear of it.
DUPEFILTER_CLASS = "scrapy.dupefilters.BaseDupeFilter"
SCHEDULER_MEMORY_QUEUE = "scrapy.squeues.FifoMemoryQueue"

FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "WARNING"
