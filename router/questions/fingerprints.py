"""Recognises a submission that was made before, without keeping anything that reveals it."""

import base64
import hmac
import json


def fingerprint(secret: str, *parts: object) -> str:
    """256 bits that nobody without the secret can make, or test a guessed text against."""
    code = hmac.digest(secret.encode(), json.dumps(parts).encode(), "sha256")
    return base64.urlsafe_b64encode(code).decode().rstrip("=")
