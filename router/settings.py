"""Settings of the installation, read from FATWA_* environment variables."""

from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from router.mail.server import MailServer, sender_address

MIN_SECRET_KEY_LENGTH = 32


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="FATWA_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    home: Path = Field(default_factory=lambda: user_data_path("fatwa-router"))
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    encoder: str = "aubmindlab/bert-base-arabertv02"
    reranker: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    # A folder or an fsspec URL, which may hold credentials.
    model_store: SecretStr | None = None
    base_url: str = "http://127.0.0.1:8000"
    secret_key: SecretStr | None = Field(None, min_length=MIN_SECRET_KEY_LENGTH)
    # How many reverse proxies stand before `serve`, each adding to X-Forwarded-For.
    trusted_proxies: int = Field(0, ge=0, le=10)
    metrics_token: SecretStr | None = None
    log_format: Literal["text", "json"] = "text"
    smtp_url: SecretStr | None = None
    mail_from: str | None = Field(None, validate_default=True)

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("base_url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        if not url.startswith(("http://", "https://")):
            raise ValueError("must start with http:// or https://")
        return url.rstrip("/")

    @field_validator("smtp_url")
    @classmethod
    def _mail_server(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            MailServer.from_url(url.get_secret_value())
        return url

    @field_validator("mail_from")
    @classmethod
    def _sender(cls, sender: str | None, info: ValidationInfo) -> str | None:
        if info.data.get("smtp_url"):
            sender_address(sender or "")
        return sender

    @property
    def is_https(self) -> bool:
        return self.base_url.startswith("https://")

    def environment(self) -> dict[str, str]:
        """The variables that give a child process these same settings."""
        return {
            f"FATWA_{name.upper()}": (
                value.get_secret_value() if isinstance(value, SecretStr) else str(value)
            )
            for name, value in self
            if value is not None
        }
