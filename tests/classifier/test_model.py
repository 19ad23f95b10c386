"""What a model predicts, and how it survives being saved, damaged and loaded."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier import training
from classifier.errors import ClassifierError, ModelDamaged
from classifier.fast import FastStage
from classifier.model import Model
from classifier.starter import load_starter

QUESTIONS = {
    "هل خروج الدم من الأنف ينقض الوضوء؟": "wudu",
    "جوزي قالي انتي طالق وهو متعصب، كده الطلاق وقع؟": "divorce",
    "عندي ذهب حال عليه الحول، شلون اطلع زكاته": "zakat",
    "My father died leaving a wife and two daughters. How is his estate shared?": "inheritance",
    "السلام عليكم ورحمة الله وبركاته، نسيت وشربت ماء في نهار رمضان": "fasting",
}


def test_the_starter_routes_formal_dialect_and_english_questions(starter):
    predictions = starter.classify(list(QUESTIONS))
    assert [prediction.topic for prediction in predictions] == list(QUESTIONS.values())
    assert [prediction.language for prediction in predictions] == ["ar", "ar", "ar", "en", "ar"]
    assert all(prediction.is_question for prediction in predictions)


@settings(max_examples=40)
@given(st.lists(st.text(st.characters(exclude_categories=())), max_size=4))
def test_any_text_gets_a_whole_distribution(small_model, texts):
    predictions = small_model.classify(texts)
    assert len(predictions) == len(texts)
    for text, found in zip(texts, predictions, strict=True):
        assert tuple(found.probabilities) == small_model.taxonomy.slugs
        assert sum(found.probabilities.values()) == pytest.approx(1)
        assert found.confidence == max(found.probabilities.values())
        assert found.branch == small_model.taxonomy.topic(found.topic).branch
        assert all(word in text for word in small_model.deciding_words(text, found.topic))


def test_a_prediction_does_not_depend_on_its_batch(starter):
    for text, together in zip(QUESTIONS, starter.classify(list(QUESTIONS)), strict=True):
        alone = starter.classify([text])[0]
        assert alone.probabilities == pytest.approx(together.probabilities, abs=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "؟؟؟ 123",
        "السلام عليكم ورحمة الله وبركاته",
        "جزاكم الله خيراً",
        "sdfkj qwpoe zxmcn",
        "ضصثقف شسيبل ئءؤرلا",
        "https://example.org/offer",
        "Click here now for cheap watches, best price and free shipping!",
        "اطلب الآن واحصل على خصم وتوصيل مجاني",
    ],
)
def test_text_that_asks_nothing_is_no_question(starter, text):
    assert not starter.classify([text])[0].is_question


@pytest.mark.parametrize(
    "text",
    [
        "زكاة الفطر",
        "ما حكم الإعلانات التي تقول اضغط هنا واربح جائزة؟",
        "Is it halal to sell cheap followers online?",
        "کیا سفر میں روزہ رکھنا ضروری ہے؟",
        "Можно ли поститься в пути?",
    ],
)
def test_terse_or_foreign_questions_are_still_questions(starter, text):
    assert starter.classify([text])[0].is_question


def test_deciding_words_are_spelt_as_the_asker_spelt_them(starter):
    found = starter.deciding_words("السلام عليكم، هل يبطل «الوُضـوء» إذا ذهبت إلى السوق؟", "wudu")
    assert found[0] == "الوُضـوء"
    assert not {"السلام", "هل", "إلى"} & set(found)


def test_a_saved_model_predicts_the_same_and_keeps_its_taxonomy(small_model, tmp_path):
    model = replace(small_model, taxonomy=replace(small_model.taxonomy, merged={"old": "zakat"}))
    small_model.save(tmp_path / "model")
    model.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    assert loaded.taxonomy == model.taxonomy
    assert loaded.classify(list(QUESTIONS)) == model.classify(list(QUESTIONS))
    assert {path.suffix for path in (tmp_path / "model").iterdir()} == {".json", ".safetensors"}


@pytest.mark.parametrize("name", ["fast.safetensors", "model.json", "manifest.json"])
@pytest.mark.parametrize("damage", ["cut", "delete"])
def test_a_damaged_file_is_named(small_model, tmp_path, name, damage):
    small_model.save(tmp_path / "model")
    path = tmp_path / "model" / name
    if damage == "cut":
        path.write_bytes(path.read_bytes()[:-5])
    else:
        path.unlink()
    with pytest.raises(ModelDamaged, match=name):
        Model.load(tmp_path / "model")


def test_another_format_is_refused(small_model, tmp_path):
    small_model.save(tmp_path / "model")
    (tmp_path / "model" / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(ModelDamaged, match="format 99"):
        Model.load(tmp_path / "model")


def test_a_failed_save_leaves_the_old_model(small_model, tmp_path, monkeypatch):
    def fill_the_disk(stage, path):
        raise OSError("No space left on device")

    small_model.save(tmp_path / "model")
    monkeypatch.setattr(FastStage, "save", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        small_model.save(tmp_path / "model")
    assert Model.load(tmp_path / "model").taxonomy == small_model.taxonomy
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_saving_never_replaces_a_folder_of_other_files(small_model, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ClassifierError, match="not a model"):
        small_model.save(tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_the_starter_is_built_once_however_many_race_and_again_if_damaged(
    small_model, tmp_path, monkeypatch
):
    builds = []
    monkeypatch.setattr(training, "train_fast", lambda *_: builds.append(1) or small_model)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(load_starter, [tmp_path] * 4))
    assert len(builds) == 1
    next(tmp_path.glob("*/fast.safetensors")).write_bytes(b"")
    load_starter(tmp_path)
    load_starter(tmp_path)
    assert len(builds) == 2


def test_the_fast_stage_imports_no_heavy_library(starter, starter_cache):
    script = (
        "import sys, pathlib, classifier.text, classifier.language, classifier.examples\n"
        "assert 'numpy' not in sys.modules\n"
        "from classifier.starter import load_starter\n"
        "load_starter(pathlib.Path(sys.argv[1])).classify(['wudu'])\n"
        "assert not {'torch', 'sklearn', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, starter_cache], check=True)
