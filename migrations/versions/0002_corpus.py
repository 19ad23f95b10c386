"""The corpus: fatwas, how they are filed, their near-duplicate groups and their word index."""

import sqlalchemy as sa
from alembic import op

from router.search import SearchIndex

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "filings",
        sa.Column("key", sa.BigInteger, autoincrement=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("categories", sa.JSON, nullable=False),
        sa.Column("topics", sa.JSON, nullable=False),
        sa.Column("topics_given", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_filings"),
    )
    op.create_table(
        "fatwas",
        sa.Column("number", sa.Integer),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("filing_key", sa.BigInteger, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("site_id", sa.Text),
        sa.Column("language", sa.Text, nullable=False),
        sa.Column("mufti", sa.Text),
        sa.Column("madhhab", sa.Text),
        sa.Column("date", sa.Text),
        sa.Column("stored_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("url", sa.Text),
        sa.Column("title", sa.Text),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("answer", sa.Text),
        sa.PrimaryKeyConstraint("number", name="pk_fatwas"),
        sa.UniqueConstraint("id", name="uq_fatwas_id"),
        sa.ForeignKeyConstraint(["filing_key"], ["filings.key"], name="fk_fatwas_filing_key"),
    )
    op.create_index("ix_fatwas_filing_key", "fatwas", ["filing_key"])
    op.create_table(
        "fatwa_sketches",
        sa.Column("number", sa.Integer, autoincrement=False),
        sa.Column("group_key", sa.BigInteger, nullable=False),
        sa.Column("compared", sa.Boolean, nullable=False),
        sa.Column("minhash", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_fatwa_sketches"),
        sa.ForeignKeyConstraint(
            ["number"], ["fatwas.number"], name="fk_fatwa_sketches_number", ondelete="CASCADE"
        ),
    )
    new = sa.text("NOT compared")
    op.create_index(
        "ix_fatwa_sketches_new",
        "fatwa_sketches",
        ["number"],
        sqlite_where=new,
        postgresql_where=new,
    )
    op.create_table(
        "path_mappings",
        sa.Column("key", sa.BigInteger, autoincrement=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("path", sa.JSON, nullable=False),
        sa.Column("topics", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_path_mappings"),
    )
    op.create_table(
        "removed_fatwas",
        sa.Column("id", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_removed_fatwas"),
    )
    SearchIndex("fatwa_words").create(op.get_bind())
