"""A site operator's pages. An admin opens them for any site."""
