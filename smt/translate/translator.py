"""A noisy-channel model between two written languages."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import Self

from smt.base.saved import Saved
from smt.base.storage import Record
from smt.channels.stored import StoredChannel
from smt.lm.ngram import NgramModel
from smt.model.noisy_channel import NoisyChannel
from smt.model.paragraphs import best_combinations
from smt.search.beam import BeamSearch
from smt.text.lines import Text, read_batches, read_lines
from smt.text.orthography import Orthography
from smt.text.vocabulary import Vocabulary
from smt.translate.translation import Translation, assemble


@dataclass(frozen=True, eq=False)
class Translator(Saved):
    """The source text is what was observed, and its translation is what was hidden."""

    model: NoisyChannel
    source: Orthography
    target: Orthography
    training: Record = field(default_factory=dict)
    """How it was made: the preset, the size of the data, the dev score and the like."""

    KIND = "translator"

    def translate(self, line: str, *, beam: int | None = None) -> Translation:
        """Translate a sentence or a paragraph."""
        return self.nbest(line, 1, beam=beam)[0]

    def nbest(self, line: str, n: int, *, beam: int | None = None) -> list[Translation]:
        """Up to n distinct translations, best first."""
        return next(self.nbest_all(read_lines([line]), n, beam=beam))

    def translate_all(
        self, text: Text, *, beam: int | None = None, encoding: str = "utf-8"
    ) -> list[Translation]:
        """Translate each line of a file or a list, on all threads."""
        batches = read_batches(text, encoding)
        return [best for lines in batches for (best,) in self.nbest_all(lines, 1, beam=beam)]

    def nbest_all(
        self, lines: Sequence[str], n: int, *, beam: int | None = None
    ) -> Iterator[list[Translation]]:
        """`nbest` for each line in turn, on all threads."""
        search = self.model.search if beam is None else replace(self.model.search, beam=beam)
        by_line = [self.source.read(line) for line in lines]
        sentences = (segment.words for segments in by_line for segment in segments)
        lists = self.model.decode_all(sentences, n, search)
        for segments in by_line:
            distinct: dict[str, Translation] = {}
            for guesses in best_combinations(islice(lists, len(segments)), n):
                translation = assemble(segments, guesses, self.target)
                distinct.setdefault(translation.text, translation)
            yield list(distinct.values())

    def to_record(self) -> Record:
        prior, channel = self.model.prior, self.model.channel
        if not (isinstance(prior, NgramModel) and isinstance(channel, StoredChannel)):
            raise TypeError("only a model with a trained prior and channel can be saved")
        record = {
            "training": self.training,
            "source": self.source.to_record(),
            "target": self.target.to_record(),
            "weights": self.model.weights,
            "search": asdict(self.model.search),
            "prior": prior.to_record(),
            "channel": channel.to_record(),
        }
        if channel.hidden is not prior.vocabulary:
            record["hidden"] = channel.hidden.to_record()
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        prior = NgramModel.from_record(record["prior"])
        hidden = (
            Vocabulary.from_record(record["hidden"]) if "hidden" in record else prior.vocabulary
        )
        channel = StoredChannel.from_record(record["channel"], hidden)
        search = BeamSearch(**record["search"])
        model = NoisyChannel(prior, channel, weights=record["weights"], search=search)
        source, target = (Orthography.from_record(record[side]) for side in ("source", "target"))
        return cls(model, source, target, record["training"])
