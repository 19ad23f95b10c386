"""The model comparison of AlSabban et al. (2021), on ar-train and ar-dev.

    python benchmarks/paper_comparison.py FATWAS [--encoder NAME] [--decoder NAME] [--vectors FILE]

Each row trains on the questions that have one topic and keeps its best epoch on a tenth of them.
A row whose encoder, decoder or word vectors were not supplied is named as not run.
"""

import argparse
import copy
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch
from classifier_data import read_examples
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer, GPT2Config, GPT2Model

from classifier.features import stems
from classifier.neural.device import choose_device, mixed_precision
from classifier.taxonomy import default_taxonomy
from classifier.text import normalise, words

TOPICS = default_taxonomy().positions
WIDTH, LONGEST, BATCH, PATIENCE = 128, 96, 32, 2
DEVICE = choose_device()


class Pooled(nn.Module):
    """Word representation, then question representation, then a softmax over the topics."""

    def __init__(self, embed: nn.Module, width: int, recurrent: nn.RNNBase | None = None) -> None:
        super().__init__()
        self.embed, self.recurrent = embed, recurrent
        self.head = nn.Sequential(nn.Dropout(0.3), nn.Linear(width, len(TOPICS)))

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        states = self.embed(inputs)
        if self.recurrent:
            states = self.recurrent(states)[0]
            return self.head(states.masked_fill(~mask[..., None], -1).amax(1))
        return self.head((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))


class Tuned(Pooled):
    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        with mixed_precision(DEVICE):
            states = self.embed(input_ids=inputs, attention_mask=mask).last_hidden_state
        return self.head((states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))


def dense(width: int) -> nn.Module:
    layers = nn.Linear(width, 1000), nn.ReLU(), nn.Dropout(0.5), nn.Linear(1000, 512), nn.ReLU()
    return Pooled(nn.Sequential(*layers), 512)


def padded(inputs: Sequence[Tensor], rows: Sequence[int]) -> tuple[Tensor, Tensor]:
    batch = pad_sequence([inputs[row] for row in rows], batch_first=True)
    mask = torch.arange(batch.shape[1]) < torch.tensor([[len(inputs[row])] for row in rows])
    return batch.to(DEVICE), mask.to(DEVICE)


def batches(inputs: Sequence[Tensor], rows: Sequence[int]) -> list[list[int]]:
    by_length = sorted(np.random.permutation(rows), key=lambda row: len(inputs[row]))
    return [by_length[start : start + BATCH] for start in range(0, len(rows), BATCH)]


class Comparison:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        train, dev = (
            [example for example in read_examples(options.fatwas, name) if len(example.topics) == 1]
            for name in ("ar-train", "ar-dev")
        )
        self.texts = [example.text for example in train + dev]
        self.truth = np.array([TOPICS[example.topics[0]] for example in train + dev])
        self.train = [row for row in range(len(train)) if row % 10]
        self.held_out = list(range(0, len(train), 10))
        self.dev = list(range(len(train), len(self.texts)))
        self.words = [words(text) for text in self.texts]
        self.stems = [stems(text) for text in self.words]

    def fit(self, network: nn.Module, inputs: Sequence[Tensor], rate: float = 2e-3) -> np.ndarray:
        """Train until held-out accuracy stalls or time is up; return the guesses for dev."""
        optimiser = torch.optim.AdamW(network.to(DEVICE).parameters(), rate, fused=True)
        deadline = time.process_time() + self.options.seconds
        best, kept, stalled = -1.0, network, 0
        while stalled < PATIENCE and time.process_time() < deadline:
            network.train()
            epoch = batches(inputs, self.train)
            for number in np.random.permutation(len(epoch)):
                truth = torch.tensor(self.truth[epoch[number]], device=DEVICE)
                nn.functional.cross_entropy(
                    network(*padded(inputs, epoch[number])), truth
                ).backward()
                optimiser.step()
                optimiser.zero_grad()
                if time.process_time() > deadline:
                    break
            accuracy = np.mean(
                self.guess(network, inputs, self.held_out) == self.truth[self.held_out]
            )
            stalled += 1
            if accuracy > best:
                best, kept, stalled = accuracy, copy.deepcopy(network), 0
        return self.guess(kept, inputs, self.dev)

    @torch.no_grad()
    def guess(self, network: nn.Module, inputs: Sequence[Tensor], rows: list[int]) -> np.ndarray:
        guesses = np.zeros_like(self.truth)
        for batch in batches(inputs, rows):
            guesses[batch] = network.eval()(*padded(inputs, batch)).argmax(1).cpu()
        return guesses[rows]

    def bag_of_words(self, mode: str) -> np.ndarray:
        counter = CountVectorizer(analyzer=list, max_features=2000, binary=mode == "binary")
        counts = counter.fit([self.stems[row] for row in self.train]).transform(self.stems)
        if mode == "frequency":
            counts = normalize(counts, "l1")
        elif mode == "TF-IDF":
            counts = TfidfTransformer().fit(counts[self.train]).transform(counts)
        return self.fit(dense(2000), torch.tensor(counts.toarray()[:, None], dtype=torch.float))

    def embedded(self, supplied: bool) -> tuple[nn.Embedding, list[Tensor]]:
        texts = self.words if supplied else self.stems
        counts = Counter(word for row in self.train for word in texts[row])
        known = [word for word, count in counts.items() if count > 1]
        numbers = {word: number for number, word in enumerate(known, 1)}
        table = torch.randn(len(known) + 1, WIDTH) * 0.1
        if supplied:
            with self.options.vectors.open(encoding="utf-8") as lines:
                table = torch.zeros(len(known) + 1, int(next(lines).split()[1]))
                for word, *values in (line.rstrip().split(" ") for line in lines):
                    if number := numbers.get(normalise(word)):
                        table[number] = torch.tensor([float(value) for value in values])
        inputs = [
            torch.tensor([numbers.get(w, 0) for w in text[:LONGEST]] or [0]) for text in texts
        ]
        return nn.Embedding.from_pretrained(table, freeze=False), inputs

    def over_vectors(
        self, cell: type[nn.RNNBase] | None, layers: int, supplied: bool
    ) -> np.ndarray:
        embed, inputs = self.embedded(supplied)
        if cell is None:
            return self.fit(Pooled(embed, embed.embedding_dim), inputs, 5e-3)
        recurrent = cell(embed.embedding_dim, WIDTH, layers, batch_first=True)
        return self.fit(Pooled(embed, WIDTH, recurrent), inputs, 4e-3)

    def pretrained(self, name: str) -> tuple[nn.Module, list[Tensor]]:
        tokens = AutoTokenizer.from_pretrained(name)(
            self.texts, truncation=True, max_length=LONGEST
        )
        encoder = AutoModel.from_pretrained(name, attn_implementation="eager")
        encoder.get_input_embeddings().requires_grad_(False)
        return encoder.to(DEVICE), [torch.tensor(row) for row in tokens["input_ids"]]

    @cached_property
    def frozen_states(self) -> list[Tensor]:
        encoder, inputs = self.pretrained(self.options.encoder)
        states = {}
        for batch in batches(inputs, range(len(inputs))):
            with torch.no_grad(), mixed_precision(DEVICE):
                found = encoder(*padded(inputs, batch)).last_hidden_state.float().cpu()
            states |= {row: own[: len(inputs[row])] for row, own in zip(batch, found, strict=True)}
        return [states[row] for row in range(len(inputs))]

    def frozen(self, head: str) -> np.ndarray:
        means = torch.stack([states.mean(0) for states in self.frozen_states])
        if head == "SVM":
            points = normalize(means.numpy())
            return (
                LinearSVC()
                .fit(points[self.train], self.truth[self.train])
                .predict(points[self.dev])
            )
        if head == "dense":
            return self.fit(dense(means.shape[1]), means[:, None], 1e-3)
        recurrent = nn.LSTM(means.shape[1], WIDTH, batch_first=True, bidirectional=True)
        return self.fit(Pooled(nn.Identity(), 2 * WIDTH, recurrent), self.frozen_states)

    def fine_tuned(self, name: str) -> np.ndarray:
        encoder, inputs = self.pretrained(name)
        return self.fit(Tuned(encoder, encoder.config.hidden_size), inputs, 1e-4)

    def small_decoder(self) -> np.ndarray:
        embed, inputs = self.embedded(supplied=False)
        shape = GPT2Config(
            vocab_size=embed.num_embeddings,
            n_positions=LONGEST,
            n_embd=WIDTH,
            n_layer=2,
            n_head=4,
            bos_token_id=None,
            eos_token_id=None,
        )
        return self.fit(Tuned(GPT2Model(shape), WIDTH), inputs, 1e-3)

    def rows(self) -> list[tuple[str, str | None, Callable[[], np.ndarray]]]:
        """Each row's name, the option that it needs, and how to run it."""
        rows: list[tuple[str, str | None, Callable[[], np.ndarray]]] = [
            (f"bag of words, {mode}", None, partial(self.bag_of_words, mode))
            for mode in ("binary", "count", "frequency", "TF-IDF")
        ]
        readers = [("bag of vectors", None, 0)] + [
            (f"{layers}-layer {cell.__name__}", cell, layers)
            for cell in (nn.LSTM, nn.GRU)
            for layers in (1, 2)
        ]
        for origin, needs in (("learnt", None), ("supplied", "vectors")):
            rows += [
                (f"{name}, {origin}", needs, partial(self.over_vectors, cell, layers, bool(needs)))
                for name, cell, layers in readers
            ]
        rows += [
            (f"frozen encoder, {head}", "encoder", partial(self.frozen, head))
            for head in ("dense", "BiLSTM", "SVM")
        ]
        return [
            *rows,
            ("fine-tuned encoder", "encoder", partial(self.fine_tuned, self.options.encoder)),
            ("GPT-2 style, from scratch", None, self.small_decoder),
            ("GPT-2 style, pretrained", "decoder", partial(self.fine_tuned, self.options.decoder)),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("fatwas", type=Path, help="the folder of ar-train and ar-dev")
    parser.add_argument("--encoder", help="such as aubmindlab/bert-base-arabertv02")
    parser.add_argument("--decoder", help="such as aubmindlab/aragpt2-base")
    parser.add_argument("--vectors", type=Path, help="AraVec or fastText, in word2vec text format")
    parser.add_argument("--seconds", type=float, default=300, help="CPU time to train each row")
    parser.add_argument("--only", default="", help="run the rows whose names contain this")
    options = parser.parse_args()
    comparison = Comparison(options)
    truth = comparison.truth[comparison.dev]
    print("| model | accuracy | macro-F1 | CPU seconds |\n|---|---:|---:|---:|")
    for name, needs, run in comparison.rows():
        if options.only not in name:
            continue
        if needs and not getattr(options, needs):
            print(f"| {name} | not run: needs --{needs} | | |")
            continue
        torch.manual_seed(0)
        np.random.seed(0)
        started = time.process_time()
        guesses = run()
        accuracy = 100 * accuracy_score(truth, guesses)
        f1 = 100 * f1_score(truth, guesses, labels=np.unique(truth), average="macro")
        seconds = time.process_time() - started
        print(f"| {name} | {accuracy:.1f} | {f1:.1f} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
