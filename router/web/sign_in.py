"""Sets up Flask-Security: passwords, resets, the optional second factor, and their throttles."""

import time
from datetime import timedelta

from flask import Flask, abort, g, redirect, request, session
from flask_security import Security, signals
from flask_security.babel import FsDomain
from werkzeug import Response

from router import wording
from router.accounts.people import MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH, email_address
from router.errors import InvalidInput
from router.mail.outbox import mail_is_configured
from router.oversight.audit import audit
from router.secret_key import secret_key
from router.translatable import translatable
from router.web.access import public, signed_in, visitor
from router.web.accounts import Account, Accounts, Codes
from router.web.context import current_db, current_desk
from router.web.invitations import LINK_LIFE, invite
from router.web.language import _
from router.web.throttling import client_address, forgive, throttle

IDLE_LIMIT = timedelta(hours=24)
# A stranger's guesses shut out only the stranger, until they come from many addresses.
GUESSES_FROM_ONE_ADDRESS = "8/15 minutes"
GUESSES_FROM_ANYWHERE = "50/hour"
# A whole office may share one address.
TRIES_BY_ADDRESS = "120/5 minutes"
RESET_MAILS = "3/hour"

_PUBLIC = ("login", "forgot_password", "reset_password", "two_factor_token_validation")
_PRIVATE = ("logout", "verify", "change_password", "two_factor_setup")

# Where the library's wording is a programmer's, or tells a stranger that an account exists.
_BAD_LINK = translatable("This link has been used or has expired. Ask for a new one.")
_MESSAGES = {
    "GENERIC_AUTHN_FAILED": (translatable("The email address or the password is wrong."), "error"),
    "REAUTHENTICATION_REQUIRED": (translatable("Please type your password again."), "warning"),
    "PASSWORD_RESET_REQUEST": (
        translatable("If that address has an account, a link is on its way to it."),
        "info",
    ),
    "PASSWORD_RESET_NO_LOGIN": (translatable("Your password is saved. Sign in with it."), "info"),
    "PASSWORD_RESET_EXPIRED": (_BAD_LINK, "error"),
    "INVALID_RESET_PASSWORD_TOKEN": (_BAD_LINK, "error"),
}


class _OwnWordsFirst(FsDomain):
    def gettext(self, string: str, **variables: object) -> str:
        is_ours = any(string == message for message, _kind in _MESSAGES.values())
        return _(string) if is_ours else str(super().gettext(string, **variables))


def install(app: Flask) -> None:
    settings = app.extensions["desk"].settings
    key = secret_key(settings)
    app.config.update(
        SECRET_KEY=key,
        SESSION_COOKIE_NAME="__Host-desk" if settings.is_https else "desk",
        SESSION_COOKIE_SECURE=settings.is_https,
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=IDLE_LIMIT,
        # No pepper, so that a restored database works without the secret key.
        SECURITY_PASSWORD_SCHEMES=["argon2"],
        SECURITY_PASSWORD_SINGLE_HASH={"argon2"},
        SECURITY_PASSWORD_LENGTH_MIN=MIN_PASSWORD_LENGTH,
        SECURITY_EMAIL_VALIDATOR_ARGS={"check_deliverability": False, "test_environment": True},
        SECURITY_RETURN_GENERIC_RESPONSES=True,
        SECURITY_API_ENABLED_METHODS=["session"],
        SECURITY_STATIC_FOLDER=None,
        SECURITY_POST_LOGOUT_VIEW="/login",
        SECURITY_RECOVERABLE=True,
        SECURITY_RESET_PASSWORD_WITHIN=LINK_LIFE,
        SECURITY_CHANGEABLE=True,
        SECURITY_CHANGE_URL="/account/password",
        SECURITY_POST_CHANGE_VIEW="/account",
        # `invite` writes the mail, with a link that does not come from the Host header.
        SECURITY_SEND_PASSWORD_RESET_EMAIL=False,
        SECURITY_SEND_PASSWORD_RESET_NOTICE_EMAIL=False,
        SECURITY_SEND_PASSWORD_CHANGE_EMAIL=False,
        SECURITY_TWO_FACTOR=True,
        SECURITY_TWO_FACTOR_ENABLED_METHODS=["authenticator"],
        SECURITY_TWO_FACTOR_RESCUE_EMAIL=False,
        SECURITY_TWO_FACTOR_SETUP_URL="/account/second-factor",
        SECURITY_TWO_FACTOR_TOKEN_VALIDATION_URL="/login/code",
        SECURITY_TWO_FACTOR_POST_SETUP_VIEW="/account",
        SECURITY_TWO_FACTOR_AUTHENTICATOR_VALIDITY=45,
        SECURITY_TOTP_SECRETS={"1": key},
        SECURITY_TOTP_ISSUER="fatwa-router",
        SECURITY_FRESHNESS=timedelta(minutes=15),
        SECURITY_FRESHNESS_GRACE_PERIOD=timedelta(minutes=15),
    )
    app.config.update({f"SECURITY_MSG_{name}": message for name, message in _MESSAGES.items()})
    security = Security(app, Accounts(), totp_cls=Codes)
    # Only the cookie signs anyone in, and static files need nobody looked up.
    security.login_manager.request_loader(lambda _request: None)
    security.i18n_domain = _OwnWordsFirst(app)
    security.principal.skip_static = True
    security.want_json(lambda _request: False)
    app.jinja_env.globals["mail_is_configured"] = mail_is_configured(settings)
    for names, declare in ((_PUBLIC, public), (_PRIVATE, signed_in)):
        for name in names:
            declare(app.view_functions[f"security.{name}"])
    app.before_request(_throttle_guesses)
    app.before_request(_keep_alive)
    app.before_request(_skip_spent_code_page)
    signals.user_authenticated.connect(_signed_in, app)
    signals.reset_password_instructions_sent.connect(_reset_requested, app)
    signals.password_reset.connect(_password_set, app)
    signals.password_changed.connect(_password_set, app)


def _throttle_guesses() -> None:
    if request.blueprint != "security" or request.method != "POST":
        return
    if request.is_json:
        # The library would read the fields from the JSON, and the throttle below from the form.
        abort(400)
    for name, typed in request.form.items():
        if "password" in name:
            wording.storable(typed, MAX_PASSWORD_LENGTH)
    throttle(TRIES_BY_ADDRESS, "sign-in", client_address())
    match request.endpoint:
        case "security.login":
            _count_guess(_typed_address())
        case "security.two_factor_token_validation" if not visitor():
            throttle(GUESSES_FROM_ONE_ADDRESS, "code", session.get("tf_user_id", ""))
        case "security.verify" | "security.change_password" if user := visitor():
            _count_guess(user.email)
        case "security.forgot_password":
            throttle(RESET_MAILS, "reset", _typed_address())


def _typed_address() -> str:
    try:
        return email_address(request.form.get("email", ""))
    except InvalidInput:
        return ""


def _count_guess(email: str) -> None:
    throttle(GUESSES_FROM_ONE_ADDRESS, "password", email, client_address())
    throttle(GUESSES_FROM_ANYWHERE, "password", email)


def _keep_alive() -> None:
    """Renew the cookie every ten minutes of use, so that only idleness ends a sign-in."""
    tick = int(time.time() // 600)
    if request.endpoint != "static" and "_user_id" in session and session.get("seen") != tick:
        session["seen"] = tick


def _skip_spent_code_page() -> Response | None:
    """The library signs out whoever goes back to the page that took their code."""
    is_code_page = request.endpoint == "security.two_factor_token_validation"
    is_setting_up = is_code_page and session.get("tf_state") == "validating_profile"
    return redirect("/") if is_code_page and visitor() and not is_setting_up else None


def _signed_in(_app: Flask, user: Account, **_details: object) -> None:
    session.permanent = True
    forgive(GUESSES_FROM_ONE_ADDRESS, "password", user.email, client_address())
    forgive(GUESSES_FROM_ANYWHERE, "password", user.email)
    forgive(GUESSES_FROM_ONE_ADDRESS, "code", user.fs_uniquifier)
    # A language chosen on the sign-in page is meant for the pages behind it too.
    if locale := session.pop("locale", None):
        user.user.locale = locale
    g.pop("locale", None)


def _reset_requested(_app: Flask, user: Account, **_details: object) -> None:
    if mail_is_configured(current_desk().settings):
        invite(user.user, None)
        current_db().commit()


def _password_set(_app: Flask, user: Account, **_details: object) -> None:
    audit(current_db(), user.user, "user.password_set", user=user.id)
