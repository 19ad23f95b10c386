"""A running desk's settings, database and way of waking jobs, handed to every entry point."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa
from sqlalchemy.orm import Session, sessionmaker

import router.tables  # noqa: F401  (foreign keys resolve only once every table is known)
from router.cores import unshared_environment
from router.database import create_engine
from router.jobs.waking import BrokerWaker, FolderWaker, send_after_commit
from router.schema import ensure_current
from router.settings import Settings


class Desk:
    def __init__(self, settings: Settings) -> None:
        # The folder holds private questions and secrets.
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings = settings
        self.engine: sa.Engine = create_engine(settings)
        self.waker = BrokerWaker(settings) if settings.broker_url else FolderWaker(settings.home)
        self.sessions = sessionmaker(self.engine, expire_on_commit=False)
        send_after_commit(self.sessions, self.waker)

    @classmethod
    def open(cls, settings: Settings) -> "Desk":
        """The desk, with its database known to be of this release."""
        desk = cls(settings)
        ensure_current(desk.engine)
        return desk

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """A session that commits when the block ends well and rolls back otherwise."""
        with self.sessions() as db:
            yield db
            db.commit()

    def child_command(self, *arguments: str) -> list[str]:
        """The command line that runs `fatwa-router ARGUMENTS` in this same installation."""
        # -P: a folder named `router` in the working directory must not be imported.
        return [sys.executable, "-P", "-m", "router", *arguments]

    def child_environment(self) -> dict[str, str]:
        """This process's variables, with this desk's settings in place of any it inherited."""
        inherited = unshared_environment()
        others = {k: v for k, v in inherited.items() if not k.upper().startswith("FATWA_")}
        return others | self.settings.environment()

    def close(self) -> None:
        self.waker.flush()
        self.engine.dispose()
