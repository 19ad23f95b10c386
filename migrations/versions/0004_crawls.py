"""Crawls, operators' own sites, schedules and visited pages."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    counts = ("pages", "empty", "unreachable", "added", "updated")
    op.create_table(
        "crawls",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("state", sa.String(32), nullable=False),
        sa.Column("full", sa.Boolean, nullable=False),
        sa.Column("page_limit", sa.Integer),
        sa.Column("delay", sa.Double),
        sa.Column("address", sa.Text),
        sa.Column("requested_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True)),
        sa.Column("ended_at", sa.DateTime(timezone=True)),
        *(sa.Column(name, sa.Integer, nullable=False) for name in counts),
        sa.Column("caught_up", sa.Boolean, nullable=False),
        sa.Column("failure", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_crawls"),
    )
    op.create_index("ix_crawls_site", "crawls", ["site"])
    is_open = sa.text("state IN ('queued', 'running')")
    op.create_index(
        "ix_crawls_open",
        "crawls",
        ["site"],
        unique=True,
        sqlite_where=is_open,
        postgresql_where=is_open,
    )
    op.create_table(
        "crawl_sites",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("definition", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_crawl_sites"),
    )
    op.create_table(
        "crawl_schedules",
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("every_days", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("site", name="pk_crawl_schedules"),
    )
    op.create_table(
        "crawl_pages",
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("page_id", sa.Text, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("stamp", sa.Text, nullable=False),
        sa.Column("outcome", sa.Text),
        sa.Column("misses", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("site", "page_id", name="pk_crawl_pages"),
    )
