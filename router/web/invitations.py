"""Links that let a person choose their password: an invitation, or a reset."""

from datetime import timedelta

from flask import url_for
from flask_security.recoverable import generate_reset_password_token

from router.accounts.models import User
from router.mail.outbox import mail_is_configured, send_account_mail
from router.oversight.audit import audit
from router.translatable import translatable
from router.translation import translate
from router.web.context import current_db, current_desk

# The two letters below name this time.
LINK_LIFE = timedelta(days=2)

_INVITATION = (
    translatable("You are invited to the fatwa desk"),
    translatable(
        "Peace be upon you, {name}.\n\nAn account has been made for you at the fatwa desk. "
        "Choose your password at this link, which works once, within two days:\n\n{link}\n"
    ),
)
_RESET = (
    translatable("Choose a new password"),
    translatable(
        "Peace be upon you, {name}.\n\nChoose a new password at this link, which works once, "
        "within two days:\n\n{link}\n\nIf you did not ask for this, you need do nothing.\n"
    ),
)


def invite(user: User, actor: User | None) -> str | None:
    """Invite a person, or let one who has a password replace it. The caller commits.

    Returns None if the link goes by mail, and otherwise the link, for the admin to pass on.
    """
    db, settings = current_db(), current_desk().settings
    db.flush()
    token = generate_reset_password_token(user)
    # From the settings, because anyone can send any Host header.
    link = settings.base_url + url_for("security.reset_password", token=token)
    audit(db, actor, "user.invited", user=user.id)
    if not mail_is_configured(settings):
        return link
    subject, body = _RESET if user.password else _INVITATION
    body = translate(user.locale, body, name=user.name, link=link)
    send_account_mail(db, user, translate(user.locale, subject), body)
    return None
