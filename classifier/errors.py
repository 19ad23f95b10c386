"""The errors that the classifier raises; each message names the culprit."""


class ClassifierError(Exception):
    """Something that the person running the command can understand and put right."""


class InvalidTaxonomy(ClassifierError):
    """A taxonomy contradicts itself."""


class UnknownTopic(ClassifierError):
    """A slug names no topic of the taxonomy."""


class InvalidExamples(ClassifierError):
    """The examples cannot be trained or evaluated on."""


class ModelDamaged(ClassifierError):
    """A model folder is incomplete, altered, or in a format that this version cannot read."""


class EncoderUnavailable(ClassifierError):
    """The encoder can be neither fetched nor read."""


class NeuralExtraMissing(EncoderUnavailable):
    """The transformer stage is needed, but its libraries are not installed."""

    def __init__(self, needed_for: str) -> None:
        super().__init__(
            f"{needed_for} needs the 'neural' extra: install fatwa-router[neural], "
            "or train with --encoder none."
        )
