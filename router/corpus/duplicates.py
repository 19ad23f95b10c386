"""Keep near-duplicate fatwas in one group, so that they never straddle a training split."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router.corpus.models import Sketch

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_BATCH = 5000


def group_near_duplicates(db: Session) -> None:
    """Compare the fatwas stored since the last call with all the others. Commits as it goes.

    A group takes the key of its oldest member, so what is held out stays so as the corpus grows.
    A run that is cut short is finished by the next.
    """
    if db.scalar(sa.select(Sketch.number).where(sa.text("NOT compared")).limit(1)) is None:
        return
    import numpy as np

    from router.corpus import minhash

    packed = bytearray()
    parts = []
    found = sa.select(Sketch.number, Sketch.group_key, Sketch.compared, Sketch.minhash)
    stream = db.execute(found.order_by(Sketch.number).execution_options(yield_per=_BATCH))
    for rows in stream.partitions():
        parts.append(np.array([row[:3] for row in rows], np.int64))
        packed += b"".join(row[3] for row in rows)
    if not parts:
        return
    numbers, keys, compared = np.concatenate(parts).T
    is_new = compared == 0
    first = minhash.first_of_group(np.frombuffer(packed, "<u2").reshape(len(keys), -1), is_new)
    by_key = np.argsort(keys)
    same = np.flatnonzero(keys[by_key][1:] == keys[by_key][:-1])
    new_keys = keys[minhash.join(first, by_key[same], by_key[same + 1])]

    # A question that was edited meanwhile has another key, and waits for the next run.
    table = Sketch.metadata.tables[Sketch.__tablename__]
    move = (
        sa.update(table)
        .where(table.c.number == sa.bindparam("row"), table.c.group_key == sa.bindparam("old"))
        .values(group_key=sa.bindparam("new"))
    )
    for moves in _batches(np.c_[numbers, keys, new_keys][keys != new_keys]):
        db.execute(move, [{"row": row, "old": old, "new": new} for row, old, new in moves])
        db.commit()
    # Only now, so that a run that is cut short leaves them for the next to compare.
    for done in _batches(np.c_[numbers, new_keys][is_new]):
        rows_done, keys_done = zip(*done, strict=True)
        unedited = table.c.number.in_(rows_done) & table.c.group_key.in_(keys_done)
        db.execute(sa.update(table).where(unedited).values(compared=True))
        db.commit()


def _batches(rows: "NDArray[np.int64]") -> Iterator[list[list[int]]]:
    return (rows[start : start + _BATCH].tolist() for start in range(0, len(rows), _BATCH))


def group_name(key: int) -> str:
    return f"g{key % 2**64:016x}"
