"""A Moses model as a translator that gives every derivation the score that Moses gives it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from smt.base.errors import InputError
from smt.base.progress import stage
from smt.base.storage import PathLike
from smt.channels.stored import StoredChannel
from smt.channels.unknown import UNKNOWN_FEATURE
from smt.lm.ngram import NgramModel
from smt.model.noisy_channel import NoisyChannel
from smt.moses.escapes import unescape
from smt.moses.functions import PHRASES, PRIOR, SINGLE_FEATURES, TABLE, TURNS, WORDS, convert
from smt.moses.ini import Configuration, read_configuration
from smt.moses.table_reader import read_phrase_table, read_turns
from smt.options import Reordering
from smt.search.beam import MAX_BEAM
from smt.text.orthography import Orthography
from smt.translate.presets import default_search
from smt.translate.translator import Translator

_KENLM_BINARY = b"mmap lm "


def import_moses(ini: PathLike) -> Translator:
    """Read a moses.ini and its text files. The translator takes and gives tokenised plain text."""
    config = read_configuration(Path(ini))
    files = {kind: config.file(kind) for kind in (PRIOR, TABLE, TURNS) if kind in config.functions}
    with stage("Language model"):
        prior = _read_prior(files[PRIOR])
    with stage("Phrase table"):
        channel = _read_channel(config, files, prior)
    options = min(config.table_limit or MAX_BEAM, MAX_BEAM)
    search = replace(default_search(config.distortion_limit), options=options)
    model = NoisyChannel(prior, channel, weights=_weights(config), search=search)
    names = {kind: function.name for kind, function in config.functions.items()}
    plain = Orthography(pretokenized=True)
    return Translator(model, plain, plain, {"moses": names})


def _read_prior(path: Path) -> NgramModel:
    with path.open("rb") as file:
        if file.read(len(_KENLM_BINARY)) == _KENLM_BINARY:
            raise InputError(f"{path} is a KenLM binary; name its ARPA file in moses.ini instead")
    return NgramModel.from_arpa(path, unescape)


def _read_channel(
    config: Configuration, files: dict[str, Path], prior: NgramModel
) -> StoredChannel:
    scores, turns = _features(config, TABLE), config.turns
    source, hidden, options, keys = read_phrase_table(
        files[TABLE], len(scores), config.longest_phrase, bool(turns and turns.by_target)
    )
    if turns:
        options = options._replace(turns=read_turns(files[TURNS], turns, keys))
    # Sharing the prior's vocabulary saves storing a second one.
    if (ids := prior.vocabulary.ids_from(hidden)[options.hidden]).all():
        hidden, options = prior.vocabulary, options._replace(hidden=ids)
    words = np.diff(options.offsets).astype(np.float32)
    options = options._replace(
        features=np.column_stack([options.features, words, np.ones_like(words)])
    )
    counts = SINGLE_FEATURES[WORDS], SINGLE_FEATURES[PHRASES]
    columns = dict.fromkeys(scores, 0.0) | dict.fromkeys(counts, 1.0)
    reordering = Reordering.linear(config.distortion_limit, turns.turn_features if turns else ())
    vocabularies = source.vocabulary, hidden
    return StoredChannel.from_options(vocabularies, source.sentences, options, columns, reordering)


def _weights(config: Configuration) -> dict[str, float]:
    """A function that moses.ini leaves out has no weight, but copying a word always costs."""
    theirs = dict.fromkeys(SINGLE_FEATURES.values(), 0.0) | {UNKNOWN_FEATURE: 1.0}
    for kind, function in config.functions.items():
        theirs.update(zip(_features(config, kind), function.weights, strict=True))
    return dict(zip(theirs, convert(theirs, list(theirs)), strict=True))


def _features(config: Configuration, kind: str) -> tuple[str, ...]:
    """Our names for a function's scores."""
    if kind == TABLE:
        return tuple(f"table {k + 1}" for k in range(len(config.functions[TABLE].weights)))
    if kind == TURNS and config.turns:
        return config.turns.features
    return (SINGLE_FEATURES[kind],)
