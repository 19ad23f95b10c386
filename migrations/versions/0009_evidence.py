"""Evidence: the log of changes to the corpus, sites' sources, prepared questions and searches."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "corpus_changes",
        sa.Column("place", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("numbers", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("place", name=op.f("pk_corpus_changes")),
        sa.UniqueConstraint("token", name=op.f("uq_corpus_changes_token")),
    )
    op.create_table(
        "searches",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("asked", sa.Text(), nullable=True),
        sa.Column("asked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("found", sa.JSON(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_searches")),
    )
    op.create_table(
        "source_choices",
        sa.Column("site_id", sa.Integer(), nullable=False),
        sa.Column("sources", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["site_id"], ["sites.id"], name=op.f("fk_source_choices_site_id")),
        sa.PrimaryKeyConstraint("site_id", name=op.f("pk_source_choices")),
    )
    op.create_table(
        "preparations",
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("due", sa.String(32), nullable=True),
        sa.Column("is_awaited", sa.Boolean(), nullable=False),
        sa.Column("wanted_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("basis", sa.BigInteger(), nullable=False),
        sa.Column("is_finished", sa.Boolean(), nullable=False),
        sa.Column("found", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name=op.f("fk_preparations_question_id")
        ),
        sa.PrimaryKeyConstraint("question_id", name=op.f("pk_preparations")),
    )
    op.create_index(
        "ix_preparations_due",
        "preparations",
        ["due"],
        sqlite_where=sa.text("due IS NOT NULL"),
        postgresql_where=sa.text("due IS NOT NULL"),
    )
    known = sa.text("site_id IS NOT NULL")
    op.create_index(
        "ix_fatwas_site_id", "fatwas", ["site_id"], sqlite_where=known, postgresql_where=known
    )
