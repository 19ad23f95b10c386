"""The desk's people in the shape that Flask-Security expects, which workers never import."""

from typing import Any

from flask_security import Totp, UserDatastore, UserMixin

from router.accounts.models import User
from router.accounts.people import find_user
from router.accounts.sign_ins import last_spent_step, spend_code, user_with_uniquifier
from router.errors import InvalidInput
from router.web.context import current_db


class Account(UserMixin):
    """Reads and writes the attributes of its `user`."""

    user: User

    def __init__(self, user: User) -> None:
        # Roles are checked by `access`, and no code is ever sent by phone.
        vars(self).update(user=user, roles=[], tf_phone_number=None)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.user, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self.user, name, value)


class Codes(Totp):
    """Takes each code once, in whichever digits the phone's keyboard types."""

    def verify_totp(self, token: str, totp_secret: str, user: UserMixin, window: int = 0) -> bool:
        digits = "".join(str(int(character)) for character in token if character.isdecimal())
        return super().verify_totp(digits, totp_secret, user, window)

    def get_last_counter(self, user: UserMixin) -> int | None:
        return last_spent_step(current_db(), user.id)

    def set_last_counter(self, user: UserMixin, tmatch: Any) -> None:
        spend_code(current_db(), user.id, tmatch.counter)


class Accounts(UserDatastore):
    def __init__(self) -> None:
        super().__init__(User, None)  # type: ignore[arg-type]

    def find_user(self, case_insensitive: bool = False, **by: Any) -> Account | None:
        try:
            if "email" in by:
                user = find_user(current_db(), by["email"])
            else:
                user = user_with_uniquifier(current_db(), by["fs_uniquifier"])
        except InvalidInput:
            return None
        return Account(user) if user else None

    def put(self, model: Account) -> Account:
        return model

    def commit(self) -> None:
        current_db().commit()
