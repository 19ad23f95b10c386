"""The baseline: Flask, one Celery task a question, a fp32 BERT-base pipeline, and Postgres.

Its classification head is untrained, which changes nothing of its speed.
"""

import os
import sys
from functools import cache

import sqlalchemy as sa
import waitress
from celery import Celery
from flask import Flask, request

ENCODER = "google-bert/bert-base-multilingual-cased"

engine = sa.create_engine(os.environ["FATWA_DATABASE_URL"].replace("://", "+psycopg2://", 1))
celery = Celery("usual", broker=os.environ["FATWA_BROKER_URL"])
web = Flask(__name__)


@cache
def pipeline():
    import torch
    import transformers

    # One process a core, each with one thread, is this stack at its fastest.
    torch.set_num_threads(1)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(ENCODER, num_labels=52)
    return transformers.pipeline("text-classification", model=model, tokenizer=ENCODER)


@celery.task(name="route")
def route(question_id: int) -> None:
    with engine.begin() as db:
        text = db.scalar(sa.text("SELECT text FROM usual WHERE id = :id"), {"id": question_id})
        topic = pipeline()(text, truncation=True)[0]["label"]
        db.execute(
            sa.text("UPDATE usual SET topic = :topic, mufti = :mufti WHERE id = :id"),
            {"topic": topic, "mufti": question_id % 11, "id": question_id},
        )


@web.get("/healthz")
def healthz():
    return {}


@web.post("/api/v1/questions")
def submit():
    with engine.begin() as db:
        insert = sa.text("INSERT INTO usual (text) VALUES (:text) RETURNING id")
        question_id = db.scalar(insert, {"text": request.json["text"]})
    route.delay(question_id)
    return {"id": question_id}, 202


if __name__ == "__main__":
    if sys.argv[1] == "worker":
        celery.worker_main(sys.argv[1:])
    else:
        with engine.begin() as connection:
            table = "CREATE TABLE usual (id serial PRIMARY KEY, text text, topic text, mufti int)"
            connection.execute(sa.text(table))
        waitress.serve(web, listen=f"127.0.0.1:{sys.argv[-1]}")
