"""Word indexes that ignore diacritics, hamza forms and attached particles.

Postgres's own Arabic stemmer misses plain matches, so the words are prepared here and both
databases only store them: FTS5 on SQLite, a GIN index on Postgres.
"""

from collections.abc import Collection, Iterable
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSQUERY
from sqlalchemy.orm import Session

from classifier.text import search_terms
from router.database import is_postgres

MAX_WORD_LENGTH = 60
MAX_QUERY_WORDS = 32

# Every index by name, as `Base.metadata` has every table.
INDEXES: dict[str, "SearchIndex"] = {}


def _words(terms: Iterable[str]) -> list[str]:
    return [
        word for word in dict.fromkeys(terms) if len(word) <= MAX_WORD_LENGTH and word.isalnum()
    ]


class SearchIndex:
    """The words of one table's rows, by integer id. Its name must end in `_words`."""

    def __init__(self, name: str) -> None:
        INDEXES[name] = self
        self.name = name
        self._table = sa.table(name, sa.column("rowid", sa.Integer), sa.column("words"))

    def create(self, connection: sa.Connection) -> None:
        run = connection.exec_driver_sql
        if is_postgres(connection):
            run(f"CREATE TABLE {self.name} (rowid integer PRIMARY KEY, words tsvector NOT NULL)")
            run(f"CREATE INDEX ix_{self.name} ON {self.name} USING gin (words)")
            # By default the planner knows the thousand commonest words, and takes any other for
            # common enough to be found by reading the rows in order.
            run(f"ALTER TABLE {self.name} ALTER words SET STATISTICS 1000")
        else:
            run(f"CREATE VIRTUAL TABLE {self.name} USING fts5(words, tokenize = 'ascii')")

    def put(self, db: Session, texts: Iterable[tuple[int, str]]) -> None:
        """Index each (id, text), replacing what the id had."""
        self.put_terms(db, ((row_id, search_terms(text)) for row_id, text in texts))

    def put_terms(self, db: Session, rows: Iterable[tuple[int, Iterable[str]]]) -> None:
        """As `put`, for a caller that worked out the search terms before taking a lock."""
        words = {row_id: " ".join(_words(terms)) for row_id, terms in rows}
        if not words:
            return
        if is_postgres(db):
            statement = (
                f"INSERT INTO {self.name} SELECT id, array_to_tsvector(string_to_array(words, ' '))"
                " FROM unnest(:ids, :words) AS given (id, words)"
                " ON CONFLICT (rowid) DO UPDATE SET words = excluded.words"
            )
            db.execute(sa.text(statement), {"ids": list(words), "words": list(words.values())})
        else:
            statement = f"INSERT OR REPLACE INTO {self.name} (rowid, words) VALUES (?, ?)"
            db.connection().exec_driver_sql(statement, list(words.items()))

    def stored_terms(self, db: Session) -> sa.Select[int, str]:
        """Every id with its terms, divided by spaces: what `put_terms` takes to copy the index."""
        terms: sa.ColumnElement[str] = self._table.c.words
        if is_postgres(db):
            terms = sa.func.array_to_string(sa.func.tsvector_to_array(terms), " ")
        return sa.select(self._table.c.rowid, terms)

    def remove(self, db: Session, ids: Collection[int]) -> None:
        db.execute(sa.delete(self._table).where(self._table.c.rowid.in_(ids)))

    def purge(self, db: Session) -> None:
        """Drop removed rows' words from the file, where FTS5 keeps them until it merges."""
        if not is_postgres(db):
            db.execute(sa.text(f"INSERT INTO {self.name} ({self.name}) VALUES ('optimize')"))

    def matching(
        self, db: Session, query: str, *, every_word: bool = True, tags: Collection[str] = ()
    ) -> sa.Select[Any]:
        """The ids of the rows that hold the query's words, to use in `id.in_(...)`.

        With `tags`, a row must also hold one of them: made-up terms that were put with its text.
        """
        return self._search(db, query, every_word, tags)[0]

    def scored(
        self, db: Session, query: str, *, every_word: bool = True, tags: Collection[str] = ()
    ) -> sa.Select[Any]:
        """As `matching`, with the columns `id` and `score`; higher is better."""
        found, score = self._search(db, query, every_word, tags)
        return found.add_columns(score.label("score"))

    def _search(
        self, db: Session, query: str, every_word: bool, tags: Collection[str]
    ) -> tuple[sa.Select[Any], sa.ColumnElement[Any]]:
        words = _words(search_terms(query))[:MAX_QUERY_WORDS]
        ids, stored = sa.select(self._table.c.rowid.label("id")), self._table.c.words
        if not words:
            return ids.where(sa.false()), sa.literal(0.0)
        if is_postgres(db):
            joined = (" & " if every_word else " | ").join(f"'{word}'" for word in words)
            score = sa.func.ts_rank(stored, sa.cast(joined, TSQUERY), 1)
            if tags:
                joined = f"({joined}) & ({' | '.join(_words(tags))})"
            return ids.where(stored.op("@@")(sa.cast(joined, TSQUERY))), score
        joined = (" AND " if every_word else " OR ").join(f'"{word}"' for word in words)
        if tags:
            joined = f"({joined}) AND ({' OR '.join(_words(tags))})"
        return ids.where(stored.op("MATCH")(joined)), -sa.func.bm25(sa.literal_column(self.name))
