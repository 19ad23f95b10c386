"""A Scrapy project that collects fatwas. Its site readers and messages do not import Scrapy."""
