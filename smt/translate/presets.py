"""The recipes that `train` offers. Each fills the same `NoisyChannel` with different tables."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from smt.align.costs import training_sample
from smt.align.ibm import IbmModel
from smt.align.joint import JointModel
from smt.align.links import Links
from smt.base import budget
from smt.base.arrays import Offsets
from smt.base.checkpoints import Checkpoints
from smt.base.progress import log
from smt.base.storage import Record
from smt.base.work import Parcel, Shelf
from smt.channels.distortion import distortion_limit
from smt.channels.guesses import GUESS_FEATURE, GUESS_WEIGHT
from smt.channels.phrases.table import INITIAL_WEIGHTS, phrase_channel
from smt.channels.stored import StoredChannel
from smt.channels.words import FAINT_LINK, word_channel
from smt.lm.classes import CLASS_FEATURE, ClassPrior
from smt.lm.ngram import NgramModel
from smt.model.noisy_channel import NoisyChannel
from smt.search.beam import BeamSearch
from smt.text.corpus import Corpus
from smt.translate.costs import Needs
from smt.translate.data import TrainingData
from smt.translate.dev import DevSet
from smt.translate.networks import add_networks
from smt.translate.priors import PriorRecipe
from smt.tuning.tuner import Tuned, tune_weights

# The confidence that makes a link. Where words move far, as between Japanese and English, only
# surer links leave room for enough phrases. The table is then large, so the prior is kept lean.
_PHRASE_LINK, _SURER_LINK, _FAR = 0.35, 0.5, 10
_KEPT_SHARE = 0.02  # Of the memory budget, for what waits between stages.
_TUNED_PARTS = "weights", "search", "classes", "rescorer"
_WEIGHTS_WITH_CLASSES = {CLASS_FEATURE: 0.7, "words": 1.0}  # Before tuning.


def default_search(distortion_limit: int) -> BeamSearch:
    """Freer word order needs a wider beam."""
    usual = BeamSearch(beam=200, options=20, margin=12.5)
    return usual.with_beam(min(max(4 * distortion_limit**2, 200), 1000))


@dataclass(frozen=True)
class Job:
    """One training run: its data, its settings and the stages that it has finished."""

    data: TrainingData
    prior: PriorRecipe
    distortion_limit: int | None
    word_classes: int
    seed: int
    checkpoints: Checkpoints
    needs: Needs
    ibm_model: str | None = None  # In place of the default aligner.
    notes: Record = field(default_factory=dict)
    """What the stages add to `Translator.training`."""

    def links(self, threshold: float) -> Links:
        def align() -> Record:
            x, t = self.data.source, self.data.target
            with budget.room_for(self.needs.aligning) as shelf:
                if self.ibm_model:
                    ibm = IbmModel.train(*training_sample(x, t), self.ibm_model)
                    return {"links": ibm.align(x, t)._asdict(), "perplexities": ibm.perplexities}
                joint = JointModel.train(*training_sample(x, t), shelf=shelf)
                links = joint.align(x, t, threshold)
                return {"links": links._asdict(), "perplexities": joint.perplexities}

        aligned = self.checkpoints.record("Aligning", align)
        history = self.notes["em_perplexity"] = {}
        for name, perplexity in aligned["perplexities"]:
            history.setdefault(name, []).append(perplexity)
        return Links(**aligned["links"])

    def train_prior(self, target: Corpus, name: str = "Prior", is_lean: bool = False) -> NgramModel:
        dev = self.data.dev.target if self.data.dev else None
        saving = NgramModel.to_record, NgramModel.from_record
        with budget.room_for(self.needs.prior):
            prior = self.checkpoints.stage(
                name, lambda: self.prior.train(target, dev, is_lean), *saving
            )
        prior.vocabulary = prior.vocabulary.or_equal(target.vocabulary)
        return prior

    def add_classes(self, model: NoisyChannel) -> NoisyChannel:
        if not self.word_classes:
            return model
        target = self.data.target

        def train() -> Record:
            return ClassPrior.train(target, self.data.kept, self.word_classes).to_record()

        with budget.room_for(self.needs.classes):
            record = self.checkpoints.record("Classes", train)
        classes = ClassPrior.from_record(record, target.vocabulary)
        return model.with_parts(classes=classes, weights=_WEIGHTS_WITH_CLASSES)

    def tune(self, model: NoisyChannel, dev: DevSet) -> tuple[NoisyChannel, Record]:
        def tune() -> Record:
            return tune_weights(model, list(dev.source), list(dev.target), self.seed)._asdict()

        with budget.room_for(self.needs.tuning):
            tuned = Tuned(**self.checkpoints.record("Tuning", tune))
            model = model.with_weights(tuned.weights)
            return model, tuned.report | dev.score(model, self.data.orthographies)


def classic(job: Job) -> tuple[NoisyChannel, Record]:
    """Bayes' rule itself: the word channel, an n-gram prior and unit weights."""
    x, t, links = job.data.source, job.data.target, job.links(FAINT_LINK)
    channel = job.checkpoints.stage(
        "Channel",
        lambda: word_channel(x, t, links, job.distortion_limit),
        StoredChannel.to_record,
        lambda record: StoredChannel.from_record(record, t.vocabulary),
    )
    search = replace(default_search(channel.reordering.limit), options=50)
    return NoisyChannel(job.train_prior(t), channel, search=search), {}


def standard(job: Job, with_networks: bool = False) -> tuple[NoisyChannel, Record]:
    """Phrases, a longer prior and tuned weights."""
    with Shelf(_KEPT_SHARE * budget.limit()) as shelf:
        tables, data = _PhraseTables.of(job, shelf), job.data
        model = tables.model(data.kept)
        if (dev := data.dev) is None:
            log.info(
                "Too few pairs to hold some out for tuning, so the weights are the usual ones."
            )
            if with_networks:
                log.info("For the same reason there are no networks. A dev set would bring them.")
            return model, {}
        model = job.add_classes(model)
        if with_networks:
            with budget.room_for(job.needs.tuning):
                model = add_networks(model, data, job.seed, job.checkpoints, job.notes)
        model, report = job.tune(model, dev)
        if len(data.held_out):  # They have done their work, and the model may learn from them too.
            kept = {part: getattr(model, part) for part in _TUNED_PARTS}
            del model  # To make room for the next.
            model = tables.model(np.arange(len(data.source)), " from all pairs").with_parts(**kept)
        return model, report


@dataclass(frozen=True)
class _PhraseTables:
    """Builds the standard model. Large links and channels are shelved until they are used."""

    job: Job
    shelf: Shelf
    links: Parcel[Links]
    limit: int
    moves_far: bool

    @classmethod
    def of(cls, job: Job, shelf: Shelf) -> _PhraseTables:
        links = job.links(_PHRASE_LINK)
        needed = distortion_limit(job.data.source.sentences, job.data.target.sentences, links)
        limit = needed if job.distortion_limit is None else job.distortion_limit
        if needed >= _FAR:
            links = links.where(links.confidence > _SURER_LINK)
        return cls(job, shelf, shelf.put(links), limit, needed >= _FAR)

    def model(self, rows: Offsets, suffix: str = "") -> NoisyChannel:
        """Untuned, and from these pairs."""
        job = self.job

        def kept[Pairs: (Corpus, Links)](whole: Pairs) -> Pairs:
            return whole.take(rows) if len(rows) < len(job.data.source) else whole

        def count() -> Record:
            with budget.room_for(job.needs.channel) as shelf:
                x, links = kept(job.data.source), kept(self.links.open())
                return phrase_channel(x, t, links, self.limit, shelf).to_record()

        t = kept(job.data.target)
        record = self.shelf.put(job.checkpoints.record(f"Phrases{suffix}", count))
        prior = job.train_prior(t, f"Prior{suffix}", is_lean=self.moves_far)
        channel = replace(StoredChannel.from_record(record.open(), t.vocabulary), guesses=True)
        weights = {GUESS_FEATURE: GUESS_WEIGHT} | INITIAL_WEIGHTS
        return NoisyChannel(prior, channel, weights=weights, search=default_search(self.limit))


PRESETS: dict[str, tuple[Callable[[Job], tuple[NoisyChannel, Record]], int]] = {
    "standard": (standard, 5),
    "best": (partial(standard, with_networks=True), 5),
    "classic": (classic, 3),
}
"""Each preset's recipe, and the order of its prior."""
