"""A desk with something on every one of the admins' pages."""

import io
from dataclasses import asdict
from datetime import timedelta
from types import SimpleNamespace

import time_machine

from classifier.evaluation import Confusion, Report, TopicFigures
from router import clock
from router.answers.answering import answer
from router.assignment.steering import hand_back
from router.assignment.upkeep import keep_up
from router.corpus.labels import map_path
from router.corpus.store import find_fatwa
from router.crawls import sites as crawl_sites
from router.crawls.models import Crawl, CrawlState
from router.jobs.running import run_job
from router.reports.daily import update_figures
from router.training.models import DoubtfulLabel, Run, RunStatus, TrafficDay, Trigger, Version
from router.uploads.importing import import_uploads
from router.uploads.queue import queue_archive
from router.working_hours import WorkingHours
from tests.support.factories import ask, make_mufti, make_site, make_user

ARCHIVE = """id,question,categories,topics
1,ما حكم صوم المسافر إذا لم تلحقه مشقة؟,,inheritance
2,سؤال من البرنامج الأسبوعي؟,برامج > لقاء المساء,
3,سؤال آخر من البرنامج؟,برامج > لقاء المساء,
4,سؤال من الزاوية؟,زاوية القراء,
5,سؤال بموضوع مجهول؟,,nonsense
"""


def busy_desk(desk, db, days=4):
    admin = make_user(db, "admin", name="عبد الرحمن السالم")
    site = make_site(db, "منارة الفتوى", answer_within_hours=4)
    mufti = make_mufti(db, "fasting", "prayer", name="الشيخ أحمد الراشد", capacity=8)
    make_mufti(db, "family", name="Maryam Yusuf", secondary_specialities=["fasting"], capacity=2)
    _traffic(db, site, days)
    ask(db, site, text="Puis-je jeûner en voyage ?", language="fr")
    unsure = ask(db, site, {"fasting": 0.45, "divorce": 0.4}, "حلفت بالطلاق وأنا صائم، فماذا عليّ؟")
    _corpus(desk, db, admin)
    _models(db, admin)
    keep_up(desk)
    while update_figures(desk):
        pass
    run_job(desk, "figures")
    return SimpleNamespace(admin=admin, site=site, mufti=mufti, unsure=unsure)


def _traffic(db, site, days):
    today = WorkingHours.load(db).day_around(clock.now())[0] + timedelta(hours=8)
    for ago in range(days + 5, 5, -1):
        with time_machine.travel(today - timedelta(days=ago), tick=False) as traveller:
            for number in range(2 + ago % 3):
                question = ask(db, site, text=f"ما حكم من أفطر {ago} يومًا في سنة {1400 + number}؟")
                traveller.shift(timedelta(minutes=20 + 37 * (ago % 5)))
                if question.assignee and (number or ago % 4):
                    answer(db, question, question.assignee, "عليه القضاء.")
                elif question.assignee:
                    hand_back(db, question, question.assignee)
                db.commit()


def _corpus(desk, db, admin):
    queue_archive(db, io.BytesIO(ARCHIVE.encode()), name="office.csv", actor=admin)
    db.commit()
    import_uploads(desk)
    map_path(db, "office", ["زاوية القراء"], ["fasting"], admin)
    doubted = find_fatwa(db, "1")
    db.add(DoubtfulLabel(fatwa=doubted, topics=doubted.topics, suggested="fasting", doubt=0.9))
    own = {"name": "own", "sitemap": "https://fatwas.example.org/sitemap.xml"}
    crawl_sites.add_site(db, crawl_sites.read_definition(own), admin)
    now, failure = clock.now(), "own: no question on the last 50 pages."
    db.add(Crawl(site="own", state=CrawlState.FAILED, requested_at=now, pages=50, failure=failure))
    db.commit()


def _models(db, admin):
    """Rows as training leaves them, for pages that never open a model's files."""
    shares = dict.fromkeys(("allowed_accuracy", "macro_f1", "branch_accuracy"), 0.8)
    figures = dict.fromkeys(Report.__dataclass_fields__, 0) | shares
    figures |= {"rows": 400, "branches": [], "calibration": []}
    figures["topics"] = [asdict(TopicFigures("fasting", 40, 0.9, 0.8, 0.85))]
    figures["confusions"] = [asdict(Confusion("divorce", "fasting", 7))]
    parent = None
    for night, accuracy in enumerate((0.71, 0.8)):
        when = clock.now() - timedelta(days=1 - night)
        said = [
            ["Promoted {version}, which has the desk's new topics.", {"version": f"v{night + 1}"}]
        ]
        run = Run(trigger=Trigger.SCHEDULE, status=RunStatus.PROMOTED, requested_at=when, said=said)
        db.add(run)
        db.flush()
        version = Version(
            run_id=run.id,
            parent_id=parent and parent.id,
            is_live=bool(night),
            trained_at=when,
            promoted_at=when,
            promoted_by_id=admin.id,
            fingerprint="0f1e2d3c4b5a6978",
            labelled_rows=4000,
            held_out_rows=400,
            accuracy=accuracy,
            parent_accuracy=parent.accuracy if parent else 0.6,
            folder=f"v{night + 1}",
            settings={},
            taxonomy={},
            figures=figures,
        )
        db.add(version)
        db.flush()
        parent = version
    for ago in range(1, 15):
        guesses = {"fasting": 80 if ago < 7 else 30, "divorce": 20 if ago < 7 else 70}
        day = (clock.now() - timedelta(days=ago)).date()
        counts = {"questions": 100, "reviewed": 80, "corrected": 5 + ago}
        db.add(TrafficDay(day=day, confidence=0.8 - ago / 100, guesses=guesses, **counts))
    db.commit()
