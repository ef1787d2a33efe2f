"""A translator's features as Moses's feature functions, for moses.ini and for n-best lists."""

from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

from smt.base.errors import ModelError
from smt.channels.stored import StoredChannel
from smt.lm.classes import CLASS_FEATURE
from smt.moses.escapes import escape
from smt.moses.functions import (
    DISTORTION,
    PHRASES,
    PRIOR,
    SINGLE_FEATURES,
    TABLE,
    TURNS,
    UNKNOWNS,
    WORDS,
    convert,
    table_features,
)
from smt.moses.turns import TurnModel
from smt.translate.translation import Translation
from smt.translate.translator import Translator

NETWORKS = "Networks"  # In n-best lists only: Moses has no such function.
_CLASSES = "Classes"  # Nor this.

_USUAL_NAMES = {
    kind: "TranslationModel0" if kind == TABLE else "LM0" if kind == PRIOR else f"{kind}0"
    for kind in (UNKNOWNS, WORDS, PHRASES, TABLE, TURNS, DISTORTION, PRIOR)
}


class Scores(NamedTuple):
    """Moses's name for a function, and ours for each of its scores."""

    name: str
    features: tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    functions: dict[str, Scores]  # By kind. An imported model keeps its own names and order.
    turns: TurnModel | None  # Moses's kind of reordering model, if the translator's is one.

    @classmethod
    def of(cls, translator: Translator) -> Self:
        if not isinstance(translator, Translator):
            raise ModelError("only a translator has a form in Moses")
        channel, weights = translator.model.channel, translator.model.weights
        if not isinstance(channel, StoredChannel):
            raise ModelError("only a translator with a trained channel has a form in Moses")
        turns = TurnModel.of(channel.reordering.turn_features)
        features: dict[str, tuple[str, ...]]
        features = {kind: (name,) for kind, name in SINGLE_FEATURES.items() if name in weights}
        scores = [name for name in channel.columns if name not in SINGLE_FEATURES.values()]
        numbered = table_features(len(scores))  # An imported model keeps them in any order.
        features[TABLE] = numbered if set(numbered) == set(scores) else tuple(scores)
        listed = {CLASS_FEATURE, *chain.from_iterable(features.values())}
        features[TURNS] = turns.features if turns else tuple(w for w in weights if w not in listed)
        names = dict(translator.training.get("moses", _USUAL_NAMES))
        for kind, name in _USUAL_NAMES.items():  # Tuning may weigh one that moses.ini left out.
            if any(weights[feature] for feature in features.get(kind, ())):
                names.setdefault(kind, name)
        rescorer = translator.model.rescorer
        used = {kind: Scores(names[kind], features[kind]) for kind in names if features.get(kind)}
        if translator.model.classes:
            used[_CLASSES] = Scores(f"{_CLASSES}0", (CLASS_FEATURE,))
        if rescorer:
            used[NETWORKS] = Scores(f"{NETWORKS}0", rescorer.feature_names)
        return cls(used, turns)

    def nbest_line(self, number: int, translation: Translation) -> str:
        """Like Moses, this counts lines from 0 and shows new words only in the total."""
        scores = " ".join(
            f"{name}= " + " ".join(f"{x:g}" for x in convert(translation.features, features))
            for kind, (name, features) in self.functions.items()
            if kind != UNKNOWNS
        )
        text = translation.text.replace("|||", escape("|||"))
        return f"{number} ||| {text} ||| {scores} ||| {translation.score:g}"
