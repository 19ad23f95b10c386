"""Marks a message that is kept in English and translated where it is shown."""


def translatable(template: str) -> str:
    return template
