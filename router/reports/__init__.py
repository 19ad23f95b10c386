"""The figures behind the admins' pages, kept so that no page reads every question."""
