"""A cross-encoder that reads a question together with each of the leading fatwas."""

from collections.abc import Sequence

from classifier.errors import EncoderUnavailable
from classifier.transformer import require_neural_extra
from evidence.precedents.keys import Floats, Precedent

LEADERS = 12
# What a unit of its score counts for, from `benchmarks/evidence_precedents.py fit --reread`.
WEIGHT = 0.4
_TOKENS = 192


class Rereader:
    def __init__(self, name: str) -> None:
        """By its Hugging Face name, or from a folder."""
        require_neural_extra("Rereading precedents")
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        from classifier.neural.device import choose_device, half_precision

        self._device = choose_device()
        precision = half_precision(self._device) or torch.float32
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            network, loading = AutoModelForSequenceClassification.from_pretrained(
                name, dtype=precision, trust_remote_code=False, output_loading_info=True
            )
            # transformers would give a plain encoder a random head.
            if loading["missing_keys"] or network.config.num_labels != 1:
                raise ValueError("it is not a cross-encoder with one score.")
        # The hub, the file formats and each architecture all raise errors of their own.
        except Exception as error:
            reason = str(error).strip().partition("\n")[0]
            raise EncoderUnavailable(f"Cannot load the cross-encoder '{name}': {reason}") from error
        self._network = network.to(self._device).eval()

    def scores(self, question: str, fatwas: Sequence[Precedent]) -> Floats:
        import torch

        texts = [f"{fatwa.heading}. {fatwa.body[:800].strip()}" for fatwa in fatwas]
        pairs = self._tokenizer(
            [question[:1000]] * len(texts),
            texts,
            truncation=True,
            max_length=_TOKENS,
            padding=True,
            return_tensors="pt",
        )
        with torch.inference_mode():
            logits = self._network(**pairs.to(self._device)).logits
        found: Floats = logits[:, 0].float().cpu().numpy()
        return found
