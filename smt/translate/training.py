"""From parallel text to a translator, and from a translator to a better tuned one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from smt.align.ibm import METHODS
from smt.base import budget, work
from smt.base.checkpoints import Checkpoints, folder_in
from smt.base.errors import InputError, require_range
from smt.base.progress import log, stage
from smt.base.storage import PathLike, check_destination
from smt.formats.pairs import Request
from smt.formats.reading import Parallel, read_bitext
from smt.lm.automaton import MAX_ORDER
from smt.lm.classes import MAX_CLASSES, USUAL_CLASSES
from smt.lm.ngram import NgramModel
from smt.options import MAX_DISTORTION
from smt.text.lines import Text, read_batches
from smt.text.packed import Lines
from smt.translate.costs import training_needs
from smt.translate.data import Dev, TrainingData, dev_lines_of, read_training_data
from smt.translate.dev import DevSet, announce
from smt.translate.presets import PRESETS, Job
from smt.translate.priors import PriorRecipe
from smt.translate.translator import Translator
from smt.tuning.tuner import tune_weights

_MAX_SEED = 2**63


def train(
    source: Parallel,
    target: Text | None = None,
    *,
    output: PathLike | None = None,
    preset: str = "standard",
    dev: Dev | None = None,
    pretokenized: bool = False,
    source_language: str | None = None,
    target_language: str | None = None,
    target_text: Sequence[PathLike | Sequence[str]] = (),
    lm: NgramModel | PathLike | None = None,
    order: int | None = None,
    word_classes: int = USUAL_CLASSES,
    ibm_model: str | None = None,
    distortion_limit: int | None = None,
    seed: int = 0,
    columns: Sequence[str | int] | None = None,
    encoding: str = "utf-8",
) -> Translator:
    """Train a translator on two files, or two lists of strings, with one sentence a line.

    With no `target`, `source` holds both sides: it is a file in any format, a folder, a list of
    those, or a list of (source, target) pairs. So may `dev`.

    Languages come from the files unless they are given. `dev` is held-out text to tune
    on. `target_text` lists more texts for the prior, and `lm` is a ready one. With `output`, the
    model is saved there, and an interrupted run resumes from its last finished stage.
    """
    if preset not in PRESETS:
        raise InputError(f"the preset must be one of {', '.join(PRESETS)}, not {preset}")
    if ibm_model and (preset != "classic" or ibm_model not in METHODS):
        raise InputError(f"an IBM model is for the classic preset, and one of {', '.join(METHODS)}")
    recipe, usual_order = PRESETS[preset]
    order = usual_order if order is None else order
    require_range("the order", order, 1, MAX_ORDER)
    require_range("the number of word classes", word_classes, 0, MAX_CLASSES)
    require_range("the distortion limit", distortion_limit or 0, 0, MAX_DISTORTION)
    require_range("the seed", seed, 0, _MAX_SEED)
    if output is not None:
        check_destination(output)
    with stage("Reading"), work.by_default(folder_in(output)):
        hold_out = None if preset == "classic" else np.random.default_rng(seed)
        request = Request(encoding, (source_language, target_language), columns)
        data = read_training_data((source, target), dev, request, pretokenized, hold_out)
        log.info("%s", data)
        texts = [target_text] if isinstance(target_text, str) else target_text
        extra = [
            data.orthographies[1].encode(Lines(read_batches(text, encoding))) for text in texts
        ]
        ready = lm if lm is None or isinstance(lm, NgramModel) else NgramModel.load(lm)
        prior = PriorRecipe(order, extra, ready)
        prior.check(data.target)
    settings = preset, ibm_model, distortion_limit, word_classes, seed
    checkpoints = Checkpoints(output, [*settings, *_inputs(data, prior)])
    held = data.nbytes + sum(text.nbytes for text in extra)
    with budget.holding(held), work.by_default(folder_in(output)):
        needs = training_needs(data, prior, preset, bool(ibm_model))
        budget.require(*needs)
        job = Job(data, prior, distortion_limit, word_classes, seed, checkpoints, needs, ibm_model)
        model, report = recipe(job)
    if data.dev and not report:
        report = data.dev.score(model, data.orthographies)
    record = {"preset": preset} | data.account | job.notes | report
    translator = Translator(model, *data.orthographies, record, data.memory)
    if output is not None:
        translator.save(output)
        checkpoints.clear()
    announce(report)
    return translator


def tune(
    translator: Translator,
    source: Parallel,
    target: Text | None = None,
    *,
    source_language: str | None = None,
    target_language: str | None = None,
    seed: int = 0,
    columns: Sequence[str | int] | None = None,
    encoding: str = "utf-8",
) -> Translator:
    """The same tables under weights tuned on these pairs, such as a sample of a new domain."""
    require_range("the seed", seed, 0, _MAX_SEED)
    model, sides = translator.model, (translator.source, translator.target)
    languages = source_language or sides[0].language, target_language or sides[1].language
    text = read_bitext(source, target, Request(encoding, languages, columns))
    dev = DevSet.of(*dev_lines_of(text), sides)
    dev.check_direction(sides, model.channel.observed, model.channel.hidden)
    if "words" not in model.weights:  # Under Bayes' rule, length has no weight of its own.
        model = model.with_parts(channel=model.channel.counting_words(), weights={"words": 0.0})
    with stage("Tuning"):
        tuned = tune_weights(model, list(dev.source), list(dev.target), seed)
    model = model.with_weights(tuned.weights)
    report = tuned.report | dev.score(model, sides)
    announce(report)
    return replace(translator, model=model, training=translator.training | report)


def _inputs(data: TrainingData, prior: PriorRecipe) -> Iterator[object]:
    """Everything that a stage's result depends on."""
    dev = (data.dev.source, data.dev.target) if data.dev else ()
    for corpus in (data.source, data.target, *dev, *prior.extra):
        yield from (*corpus.sentences, *corpus.vocabulary.spans)
    yield from (prior.order, data.held_out)
    if prior.ready:
        yield from (prior.ready.arcs.view(np.uint8), *prior.ready.vocabulary.spans)
