"""A few fatwas, and a stand-in for the process that runs the evidence queue's jobs."""

import threading
from contextlib import contextmanager

from router.corpus.store import FatwaRecord, store_fatwas
from router.jobs.running import run_job

JOBS = ("precedents", "evidence", "close_evidence")

FATWAS = [
    FatwaRecord(
        id="travel",
        source="archive",
        site_id="4512",
        title="الفطر في السفر",
        question="هل للمسافر أن يفطر في رمضان؟",
        answer="للمسافر أن يفطر ويقضي، والصوم أفضل لمن لا يشق عليه.",
        mufti="لجنة الفتوى",
        madhhab="hanbali",
    ),
    FatwaRecord(
        id="gold",
        source="archive",
        title="زكاة الحلي",
        question="هل في الذهب الملبوس زكاة؟",
        answer="اختلف العلماء في زكاة حلي النساء، والأحوط إخراجها.",
    ),
    FatwaRecord(
        id="smoking",
        source="book",
        question="حكم التدخين",
        answer="شرب الدخان محرم لما فيه من الضرر.",
    ),
    FatwaRecord(
        id="mortgage",
        source="book",
        question="Buying a house with a mortgage",
        answer="Loans that bear interest are not allowed.",
    ),
]


def stock(db, *records):
    store_fatwas(db, records or FATWAS)
    db.commit()


def run_evidence_jobs(desk):
    while any([run_job(desk, name) for name in JOBS]):  # noqa: C419  (each must run)
        pass


@contextmanager
def evidence_worker(desk):
    stopping = threading.Event()

    def work():
        while not stopping.wait(0.005):
            if set(JOBS) & set(desk.waker.collect()):
                run_evidence_jobs(desk)

    run_evidence_jobs(desk)
    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


SHIELD = "عن أبي هريرة رضي الله عنه أن رسول الله صلى الله عليه وسلم قال: الصيام جنة"


def write_hadith(folder):
    """Two rows in the layout of the LK corpus; returns the folder to import."""
    book = folder / "hadith" / "Bukhari"
    book.mkdir(parents=True)
    (book / "Chapter1.csv").write_text(
        "Hadith_number,Arabic_Hadith,Arabic_Matn,Arabic_Grade\n"
        f"1894,{SHIELD},الصيام جنة,صحيح\n"
        "1,إنما الأعمال بالنيات,إنما الأعمال بالنيات,\n",
        encoding="utf-8",
    )
    return book.parent
