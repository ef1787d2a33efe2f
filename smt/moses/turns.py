"""Moses's kinds of lexicalised reordering, each a coarser view of our eight turns."""

from itertools import product
from typing import NamedTuple

from smt.options import ENTER, LEAVE, ORIENTATIONS

# The classes in the order of Moses's columns, then the class of each of our orientations.
_CLASSES = {
    "msd": (("monotone", "swap", "discontinuous"), (0, 1, 2, 2)),
    "mslr": (("monotone", "swap", "backward", "forward"), (0, 1, 3, 2)),
    "monotonicity": (("monotone", "other"), (0, 1, 1, 1)),
    "leftright": (("right", "left"), (0, 1, 0, 1)),
}
_SIDES = {"backward": (ENTER,), "forward": (LEAVE,), "bidirectional": (ENTER, LEAVE)}
_SIDE_NAMES = {ENTER: "enter", LEAVE: "leave"}
_DEFAULTS = {"wbe", "phrase", "allff", "fe"}


class TurnModel(NamedTuple):
    orientations: str
    direction: str
    by_target: bool = True  # Whether the scores depend on the target phrase as well.

    @classmethod
    def parse(cls, name: str) -> TurnModel | None:
        """From a name such as wbe-msd-bidirectional-fe-allff, if we can score that kind."""
        parts = set(name.lower().replace("unidirectional", "backward").split("-")) - _DEFAULTS
        classes, sides = parts & _CLASSES.keys(), parts & _SIDES.keys()
        if len(classes) != 1 or len(sides) > 1 or parts - classes - sides - {"f"}:
            return None
        return cls(min(classes), min(sides, default="backward"), "f" not in parts)

    @classmethod
    def of(cls, turn_features: tuple[str, ...]) -> TurnModel | None:
        """The kind whose `turn_features` these are."""
        kinds = (cls(*kind) for kind in product(_CLASSES, _SIDES))
        return next((kind for kind in kinds if kind.turn_features == turn_features), None)

    @property
    def name(self) -> str:
        return f"wbe-{self.orientations}-{self.direction}-{'fe' if self.by_target else 'f'}-allff"

    @property
    def features(self) -> tuple[str, ...]:
        """Our name for each of Moses's columns."""
        pairs = product(_SIDES[self.direction], _CLASSES[self.orientations][0])
        return tuple(f"{_SIDE_NAMES[side]} {name}" for side, name in pairs)

    @property
    def columns(self) -> dict[int, int]:
        """Moses's column for each of our turns that is scored."""
        names, classes = _CLASSES[self.orientations]
        return {
            side + turn: k * len(names) + column
            for k, side in enumerate(_SIDES[self.direction])
            for turn, column in enumerate(classes)
        }

    @property
    def turn_features(self) -> tuple[str, ...]:
        """The feature that each turn adds to. One that is not scored adds its zero to the first."""
        return tuple(self.features[self.columns.get(turn, 0)] for turn in range(2 * ORIENTATIONS))
