"""Writes and signs a delivery as Standard Webhooks asks, at the moment of sending."""

from collections.abc import Sequence
from datetime import datetime

import standardwebhooks
from pydantic import BaseModel
from sqlalchemy.orm import Session

from router import clock
from router.api.representation import QuestionOut, describe
from router.webhooks.models import Delivery, Webhook


class Payload(BaseModel):
    type: str
    timestamp: datetime
    data: QuestionOut | None


def write_bodies(db: Session, deliveries: Sequence[Delivery]) -> list[bytes]:
    """Each question as it stands now, so that no retry or replay can bring back erased words."""
    questions = list({each.event.question for each in deliveries if each.event})
    described = dict(zip(questions, describe(db, questions), strict=True))
    payloads = (
        Payload(
            type=each.type,
            timestamp=each.event.at if each.event else each.queued_at,
            data=described[each.event.question] if each.event else None,
        )
        for each in deliveries
    )
    return [payload.model_dump_json().encode() for payload in payloads]


def signed_headers(webhook: Webhook, message_id: str, body: bytes) -> dict[str, str]:
    now, secrets = clock.now(), [webhook.secret]
    if webhook.old_secret and webhook.old_secret_until and now < webhook.old_secret_until:
        secrets.append(webhook.old_secret)
    return {
        "content-type": "application/json; charset=utf-8",
        "user-agent": "fatwa-router",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(
            standardwebhooks.Webhook(secret).sign(message_id, now, body.decode())
            for secret in secrets
        ),
    }
