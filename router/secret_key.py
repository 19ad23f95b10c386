"""The installation's secret, which signs sign-ins and links."""

import os
import secrets
import tempfile
from contextlib import suppress

from router.errors import InvalidInput
from router.settings import MIN_SECRET_KEY_LENGTH, Settings


def secret_key(settings: Settings) -> str:
    """FATWA_SECRET_KEY, or else a key made once and kept in the data folder."""
    if settings.secret_key:
        return settings.secret_key.get_secret_value()
    path = settings.home / "secret_key"
    if not path.exists():
        # Born with mode 0600 and linked whole, so processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=settings.home) as fresh:
            fresh.write(secrets.token_urlsafe(48))
            fresh.flush()
            os.fsync(fresh.fileno())
            with suppress(FileExistsError):
                os.link(fresh.name, path)
    key = path.read_text().strip()
    if len(key) < MIN_SECRET_KEY_LENGTH:
        raise InvalidInput("The secret key in {path} is too short to be safe.", path=path)
    return key
