"""Copies every row of one database into an empty one, from either kind to either kind."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router.database import Base, is_postgres, lock
from router.errors import Conflict
from router.search import INDEXES

BATCH = 1000
# Migrations and idle jobs write these, so a desk with nothing else is still empty.
_WRITTEN_UNASKED = {"topics", "heartbeats", "options", "day_figures", "training_runs"}


def copy_database(source: Session, target: Session) -> None:
    """Both must be of this release. The source should be a snapshot; the caller commits."""
    lock(target, "schema")
    tables = Base.metadata.sorted_tables
    for table in tables:
        if table.name not in _WRITTEN_UNASKED and target.scalar(sa.exists(table.select()).select()):
            raise Conflict(
                "The database to be filled is not empty (it has {table}). Nothing was changed.",
                table=table.name,
            )
    for table in tables:
        if table.name in _WRITTEN_UNASKED:
            target.execute(table.delete())
        _copy_table(table, source, target)
    for index in INDEXES.values():
        terms = source.execute(index.stored_terms(source), execution_options={"yield_per": BATCH})
        for rows in terms.partitions():
            index.put_terms(target, ((row_id, words.split()) for row_id, words in rows))
    if is_postgres(target):
        target.execute(sa.text("ANALYZE"))


def _copy_table(table: sa.Table, source: Session, target: Session) -> None:
    # A row may point at a later one of its own table, so such links are filled in afterwards.
    links = [key.parent for key in table.foreign_keys if key.column.table is table]
    columns = [column for column in table.columns if not any(column is link for link in links)]
    # JSON goes as text: it is faster, and SQL's NULL stays apart from JSON's null.
    read = [
        sa.cast(c, sa.Text).label(c.name) if isinstance(c.type, sa.JSON) else c for c in columns
    ]
    written = sa.table(table.name, *(sa.column(each.name, each.type) for each in read))
    rows = source.execute(sa.select(*read), execution_options={"yield_per": BATCH})
    for batch in rows.mappings().partitions():
        target.execute(written.insert(), list(map(dict, batch)))

    for link in links:
        pairs = sa.select(table.c.id.label("row"), link.label("to")).where(link.is_not(None))
        if linked := list(map(dict, source.execute(pairs).mappings())):
            update = table.update().where(table.c.id == sa.bindparam("row"))
            target.execute(update.values({link: sa.bindparam("to")}), linked)

    if is_postgres(target) and (counter := table.autoincrement_column) is not None:
        sequence = sa.func.pg_get_serial_sequence(table.name, counter.name)
        target.execute(sa.select(sa.func.setval(sequence, sa.func.max(counter))))
