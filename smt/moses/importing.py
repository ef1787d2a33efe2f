"""A Moses model as a translator that gives every derivation the score that Moses gives it."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from smt.base.arrays import narrowed
from smt.base.errors import InputError
from smt.base.packing import Packed
from smt.base.progress import stage
from smt.base.storage import PathLike
from smt.channels.stored import StoredChannel
from smt.channels.unknown import UNKNOWN_FEATURE
from smt.lm.arpa_sections import is_kenlm_binary
from smt.lm.ngram import NgramModel
from smt.model.noisy_channel import NoisyChannel
from smt.moses.escapes import unescape
from smt.moses.functions import (
    PHRASES,
    PRIOR,
    SINGLE_FEATURES,
    TABLE,
    TURNS,
    convert,
    table_features,
)
from smt.moses.ini import Configuration, read_configuration
from smt.moses.overlaps import overlap
from smt.moses.table_reader import read_phrase_table, read_turns
from smt.options import Reordering
from smt.search.beam import MAX_BEAM, BeamSearch
from smt.text.orthography import Orthography
from smt.translate.translator import Translator

_BEAM, _MARGIN = 1000, 17.0  # At least as thorough as Moses at its default pop limit.


def import_moses(ini: PathLike) -> Translator:
    """Read a moses.ini and its text files. The translator takes and gives tokenised plain text."""
    config = read_configuration(Path(ini))
    files = {kind: config.file(kind) for kind in (PRIOR, TABLE, TURNS) if kind in config.functions}
    with stage("Language model"):
        prior = _read_prior(files[PRIOR])
    with stage("Phrase table"):
        channel = _read_channel(config, files, prior)
    options = min(config.table_limit or MAX_BEAM, MAX_BEAM)
    search = BeamSearch(_BEAM, options, _MARGIN)
    model = NoisyChannel(prior, channel, weights=_weights(config), search=search)
    names = {kind: function.name for kind, function in config.functions.items()}
    plain = Orthography(pretokenized=True)
    return Translator(model, plain, plain, {"moses": names})


def _read_prior(path: Path) -> NgramModel:
    if is_kenlm_binary(path):
        raise InputError(f"{path} is a KenLM binary; name its ARPA file in moses.ini instead")
    return NgramModel.from_arpa(path, unescape)


def _read_channel(
    config: Configuration, files: dict[str, Path], prior: NgramModel
) -> StoredChannel:
    scores, turns = _features(config, TABLE), config.turns
    source, counts, hidden, listing, keys = read_phrase_table(
        files[TABLE], len(scores), config.longest_phrase, bool(turns and turns.by_target)
    )
    if turns:
        listing = listing._replace(turns=(read_turns(files[TURNS], turns, keys),))
    # Sharing the prior's vocabulary saves storing a second one.
    if (text := prior.vocabulary.ids_from(hidden)[listing.text]).all():
        hidden, listing = prior.vocabulary, listing._replace(text=narrowed(text))
    text, starts = overlap(source.sentences)
    channel = StoredChannel.build(
        (source.vocabulary, hidden),
        (text, starts, source.sentences.lengths),
        counts,
        listing._replace(features=(*listing.features, _ones(len(keys)))),
        dict.fromkeys(scores, 0.0) | {SINGLE_FEATURES[PHRASES]: 1.0},
        Reordering.linear(config.distortion_limit, turns.turn_features if turns else ()),
    )
    return _sharing_codes(channel.counting_words())


def _ones(count: int) -> Packed:
    return Packed(np.zeros(count, np.uint8), np.ones((1, 1), np.float32))


def _sharing_codes(channel: StoredChannel) -> StoredChannel:
    """Join columns into blocks wherever that takes less room. This changes their order."""
    blocks: list[Packed] = []
    names: list[list[str]] = []
    for name, column in zip(channel.columns, channel.listing.features, strict=True):
        for k, block in enumerate(blocks):
            joined = Packed.of(np.hstack([block.book[block.codes], column.book[column.codes]]))
            if _size(joined) < _size(block) + _size(column):
                blocks[k] = joined
                names[k].append(name)
                break
        else:
            blocks.append(column)
            names.append([name])
    columns = {name: channel.columns[name] for name in chain.from_iterable(names)}
    listing = channel.listing._replace(features=tuple(blocks))
    return replace(channel, listing=listing, columns=columns)


def _size(block: Packed) -> int:
    return block.codes.nbytes + block.book.nbytes


def _weights(config: Configuration) -> dict[str, float]:
    """A function that moses.ini leaves out has no weight, but copying a word always costs."""
    theirs = dict.fromkeys(SINGLE_FEATURES.values(), 0.0) | {UNKNOWN_FEATURE: 1.0}
    for kind, function in config.functions.items():
        theirs.update(zip(_features(config, kind), function.weights, strict=True))
    return dict(zip(theirs, convert(theirs, list(theirs)), strict=True))


def _features(config: Configuration, kind: str) -> tuple[str, ...]:
    """Our names for a function's scores."""
    if kind == TABLE:
        return table_features(len(config.functions[TABLE].weights))
    if kind == TURNS and config.turns:
        return config.turns.features
    return (SINGLE_FEATURES[kind],)
