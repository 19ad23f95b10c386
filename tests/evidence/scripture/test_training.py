"""Training each model, alone and with a tiny encoder that starts from random weights."""

import subprocess
import sys

import numpy as np
import pytest

from evidence import quran
from evidence.errors import EvidenceError, InvalidSource, NotInstalled
from evidence.scripture import Scripture
from tests.support import library as sample

FASTING = (quran.verse("2:185").plain, sample.FASTING)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    torch = pytest.importorskip("torch", reason="the neural extra is not installed")
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    folder = tmp_path_factory.mktemp("encoder")
    known = sorted({word for verse in quran.passage("12:1-111") for word in verse.plain.split()})
    names = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *known]
    tokenizer = Tokenizer(models.WordLevel({name: n for n, name in enumerate(names)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(names), num_hidden_layers=1, **sizes)).save_pretrained(
        folder
    )
    return str(folder)


def test_extraction_untrained_says_what_to_run(scripture):
    with pytest.raises(NotInstalled, match="evidence train extract"):
        scripture.extract([("س", "نص")])


def test_the_span_model_learns_a_rule_and_quotes_its_passage(folder, tmp_path):
    scripture = Scripture(folder)
    file = sample.write_lines(tmp_path / "spans.jsonl", sample.span_rows("12:4-60"))
    scripture.train("extract", [file], encoder=None)
    unseen = sample.span_rows("18:10-25")
    found = scripture.extract([(row["question"], row["passage"]) for row in unseen])
    firsts = [spans[0].text for spans in found]
    answers = [row["answers"][0]["text"] for row in unseen]
    assert np.mean(list(map(str.startswith, firsts, answers))) > 0.5  # by chance, under 0.1

    printed = f"﴿{quran.verse('2:255').text}﴾"
    spans, nothing, one = scripture.extract([("ما السنة؟", printed), ("س", " . "), ("", "كلمة")])
    assert 1 < len(spans) <= 5
    assert all(span.text == printed[span.start : span.end] for span in spans)
    assert (nothing, [span.text for span in one]) == ([], ["كلمة"])
    with pytest.raises(InvalidSource, match="limit is 2,000"):
        scripture.extract([("س", "كلمة " * 2001)])


def test_related_pairs_widen_the_search_for_similar_verses(folder, tmp_path):
    def nearest():
        return [match.verse.reference for match in scripture.similar_verses(quran.verse("5:96"))]

    scripture = Scripture(folder)
    assert "16:115" not in nearest()
    file = sample.write_verse_pairs(tmp_path / "pairs.csv", [(5, 96, 2, 173, 1)])
    Scripture(folder).train("related", [file], encoder=None)
    assert "16:115" in nearest()


def test_a_failed_training_keeps_the_model_and_never_swaps_the_encoder(folder, tmp_path):
    scripture = Scripture(folder)
    file = sample.write_verse_pairs(tmp_path / "pairs.csv")
    scripture.train("related", [file], encoder=None)
    before = scripture.related([FASTING])
    with pytest.raises(NotInstalled, match="--encoder"):
        scripture.train("related", [file], encoder=str(tmp_path))
    few = sample.write_lines(tmp_path / "few.jsonl", [{"question": "س", "relevant": ["1:1"]}])
    with pytest.raises(InvalidSource, match="at least 10"):
        scripture.train("passages", [few], encoder=None)
    with pytest.raises(EvidenceError, match="only to extract"):
        scripture.train("related", [file], encoder=None, folds=3)
    assert scripture.trained() == {"related": None}
    assert scripture.related([FASTING]) == before


def test_every_model_trains_with_an_encoder_yet_serves_the_web_without_torch(
    folder, encoder, tmp_path
):
    steps = set()
    options = {"encoder": encoder, "minutes": 0.02, "progress": lambda step, _: steps.add(step)}
    spans = [
        sample.write_lines(tmp_path / f"{number}.jsonl", sample.span_rows(reference))
        for number, reference in enumerate(["12:4-20", "12:21-25"])
    ]
    trainer = Scripture(folder)
    trainer.train("related", [sample.write_verse_pairs(tmp_path / "pairs.csv")], **options)
    trainer.train("passages", [sample.write_passage_questions(tmp_path / "q.jsonl")], **options)
    trainer.train("extract", spans, folds=2, pretrain=True, **options)
    assert {"Learning the Quran", "Fine-tuning reader 2 of 2"} <= steps

    worker, web = Scripture(folder), Scripture(folder, neural=False)
    assert worker.trained() == dict.fromkeys(["related", "extract", "passages"], encoder)
    assert worker.related([FASTING]) != web.related([FASTING])
    question = "من رأى أحد عشر كوكبا؟"
    assert worker.passages(question) != web.passages(question)
    assert quran.verse("12:4") in worker.passages(question)[0].verses
    longer_than_a_window = " ".join(verse.plain for verse in quran.passage("12:1-50"))
    assert len(worker.extract([(question, longer_than_a_window)])[0]) == 5

    program = f"""if True:
        import pathlib, sys
        from evidence.scripture import Scripture
        web = Scripture(pathlib.Path(sys.argv[1]), neural=False)
        assert web.related([{FASTING!r}]) and web.passages({question!r})
        assert web.extract([{FASTING!r}])[0]
        assert "torch" not in sys.modules"""
    subprocess.run([sys.executable, "-c", program, folder], check=True)


def test_a_stored_reader_scores_as_it_did_when_trained(encoder):
    from evidence.neural.encoder import Encoder
    from evidence.neural.reader import SpanReader, windows_for
    from evidence.spans.clues import Clues
    from evidence.spans.scorer import Lesson

    base = Encoder.fetch(encoder)
    case = windows_for(base, "ماذا رأى؟", quran.verse("12:4").plain.split())
    size = len(case[0].firsts)
    lesson = Lesson(Clues(np.zeros((size, 1)), None, None), [(7, 9)], 1, False)
    reader = SpanReader(base)
    reader.fit([case] * 800, [lesson] * 800, 0, 1e9, lambda done: None)
    (scores,) = reader.scores([case])
    assert np.unravel_index(scores.argmax(), scores.shape) == (7, 2)
    (again,) = SpanReader.restored(Encoder.restored(base.arrays()), reader.array()).scores([case])
    assert again == pytest.approx(scores, abs=0.1)
