"""The transformer stage, with a tiny encoder that starts from random weights."""

import itertools
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("torch", reason="the neural extra is not installed")

import torch

from classifier import transformer
from classifier.errors import EncoderUnavailable, NeuralExtraMissing
from classifier.evaluation import evaluate
from classifier.model import Model
from classifier.neural import tuning
from classifier.neural.device import in_halves
from classifier.neural.network import TopicNetwork, fetch_encoder
from classifier.neural.runtimes import Int8Runtime, TorchRuntime, export_int8, run_all
from classifier.neural.tokens import LONGEST, Reader
from classifier.training import Example, add_transformer, train_fast
from tests.support.encoders import tiny_encoder

# The topic is in a punctuation mark, which the fast stage cannot see.
MARKS = {"!": "wudu", "#": "zakat", "%": "divorce"}


def marked(numbers):
    return [
        Example(f"what is the case {mark} {number}", (topic,))
        for number, (mark, topic) in zip(numbers, itertools.cycle(MARKS.items()))
    ]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    words = ["what", "is", "the", "case", "first", "last", *MARKS]
    return tiny_encoder(tmp_path_factory.mktemp("encoder"), words)


@pytest.fixture(scope="module")
def fast(few_topics):
    return train_fast(marked(range(900)), few_topics)


@pytest.fixture(scope="module")
def cascade(fast, encoder, tmp_path_factory):
    workdir = tmp_path_factory.mktemp("work")
    return add_transformer(fast, marked(range(900)), encoder=encoder, workdir=workdir)


@pytest.fixture
def network(encoder, few_topics):
    torch.manual_seed(0)
    return TopicNetwork(fetch_encoder(encoder)[0], few_topics).eval()


def test_the_transformer_learns_what_the_fast_stage_cannot_see(fast, cascade):
    fresh = marked(range(5000, 5090))
    assert evaluate(fast, fresh).accuracy < 0.6
    assert evaluate(cascade, fresh).accuracy > 0.95


def test_sure_questions_and_unproven_languages_stay_with_the_fast_stage(fast, cascade):
    texts = ["Does sleep break my wudu and ablution?", "ما حكم هذا # 17"]
    on_cpu = replace(cascade, transformer=replace(cascade.transformer))
    vars(on_cpu.transformer)["on_gpu"] = False
    assert set(cascade.blends) == {"en"}
    assert on_cpu.classify(texts) == fast.classify(texts)


def test_a_loaded_cascade_outlives_its_folder(cascade, encoder, tmp_path):
    cascade.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    shutil.rmtree(tmp_path / "model")
    texts = [example.text for example in marked(range(3))] + ["what \ud800\x00"]
    assert loaded.encoder == encoder
    assert loaded.classify(texts) == cascade.classify(texts)


def test_without_the_extra_the_message_says_what_to_install(cascade, tmp_path, monkeypatch):
    cascade.save(tmp_path / "model")
    monkeypatch.setattr(transformer, "find_spec", lambda name: None)
    with pytest.raises(NeuralExtraMissing, match=r"transformer stage.*fatwa-router\[neural\]"):
        Model.load(tmp_path / "model")
    with pytest.raises(NeuralExtraMissing, match="arabert"):
        add_transformer(cascade, [], workdir=tmp_path)


@pytest.mark.parametrize("missing", ["*", "model.safetensors", "tokenizer*"])
def test_an_incomplete_encoder_is_named_and_not_replaced(fast, encoder, tmp_path, missing):
    broken = shutil.copytree(encoder, tmp_path / "broken", ignore=shutil.ignore_patterns(missing))
    with pytest.raises(EncoderUnavailable, match=r"broken.*--encoder"):
        add_transformer(fast, [], encoder=str(broken), workdir=tmp_path)


def test_the_next_run_continues_from_the_last_weights_in_a_changed_taxonomy(
    cascade, encoder, few_topics, tmp_path
):
    examples = marked(range(900))
    fast = train_fast(examples, replace(few_topics, topics=few_topics.topics[::-2]))
    model = add_transformer(
        fast, examples, encoder=encoder, workdir=tmp_path, previous=cascade, time_budget_seconds=0
    )
    assert evaluate(model, marked(range(5000, 5090))).accuracy > 0.95


def tune(network, path, progress=lambda share: None, seconds=1e9, origin="tiny"):
    ones = np.ones(200, np.float32)
    allowed = np.eye(5, dtype=np.float32)[np.arange(200) % 5]
    syllabus = tuning.Syllabus([[2 + n % 5] * 12 for n in range(200)], allowed, ones, ones)
    tuning.fine_tune(
        network, syllabus, origin=origin, checkpoint_path=path, seconds=seconds, progress=progress
    )
    return network


def test_a_killed_run_resumes_to_the_same_weights(encoder, few_topics, tmp_path, monkeypatch):
    def fresh():
        torch.manual_seed(0)
        return TopicNetwork(fetch_encoder(encoder)[0], few_topics)

    def die_halfway(share):
        if share >= 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(tuning, "CHECKPOINT_SECONDS", 0)
    unbroken = tune(fresh(), tmp_path / "unbroken")
    with pytest.raises(KeyboardInterrupt):
        tune(fresh(), tmp_path / "killed", die_halfway)
    shares = []
    resumed = tune(fresh(), tmp_path / "killed", shares.append)
    assert shares[0] == 0.5
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict())

    shares.clear()
    tune(fresh(), tmp_path / "killed", shares.append, origin="another encoder")
    assert shares[0] == 0


def test_tuning_stops_when_its_time_is_spent(network, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "time", SimpleNamespace(monotonic=itertools.count().__next__))
    shares = []
    tune(network, tmp_path / "checkpoint", shares.append, seconds=4)
    assert shares == [0, 0.25, 0.5, 0.75, 1]


def test_a_branchs_topics_share_exactly_the_branchs_probability(network):
    with torch.no_grad():
        network.branch_head.weight.zero_()
        network.branch_head.bias.copy_(torch.tensor([0.5, 0.3, 0.2]).log())
        wudu, menstruation, zakat, fasting, divorce = network.read([[2, 3]]).exp()[0].tolist()
    assert [wudu + menstruation, zakat + fasting, divorce] == pytest.approx([0.5, 0.3, 0.2])


def test_a_partial_label_costs_the_mass_outside_it():
    scores = torch.tensor([[0.5, 0.3, 0.2]] * 2).log()
    one, two = tuning.label_loss(scores, torch.tensor([[1.0, 0, 0], [0, 1, 1]])).tolist()
    assert one == pytest.approx(two)


def test_a_long_question_keeps_its_start_and_end_but_not_its_greeting(encoder):
    reader = fetch_encoder(encoder)[1]
    [tokens] = reader.tokens(["السَّلام عليكم ورحمة الله، first" + " the" * 999 + " last"])
    assert len(tokens) == LONGEST
    assert [reader.tokenizer.id_to_token(tokens[place]) for place in (0, -1)] == ["first", "last"]


def test_no_question_is_longer_than_the_encoder_can_take(encoder):
    reader = Reader.of(fetch_encoder(encoder)[1].tokenizer, b'{"max_position_embeddings": 34}')
    assert [len(row) for row in reader.tokens(["the " * 99, ""])] == [32, 1]


def test_int8_agrees_with_torch_at_any_length_and_in_order(network):
    tokens = [[2, 3, 4] * 20, [8], [9, 9, 5, 5, 5], [10, 2]]
    with torch.no_grad():
        expected = np.concatenate([network.read([row]) for row in tokens])
    assert run_all(Int8Runtime(export_int8(network)), tokens) == pytest.approx(expected, abs=0.05)
    assert run_all(TorchRuntime(network), tokens) == pytest.approx(expected, abs=0.05)


def test_a_batch_is_halved_until_it_fits_in_memory():
    def work(batch):
        if sum(batch) > 6:
            raise torch.OutOfMemoryError
        return batch

    assert in_halves(work, [1, 2, 3, 4, 5]) == [[1, 2], [3], [4], [5]]
    with pytest.raises(torch.OutOfMemoryError):
        in_halves(work, [1, 7])
