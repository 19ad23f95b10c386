"""Keep near-duplicate fatwas in one group, so that they never straddle a training split."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router.corpus.models import Sketch

_BATCH = 10_000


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

    table = Sketch.metadata.tables[Sketch.__tablename__]
    # A question that was edited meanwhile has another key, and waits for the next run.
    update = (
        sa.update(table)
        .where(table.c.number == sa.bindparam("row"), table.c.group_key == sa.bindparam("old"))
        .values(group_key=sa.bindparam("new"), compared=True)
    )
    # Old rows first: until the new ones are marked, the next run would find the same links.
    changed = np.r_[np.flatnonzero(~is_new & (keys != new_keys)), np.flatnonzero(is_new)]
    for start in range(0, len(changed), _BATCH):
        at = changed[start : start + _BATCH]
        values = np.c_[numbers[at], keys[at], new_keys[at]].tolist()
        db.execute(update, [{"row": row, "old": old, "new": new} for row, old, new in values])
        db.commit()


def group_name(key: int) -> str:
    return f"g{key % 2**64:016x}"
