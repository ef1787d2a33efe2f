"""What the corrector and the tagger share: each way of asking is a case of `nbest_all`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from smt.text.lines import Text, read_batches


class LineDecoder[Line, Answer](ABC):
    """Answers lines. A line is a string, or whatever else `Line` allows."""

    @abstractmethod
    def nbest_all(
        self, lines: Sequence[str | Line], n: int, *, beam: int | None = None
    ) -> Iterator[list[Answer]]: ...

    def nbest(self, line: str | Line, n: int) -> list[Answer]:
        """Up to n answers, best first."""
        return next(self.nbest_all([line], n))

    def _best_of_each(self, text: Text, encoding: str) -> list[Answer]:
        batches = read_batches(text, encoding)
        return [best for lines in batches for (best,) in self.nbest_all(lines, 1)]
