"""From parallel text to a translator."""

from dataclasses import replace

from smt.base.errors import InputError, require_range
from smt.base.progress import log, stage
from smt.channels.words import word_channel
from smt.lm.automaton import MAX_ORDER
from smt.lm.ngram import NgramModel
from smt.model.noisy_channel import NoisyChannel
from smt.options import MAX_DISTORTION
from smt.search.beam import BeamSearch
from smt.text.lines import Text
from smt.translate.data import TrainingData, read_training_data
from smt.translate.translator import Translator

PRESETS = ("classic",)


def train(
    source: Text,
    target: Text,
    *,
    preset: str = "classic",
    dev: tuple[Text, Text] | None = None,
    pretokenized: bool = False,
    source_language: str | None = None,
    target_language: str | None = None,
    order: int | None = None,
    distortion_limit: int | None = None,
    encoding: str = "utf-8",
) -> Translator:
    """Train a translator on two files, or two lists of strings, with one sentence a line.

    Languages come from the files' extensions unless they are given. `dev` is held-out text,
    on which the model's BLEU is reported.
    """
    if preset not in PRESETS:
        raise InputError(f"the preset must be one of {', '.join(PRESETS)}, not {preset}")
    require_range("the order", 1 if order is None else order, 1, MAX_ORDER)
    require_range("the distortion limit", distortion_limit or 0, 0, MAX_DISTORTION)
    with stage("Reading"):
        languages = source_language, target_language
        data = read_training_data(source, target, dev, languages, pretokenized, encoding)
    model = _classic(data, order or 3, distortion_limit)
    translator = Translator(model, *data.orthographies, {"preset": preset, **data.account})
    return _with_dev_score(translator, *data.dev) if data.dev else translator


def _classic(data: TrainingData, order: int, distortion_limit: int | None) -> NoisyChannel:
    """Bayes' rule itself: the word channel, an n-gram prior and unit weights."""
    with stage("Channel"):
        channel = word_channel(data.source, data.target, limit=distortion_limit)
    with stage("Prior"):
        prior = NgramModel.train(data.target, order)
    return NoisyChannel(
        prior, channel, search=BeamSearch(50 * max(channel.reordering.limit, 4), 50, 12)
    )


def _with_dev_score(translator: Translator, source: list[str], target: list[str]) -> Translator:
    from smt.metrics.evaluation import evaluate

    output = [translation.text for translation in translator.translate_all(source)]
    side = translator.target
    scores = evaluate(output, target, pretokenized=side.pretokenized, language=side.language)
    log.info("Dev BLEU %.1f, chrF %.1f", scores.bleu, scores.chrf)
    figures = {"dev_bleu": round(scores.bleu, 2), "dev_chrf": round(scores.chrf, 2)}
    return replace(translator, training={**translator.training, **figures})
