"""The recipes that `train` offers. Each fills the same `NoisyChannel` with different tables."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from smt.align.ibm import IbmModel
from smt.align.joint import JointModel
from smt.align.links import Links
from smt.base.checkpoints import Checkpoints
from smt.base.progress import log
from smt.base.storage import Record
from smt.channels.distortion import distortion_limit
from smt.channels.guesses import GUESS_FEATURE, GUESS_WEIGHT
from smt.channels.phrases.table import INITIAL_WEIGHTS, phrase_channel
from smt.channels.stored import StoredChannel
from smt.channels.words import FAINT_LINK, word_channel
from smt.lm.ngram import NgramModel
from smt.model.noisy_channel import NoisyChannel
from smt.search.beam import BeamSearch
from smt.text.corpus import Corpus
from smt.translate.data import TrainingData
from smt.translate.dev import DevSet
from smt.translate.networks import add_networks
from smt.translate.priors import PriorRecipe
from smt.tuning.tuner import Tuned, tune_weights

# The confidence that makes a link. Where words move far, as between Japanese and English, only
# surer links leave room for enough phrases. The table is then large, so the prior is kept lean.
_PHRASE_LINK, _SURER_LINK, _FAR = 0.35, 0.5, 10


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
    seed: int
    checkpoints: Checkpoints
    ibm_model: str | None = None  # In place of the default aligner.
    notes: Record = field(default_factory=dict)
    """What the stages add to `Translator.training`."""

    def links(self, threshold: float) -> Links:
        def align() -> Record:
            x, t = self.data.source, self.data.target
            if self.ibm_model:
                ibm = IbmModel.train(x, t, self.ibm_model)
                return {"links": ibm.align(x, t)._asdict(), "perplexities": ibm.perplexities}
            joint = JointModel.train(x, t)
            links = joint.align(x, t, threshold)
            return {"links": links._asdict(), "perplexities": joint.perplexities}

        aligned: Record = self.checkpoints.stage("Aligning", align, dict, dict)
        history = self.notes["em_perplexity"] = {}
        for name, perplexity in aligned["perplexities"]:
            history.setdefault(name, []).append(perplexity)
        return Links(**aligned["links"])

    def train_prior(self, target: Corpus, name: str = "Prior", is_lean: bool = False) -> NgramModel:
        dev = self.data.dev.target if self.data.dev else None
        saving = NgramModel.to_record, NgramModel.from_record
        prior = self.checkpoints.stage(
            name, lambda: self.prior.train(target, dev, is_lean), *saving
        )
        prior.vocabulary = prior.vocabulary.or_equal(target.vocabulary)
        return prior

    def tune(
        self, model: NoisyChannel, dev: DevSet, name: str = "Tuning"
    ) -> tuple[NoisyChannel, Record]:
        tuned = self.checkpoints.stage(
            name,
            lambda: tune_weights(model, list(dev.source), list(dev.target), self.seed),
            Tuned._asdict,
            lambda record: Tuned(**record),
        )
        return model.with_weights(tuned.weights), {"tuning_bleu": tuned.history}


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
    data, links = job.data, job.links(_PHRASE_LINK)
    needed = distortion_limit(data.source.sentences, data.target.sentences, links)
    limit = needed if job.distortion_limit is None else job.distortion_limit
    if needed >= _FAR:
        links = links.where(links.confidence > _SURER_LINK)

    def build(rows: np.ndarray, weights: dict[str, float], suffix: str = "") -> NoisyChannel:
        x, t = data.source.take(rows), data.target.take(rows)
        channel = job.checkpoints.stage(
            f"Phrases{suffix}",
            lambda: phrase_channel(x, t, links.take(rows), limit),
            StoredChannel.to_record,
            lambda record: StoredChannel.from_record(record, t.vocabulary),
        )
        channel = replace(channel, guesses=True)
        prior = job.train_prior(t, f"Prior{suffix}", is_lean=needed >= _FAR)
        return NoisyChannel(
            prior,
            channel,
            weights={GUESS_FEATURE: GUESS_WEIGHT} | weights,
            search=default_search(limit),
        )

    everything = np.arange(len(data.source))
    if (dev := data.dev) is None:
        log.info("Too few pairs to hold some out for tuning, so the weights are the usual ones.")
        return build(everything, INITIAL_WEIGHTS), {}
    model = build(np.delete(everything, data.held_out), INITIAL_WEIGHTS)
    model, report = job.tune(model, dev)
    if with_networks:
        model = add_networks(model, data, job.seed, job.checkpoints, job.notes)
        model, more = job.tune(model, dev, "Tuning the networks")
        report["tuning_bleu"] += more["tuning_bleu"]
    report |= dev.score(model, data.orthographies)
    if len(data.held_out):  # They have done their work, and the model may learn from them too.
        settings = {"weights": model.weights, "search": model.search, "rescorer": model.rescorer}
        model = build(everything, INITIAL_WEIGHTS, " from all pairs")
        model = NoisyChannel(model.prior, model.channel, **settings)
    return model, report


PRESETS = {
    "standard": (standard, 5),
    "best": (partial(standard, with_networks=True), 5),
    "classic": (classic, 3),
}
"""Each preset's recipe, and the order of its prior."""
