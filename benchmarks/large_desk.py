"""Fills an empty Postgres desk with a year of work, in SQL, for the benchmark of pages.

The texts and their words are real ones, repeated. The newest fiftieth of the questions is still
open, so a desk of a million has a backlog of twenty thousand.
"""

import gzip
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.orm import Session

from classifier.taxonomy import default_taxonomy
from router.accounts.models import Role
from router.accounts.people import add_user
from router.assignment.roster import Profile, enrol, set_profile
from router.corpus.store import FatwaRecord, store_fatwas
from router.desk import Desk
from router.reports.daily import update_figures
from router.search import SearchIndex
from router.sites.keys import issue_key
from router.sites.sites import add_site
from router.webhooks.webhooks import add_webhook

# Their ids are 1 to 4, and their shares of the questions 60%, 30%, 9.9% and 0.1%.
SITES = ("binbaz", "islamweb", "islamqa", "small")
# The muftis' ids come first. The first of them has a twentieth of all the work.
MUFTIS = 200
STAFF = (Role.ADMIN, Role.REVIEWER, Role.TRIAGER, Role.OPERATOR)

_LARGE_TABLES = ["questions", "question_words", "events", "answers", "messages", "deliveries"]

# `roll(n, salt, sides)` is a die that always falls the same way for the same question.
_STEPS = (
    """
    CREATE FUNCTION pg_temp.roll(n integer, salt integer, sides integer) RETURNS integer
    LANGUAGE sql IMMUTABLE AS 'SELECT abs(hashint4extended(n, salt) % sides)::integer'
    """,
    """
    CREATE TEMPORARY TABLE plan AS
    SELECT n, 1 + pg_temp.roll(n, 1, :samples) AS sample,
        width_bucket(pg_temp.roll(n, 2, 1000), ARRAY[0, 600, 900, 999]) AS site,
        CASE WHEN pg_temp.roll(n, 3, 20) = 0 THEN 1 ELSE 1 + pg_temp.roll(n, 4, :muftis) END
            AS mufti,
        now() - interval '365 days' * (:size - n) / :size AS at,
        CASE WHEN n > :size - greatest(:size / 50, 2000) THEN
            (ARRAY['waiting', 'assigned', 'triage', 'in_review', 'needs_clarification'])
                [width_bucket(pg_temp.roll(n, 5, 100), ARRAY[0, 65, 85, 93, 97])]
        ELSE
            (ARRAY['answered', 'referred', 'declined', 'withdrawn', 'needs_clarification'])
                [width_bucket(pg_temp.roll(n, 5, 1000), ARRAY[0, 880, 970, 990, 999])]
        END AS status
    FROM generate_series(1, :size) AS n
    """,
    """
    INSERT INTO questions (id, public_id, site_id, status, text, external_id, asker_id, language,
        woman_scholar, may_publish, tracking_digest, attempts, classified_at, model_version,
        probabilities, deciding_words, is_question, topic, topic_source, confidence, distress,
        priority, lane, queued_at, passed_on_by, assignee_id, received_at, updated_at,
        first_assigned_at, due_at, escalated, closed_at)
    SELECT n, md5(n::text)::uuid, site, status, text, n, 'asker ' || n / 3, 'ar',
        false, n % 2 = 0,
        CASE WHEN n % 5 = 0 THEN encode(sha256(('link-' || n)::bytea), 'hex') END,
        1, at, 'starter',
        json_build_object(topic, 0.5 + n % 40 / 100.0, runner_up, 0.08), '[]', true, topic,
        CASE WHEN n % 25 = 0 THEN 'confirmed' ELSE 'model' END, 0.5 + n % 40 / 100.0,
        CASE WHEN n % 499 = 0 THEN 'self_harm' END, CASE WHEN n % 499 = 0 THEN 3 ELSE 0 END,
        CASE WHEN status = 'waiting' THEN
            format('[%s,"ar","%s",null,false,0,null,[]]', site, topic) END,
        at, '[]', CASE WHEN is_given THEN mufti END, at, at,
        CASE WHEN is_given THEN at + interval '1 minute' * (n % 300) END,
        at + interval '3 days', NOT is_closed AND at < now() - interval '3 days',
        CASE WHEN is_closed THEN at + interval '1 hour' * (5 + n % 80) END
    FROM plan JOIN samples ON samples.id = sample,
        LATERAL (SELECT status NOT IN ('waiting', 'triage') AS is_given,
            status IN ('answered', 'referred', 'declined', 'withdrawn') AS is_closed) AS facts
    ORDER BY n
    """,
    """
    INSERT INTO question_words
    SELECT n, words FROM plan JOIN sample_words ON rowid = sample ORDER BY n
    """,
    """
    INSERT INTO answers (question_id, state, outcome, text, author_id, written_at, released_at)
    SELECT n, CASE status WHEN 'in_review' THEN 'proposed' ELSE 'released' END,
        replace(status, 'in_review', 'answered'), answer, mufti, at,
        CASE WHEN status <> 'in_review' THEN at END
    FROM plan JOIN samples ON samples.id = sample
    WHERE status IN ('answered', 'referred', 'declined', 'in_review') ORDER BY n
    """,
    """
    INSERT INTO messages (question_id, kind, author_id, text, at)
    SELECT n, 'clarification_request', mufti, 'متى كان ذلك؟', at
    FROM plan WHERE status = 'needs_clarification'
    """,
    """
    INSERT INTO consultations (question_id, colleague_id, advised_at)
    SELECT n, 1 + pg_temp.roll(n, 6, :muftis), at
    FROM plan WHERE status = 'answered' AND n % 100 = 0
    """,
    """
    INSERT INTO events (question_id, kind, status, actor_id, detail, told_site_id, at)
    SELECT id, step.kind, step.status, step.actor, step.detail, step.told, step.at
    FROM questions AS q, LATERAL (VALUES
        ('received', 'received', NULL, '{}'::json, NULL, received_at),
        ('queued', 'waiting', NULL, '{}', site_id, received_at),
        ('assigned', 'assigned', NULL,
            json_build_object('mufti', assignee_id, 'circle', 'topic', 'topic', topic),
            site_id, first_assigned_at),
        ('transferred', 'assigned', 2, json_build_object('mufti', assignee_id), site_id,
            CASE WHEN id % 20 = 0 THEN first_assigned_at END),
        (CASE q.status WHEN 'withdrawn' THEN 'withdrawn' ELSE 'released' END, q.status,
            assignee_id, '{}', site_id, closed_at)
    ) AS step (kind, status, actor, detail, told, at)
    WHERE step.at IS NOT NULL
    """,
    """
    INSERT INTO deliveries (message_id, webhook_id, event_id, state, queued_at, failures)
    SELECT 'msg_' || md5(id::text), 1, id,
        CASE WHEN id % 20000 = 0 THEN 'failed' ELSE 'delivered' END, at, 0
    FROM events WHERE told_site_id = 1 AND at > now() - interval '30 days'
    """,
    "UPDATE deliveries SET state = 'failed' WHERE id = 1",
    """
    INSERT INTO delivery_attempts (delivery_id, at, milliseconds, status_code)
    SELECT id, queued_at, 80, 200 FROM deliveries
    """,
    """
    INSERT INTO audit_log (at, actor_id, action, detail)
    SELECT at, mufti, 'user.password_set', json_build_object('user', mufti)
    FROM plan WHERE n % 20 = 0
    """,
    """
    INSERT INTO alerts (key, template, "values", question_id, raised_at, cleared_at)
    SELECT 'distress:' || id, 'A question shows signs of danger to someone. Please read it now.',
        '{}', id, received_at, closed_at
    FROM questions WHERE distress IS NOT NULL
    """,
    "SELECT setval('questions_id_seq', :size)",
)


def read_fatwas(folder: Path) -> list[dict]:
    fatwas = []
    for name in ("ar-train.jsonl.gz", "ar-unlabelled.jsonl.gz"):
        with gzip.open(folder / name, "rt", encoding="utf-8") as lines:
            fatwas += map(json.loads, lines)
    return fatwas


def fill(desk: Desk, fatwas: list[dict], size: int) -> None:
    with desk.transaction() as db:
        _add_people(db)
        _add_corpus(db, fatwas[:size])
        _add_samples(db, fatwas)
        values = {"size": size, "samples": len(fatwas), "muftis": MUFTIS}
        with _without_indexes(db):
            for step in _STEPS:
                print(" ".join(step.split()[:4]), file=sys.stderr)
                db.execute(sa.text(step), values)
    with desk.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql("VACUUM ANALYZE")
    while update_figures(desk):
        pass


def _add_people(db: Session) -> None:
    sites = [add_site(db, name) for name in SITES]
    sites[0].public_form = True
    issue_key(db, sites[0])
    # Nothing is sent to it: no job runs during the benchmark.
    add_webhook(db, sites[0], "https://hooks.example.org/desk")
    topics = default_taxonomy().topics
    for number in range(MUFTIS):
        user = add_user(db, f"mufti{number + 1}@example.org", [Role.MUFTI])
        slugs = [topics[(number + step) % len(topics)].slug for step in range(3)]
        set_profile(db, enrol(db, user), Profile(specialities=slugs, capacity=30), None)
    for role in STAFF:
        site_id = sites[0].id if role is Role.OPERATOR else None
        enrol(db, add_user(db, f"{role}@example.org", [role], site_id=site_id))


def _add_corpus(db: Session, fatwas: list[dict]) -> None:
    fields = ("id", "title", "question", "answer", "categories", "topics")
    records = [FatwaRecord(source=SITES[0], **{f: each[f] for f in fields}) for each in fatwas]
    for start in range(0, len(records), 2000):
        store_fatwas(db, records[start : start + 2000])


def _add_samples(db: Session, fatwas: list[dict]) -> None:
    slugs = [topic.slug for topic in default_taxonomy().topics]
    db.execute(
        sa.text(
            "CREATE TEMPORARY TABLE samples AS SELECT * FROM"
            " unnest(:texts, :answers, :topics, :others) WITH ORDINALITY"
            " AS given (text, answer, topic, runner_up, id)"
        ),
        {
            "texts": [each["question"] for each in fatwas],
            "answers": [(each["answer"] or "-")[:400] for each in fatwas],
            "topics": [(each["topics"] or slugs[n % 51 :])[0] for n, each in enumerate(fatwas)],
            "others": [slugs[-1] if slugs[-1] not in f["topics"] else slugs[0] for f in fatwas],
        },
    )
    db.execute(sa.text("CREATE TEMPORARY TABLE sample_words (rowid int UNIQUE, words tsvector)"))
    SearchIndex("sample_words").put(db, enumerate((each["question"] for each in fatwas), 1))
    db.execute(sa.text("ANALYZE samples, sample_words"))


@contextmanager
def _without_indexes(db: Session) -> Iterator[None]:
    """Building an index once is several times faster than adding to it row by row."""
    plain = sa.text(
        "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = ANY(:tables)"
        " AND indexname NOT IN (SELECT conname FROM pg_constraint)"
    )
    db.flush()
    indexes = db.execute(plain, {"tables": _LARGE_TABLES}).all()
    for name, _ in indexes:
        db.execute(sa.text(f"DROP INDEX {name}"))
    # The first of these skips the checks of foreign keys.
    for setting in ("session_replication_role = replica", "maintenance_work_mem = '1GB'"):
        db.execute(sa.text(f"SET LOCAL {setting}"))
    yield
    for name, definition in indexes:
        print(f"CREATE INDEX {name}", file=sys.stderr)
        db.connection().exec_driver_sql(definition)
