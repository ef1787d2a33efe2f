"""Training data: the columns of a frame that a model uses, encoded once for each setting."""

import math
from dataclasses import dataclass, field, replace

from smt.base.errors import InputError
from smt.channels.product import Block
from smt.classify.columns import Column
from smt.classify.frame import Frame
from smt.classify.settings import Settings


@dataclass(eq=False)
class Design:
    frame: Frame
    kinds: dict[str, str]  # By column; none is "ignore".
    _encoded: dict[tuple[object, ...], tuple[Column, Block]] = field(default_factory=dict)

    @classmethod
    def of(cls, frame: Frame, kinds: dict[str, str]) -> Design:
        used = {name: kind for name, kind in kinds.items() if kind != "ignore"}
        if not used:
            raise InputError(f"{frame.source} has no column to learn from, besides its labels")
        return cls(frame, used)

    def encode(self, settings: Settings) -> tuple[list[Column], list[Block]]:
        pairs = [self._encode(name, kind, settings) for name, kind in self.kinds.items()]
        return [column for column, _ in pairs], [block for _, block in pairs]

    def thinned(self, most: int) -> Design:
        """With at most so many columns of each kind, from all through the table."""
        kinds: dict[str, str] = {}
        for kind in dict.fromkeys(self.kinds.values()):
            names = [name for name in self.kinds if self.kinds[name] == kind]
            kinds |= dict.fromkeys(names[:: math.ceil(len(names) / most)], kind)
        return self if len(kinds) == len(self.kinds) else replace(self, kinds=kinds)

    @property
    def characters(self) -> int:
        """The size of all the text."""
        texts = (self.frame.strings(name) for name, kind in self.kinds.items() if kind == "text")
        return sum(sum(map(len, text)) for text in texts)

    def _encode(self, name: str, kind: str, settings: Settings) -> tuple[Column, Block]:
        key = (name, settings.features, settings.channel == "ngram") if kind == "text" else (name,)
        if key not in self._encoded:
            self._encoded[key] = Column.learn(self.frame, name, kind, settings)
        return self._encoded[key]
