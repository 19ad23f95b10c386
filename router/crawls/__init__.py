"""Runs the crawler for the desk: which sites, when, and what each crawl found."""
