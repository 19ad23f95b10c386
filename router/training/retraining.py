"""One run: gather, train each stage, judge it, and promote what passes."""

import logging
import secrets
import shutil
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import version as release

import sqlalchemy as sa

from classifier.errors import ClassifierError, EncoderUnavailable, NeuralExtraMissing
from classifier.model import Model
from classifier.taxonomy import default_taxonomy
from classifier.training import DEFAULT_ENCODER, add_transformer, train_fast
from classifier.transformer import require_neural_extra
from router import clock
from router.accounts.models import User
from router.database import lock
from router.desk import Desk
from router.errors import Conflict, DeskError
from router.locks import try_lock
from router.logs import describe
from router.training import runs
from router.training.doubts import note_doubtful_labels
from router.training.gate import Verdict, judge
from router.training.holding_out import Split, split
from router.training.ledger import Ledger
from router.training.live import Loaded, load_live, load_version
from router.training.material import WEIGHTS, Material, gather, taxonomy_record
from router.training.models import Run, RunStatus, Trigger, Version
from router.training.options import TrainingOptions
from router.training.registry import lineage, live_version_id, surplus_versions, switch
from router.training.sentences import Sentence
from router.training.store import LEDGER, MODEL, ModelStore
from router.training.traffic import count_traffic
from router.translatable import translatable

log = logging.getLogger(__name__)

NO_ENCODER = "none"
PROGRESS_SECONDS = 5

Watcher = Callable[[str, float | None], None]
"""Told what the run is doing and, if known, the share of it that is done."""


def retrain(
    desk: Desk,
    encoder: str,
    *,
    run_id: int | None = None,
    force: bool = False,
    time_budget_minutes: float | None = None,
    watch: Watcher | None = None,
) -> Run:
    """Carry out a new run, or a requested one, and return it finished: promoted, failed or other.

    Raises `Conflict` if another run is under way, or this one was already taken.
    """
    with try_lock(desk, runs.TRAINER_LOCK) as is_sole:
        with desk.transaction() as db:
            run = runs.begin(db, run_id) if is_sole else None
            options = TrainingOptions.load(db)
        if run is None:
            raise Conflict("A training run is already waiting or under way.")
        if time_budget_minutes:
            options = options.model_copy(update={"time_budget_minutes": time_budget_minutes})
        status, failure = RunStatus.FAILED, runs.INTERRUPTED
        try:
            status = _Retraining(desk, run, options, force, watch).carry_out(encoder)
        except Exception as error:
            failure = _failure(error, encoder)
        finally:
            with desk.transaction() as db:
                runs.end(db, run.id, status, failure if status is RunStatus.FAILED else None)
                run = db.get_one(Run, run.id)
    return run


def _failure(error: Exception, encoder: str) -> Sentence:
    if isinstance(error, EncoderUnavailable):
        return Sentence(
            translatable("No transformer stage was trained from {encoder}. {cause}"),
            {"encoder": encoder, "cause": str(error)},
        )
    cause = str(error)
    if not isinstance(error, ClassifierError | DeskError | OSError):
        # Any other message might quote a question.
        log.error("Training failed: %s", describe(error))
        cause = type(error).__name__
    return Sentence(translatable("Training failed: {cause}"), {"cause": cause})


@dataclass
class _Retraining:
    desk: Desk
    run: Run
    options: TrainingOptions
    force: bool
    watch: Watcher | None

    status: RunStatus = RunStatus.SKIPPED
    told: tuple[str, float] = ("", 0)
    store: ModelStore = field(init=False)
    material: Material = field(init=False)
    fingerprint: str = field(init=False)
    split: Split = field(init=False)
    # The model to beat, which changes when the fast stage is promoted.
    live: Loaded = field(init=False)
    ledger: Ledger = field(init=False)

    def carry_out(self, encoder: str) -> RunStatus:
        self._step(translatable("Reading the corpus and the desk's questions"))
        self.store = ModelStore(self.desk.settings)
        self._prune()
        with self.desk.transaction() as db:
            self.material = gather(db)
            count_traffic(db)
        if not self.material.labelled and self.material.taxonomy == default_taxonomy():
            self._say(
                translatable(
                    "There is nothing to learn from yet: import a corpus with topics, or let "
                    "muftis confirm and correct some."
                )
            )
            return self.status

        self.fingerprint = self.material.fingerprint()
        self.live = load_live(self.desk)
        self.ledger = self._live_ledger()
        self.split = split(self.material, self.ledger)
        tuned_from = self._encoder_to_use(encoder)
        if self._has_tried(tuned_from):
            self._say(
                translatable("Nothing has changed since the last run, so {version} stays live."),
                version=self.live.name,
            )
        elif tuned_from is None:
            self._put_forward(self._fast_stage())
        else:
            self._train_both_stages(tuned_from)
        return self.status

    def _encoder_to_use(self, encoder: str) -> str | None:
        if encoder.lower() == NO_ENCODER:
            return None
        if self.run.trigger is not Trigger.COMMAND and encoder == DEFAULT_ENCODER:
            try:
                require_neural_extra(encoder)
            except NeuralExtraMissing:
                # Installing without the extra is a choice, not a fault to be mailed every night.
                self._say(translatable("Without the 'neural' extra, only the fast stage trains."))
                return None
        return encoder

    def _has_tried(self, encoder: str | None) -> bool:
        """Whether the last such candidate had the same data. Damage calls for a new one."""
        last = sa.select(Version.fingerprint).order_by(Version.id.desc()).limit(1)
        with self.desk.sessions() as db:
            # Every candidate has a fast stage.
            fingerprint = db.scalar(last.where(Version.encoder == encoder) if encoder else last)
        is_sound = self.live.version_id == self.live.wanted_id
        return fingerprint == self.fingerprint and is_sound and not self.force

    def _live_version(self) -> Version | None:
        with self.desk.sessions() as db:
            return db.get(Version, self.live.version_id) if self.live.version_id else None

    def _fast_stage(self) -> Model:
        live = self._live_version()
        if live and live.fingerprint == self.fingerprint and not (live.encoder or self.force):
            return self.live.model
        self._step(translatable("Training the fast stage"))
        fast = train_fast(self.split.examples, self.material.taxonomy)
        self._step(translatable("Looking for doubtful labels"))
        note_doubtful_labels(self.desk, self.material, fast)
        return fast

    def _train_both_stages(self, encoder: str) -> None:
        """The fast stage serves meanwhile, unless it would displace a model that has both."""
        fast, is_untried = self._fast_stage(), not self._has_tried(None)
        verdict = self._judge(fast)
        is_held_back = self.live.model.encoder is not None
        if verdict.labels_are_noise or (is_untried and not is_held_back):
            self._put_forward(fast, verdict)
        if verdict.labels_are_noise:
            return
        workdir = self.desk.settings.home / "checkpoints"
        self._step(translatable("Training the transformer stage"))
        try:
            cascade = add_transformer(
                fast,
                self.split.examples,
                encoder=encoder,
                workdir=workdir,
                previous=self._last_tuned(encoder),
                time_budget_seconds=self.options.time_budget_minutes * 60,
                progress=self._step,
            )
        except EncoderUnavailable:
            if is_untried and is_held_back:
                self._put_forward(fast, verdict)
            raise
        self._put_forward(cascade, encoder=encoder)
        shutil.rmtree(workdir, ignore_errors=True)

    def _live_ledger(self) -> Ledger:
        version = self._live_version()
        if version is None or version.folder is None:
            return Ledger()
        with self.store.fetched(version.folder, version.checksums) as folder:
            return Ledger.load(folder / LEDGER)

    def _last_tuned(self, encoder: str) -> Model | None:
        """The weights to carry on from. Only an ancestor's are sure to be new to held-out rows."""
        if self.live.model.encoder == encoder:
            return self.live.model
        with self.desk.sessions() as db:
            line = [each for each in lineage(db) if each.id <= (self.live.version_id or 0)]
        tuned = next((each for each in line if each.encoder == encoder), None)
        try:
            return load_version(self.desk, tuned) if tuned else None
        except (ClassifierError, OSError) as error:
            log.warning("Fine-tuning starts afresh: %s", error)
            return None

    def _judge(self, model: Model) -> Verdict:
        self._step(translatable("Judging the new model"))
        return judge(model, self.live.model, self.ledger, self.split, clock.now())

    def _put_forward(
        self, model: Model, verdict: Verdict | None = None, encoder: str | None = None
    ) -> None:
        verdict = verdict or self._judge(model)
        version = self._register(encoder, verdict)
        if verdict.objection is None:
            self._promote(version, model, verdict)
        else:
            self._say(verdict.objection.template, **verdict.objection.values)
            self._say(translatable("{version} stays live."), version=self.live.name)
            if self.status is RunStatus.SKIPPED:
                self.status = RunStatus.KEPT

    def _register(self, encoder: str | None, verdict: Verdict) -> Version:
        tally = verdict.tally
        version = Version(
            run_id=self.run.id,
            parent_id=self.live.version_id,
            # Left out until it is promoted, so that a run which dies first is tried again.
            fingerprint=self.fingerprint if verdict.objection else "",
            encoder=encoder,
            labelled_rows=len(self.split.trained),
            held_out_rows=tally.rows,
            accuracy=tally.candidate if tally.rows else None,
            parent_accuracy=tally.live if tally.rows else None,
            settings={
                "release": release("fatwa-router"),
                "time_budget_minutes": self.options.time_budget_minutes if encoder else None,
                "weights": WEIGHTS,
                "labelled_rows": Counter(row.origin for row in self.split.trained),
                "unlabelled_rows": len(self.split.unlabelled),
            },
            taxonomy=taxonomy_record(self.material.taxonomy),
            figures=asdict(verdict.report) if verdict.report else {},
        )
        with self.desk.transaction() as db:
            db.add(version)
            db.flush()
            # Named before it is filled, so that pruning finds what a killed upload left.
            if verdict.objection is None:
                version.folder = f"{version.name}-{secrets.token_hex(4)}"
        return version

    def _promote(self, version: Version, model: Model, verdict: Verdict) -> None:
        assert version.folder
        ledger = self.ledger.after(self.split.trained, self.split.held_out)
        with self.store.draft() as draft:
            model.save(draft / MODEL)
            ledger.save(draft / LEDGER)
            checksums = self.store.put(draft, version.folder)
        # What workers will read is read once before they are told to.
        with self.store.fetched(version.folder, checksums) as folder:
            Model.load(folder / MODEL)

        with self.desk.transaction() as db:
            lock(db, runs.REGISTRY_LOCK)
            is_running = db.get_one(Run, self.run.id).status is RunStatus.RUNNING
            if not is_running or live_version_id(db) != self.live.wanted_id:
                raise Conflict("The live model was changed during the run, so it was left alone.")
            stored = db.get_one(Version, version.id)
            stored.checksums, stored.fingerprint = checksums, self.fingerprint
            switch(db, stored, db.get(User, self.run.requested_by_id or 0), "model.promoted")
            runs.say(db, self.run.id, _promoted(stored, self.live.name, verdict))
        self.live, self.ledger = Loaded(version.id, model, version.id), ledger
        self.status = RunStatus.PROMOTED
        self._prune()

    def _prune(self) -> None:
        self.store.clear_drafts()
        with self.desk.transaction() as db:
            lock(db, runs.REGISTRY_LOCK)
            surplus = surplus_versions(db, self.options.versions_kept)
            folders = [version.folder for version in surplus if version.folder]
            for version in surplus:
                version.folder = None
        self.store.remove(folders)

    def _say(self, template: str, /, **values: str | int) -> None:
        with self.desk.transaction() as db:
            runs.say(db, self.run.id, Sentence(template, values))

    def _step(self, step: str, done: float | None = None) -> None:
        if self.watch:
            self.watch(step, done)
        if step != self.told[0] or time.monotonic() - self.told[1] > PROGRESS_SECONDS:
            self.told = step, time.monotonic()
            # A busy database must not cost an hour's training.
            with suppress(sa.exc.OperationalError), self.desk.transaction() as db:
                db.execute(
                    sa.update(Run).where(Run.id == self.run.id).values(step=step, progress=done)
                )


def _promoted(version: Version, was: str, verdict: Verdict) -> Sentence:
    if not verdict.tally.rows:
        return Sentence(
            translatable("Promoted {version}, which has the desk's new topics."),
            {"version": version.name},
        )
    return verdict.tally.told(
        translatable(
            "Promoted {version}: {candidate} right on {rows} held-out questions, against {live} "
            "for {was}."
        ),
        version=version.name,
        was=was,
    )
