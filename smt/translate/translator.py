"""A noisy-channel model between two written languages."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Self

from smt.base.errors import InputError
from smt.base.saved import Saved
from smt.base.shards import map_lines
from smt.base.storage import Record
from smt.channels.stored import StoredChannel
from smt.lm.classes import ClassPrior
from smt.lm.ngram import NgramModel
from smt.model.noisy_channel import NoisyChannel
from smt.model.paragraphs import best_combinations
from smt.model.rescoring import Rescorer
from smt.search.beam import BeamSearch
from smt.text.lines import Text, read_batches, read_lines
from smt.text.markup import placeholders
from smt.text.orthography import Orthography
from smt.text.vocabulary import Vocabulary
from smt.translate.constraints import ConstrainedSearch
from smt.translate.glossary import Glossary, Terms
from smt.translate.memory import Memory
from smt.translate.passages import Passage, Reader, leading_space, sentences_of, trailing_space
from smt.translate.translation import Translation, assemble


@dataclass(frozen=True, eq=False)
class Translator(Saved):
    """The source text is what was observed, and its translation is what was hidden."""

    model: NoisyChannel
    source: Orthography
    target: Orthography
    training: Record = field(default_factory=dict)
    """How it was made: the preset, the size of the data, the dev score and the like."""
    memory: Memory | None = field(default=None, repr=False)
    uses_memory: bool = False
    glossary: Glossary | None = field(default=None, repr=False)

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
        """Translate each line of a file or a list, on all threads or on the cluster."""
        lists = map_lines(
            lambda _, lines: self.nbest_all(lines, 1, beam=beam), read_batches(text, encoding)
        )
        return [best for (best,) in lists]

    def translate_messages(
        self, messages: Sequence[str], *, beam: int | None = None
    ) -> list[Translation]:
        """Translate a program's strings, which keep their line breaks, columns and switches."""
        return [best for (best,) in self.nbest_all(messages, 1, beam=beam, as_messages=True)]

    def nbest_all(
        self, lines: Sequence[str], n: int, *, beam: int | None = None, as_messages: bool = False
    ) -> Iterator[list[Translation]]:
        """`nbest` for each line in turn, on all threads."""
        search = self.model.search.with_beam(beam)
        reader = Reader(self.source, self.glossary, as_messages)
        by_line = [self._recall(line, reader.passages(line)) for line in lines]
        sentences = [s for line in by_line if isinstance(line, list) for s in sentences_of(line)]
        lists = self._search.decode_all(sentences, n, search)
        for passages in by_line:
            if isinstance(passages, Translation):
                yield [passages]
                continue
            distinct: dict[str, Translation] = {}
            for guesses in best_combinations(islice(lists, len(sentences_of(passages))), n):
                translation = assemble(passages, guesses, self.target)
                distinct.setdefault(translation.text, translation)
            yield list(distinct.values())

    def texts(self, lines: Sequence[str], *, beam: int | None = None) -> Iterator[str]:
        """Only the text of each line's translation. For pretokenised text this is the quickest."""
        if self.source.pretokenized and not (self.glossary or self.uses_memory):
            return self.model.texts(lines, self.model.search.with_beam(beam))
        return (best.text for (best,) in self.nbest_all(lines, 1, beam=beam))

    def with_glossary(self, terms: Terms, encoding: str = "utf-8") -> Self:
        """The same translator, but using these terms wherever they occur. They are not saved."""
        return replace(self, glossary=Glossary(terms, self.source, self.target, encoding))

    def with_memory(self) -> Self:
        """The same translator, but answering a line that it was trained on as training did."""
        if self.memory is None:
            raise InputError("this model has no translation memory, as it was not trained by smt")
        return replace(self, uses_memory=True)

    @cached_property
    def _search(self) -> ConstrainedSearch:
        return ConstrainedSearch(self.model, not self.source.pretokenized, bool(self.glossary))

    def _recall(self, line: str, passages: list[Passage]) -> Translation | list[Passage]:
        """The memory's answer, unless it would lose the line's layout or go against a term."""
        if not (self.uses_memory and self.memory) or (text := self.memory.recall(line)) is None:
            return passages
        sentences = sentences_of(passages)
        terms = (term.lower() for sentence in sentences for term in sentence.terms.values())
        if "\n" in line.strip() or not all(term in text.lower() for term in terms):
            return passages
        source_words = tuple(word for sentence in sentences for word in sentence.segment.surfaces)
        target_words = tuple(word for part in self.target.read(text) for word in part.surfaces)
        if not self.source.pretokenized:
            if placeholders(text) != placeholders(line):
                return passages
            text = leading_space(line) + text + trailing_space(line)
        features = dict.fromkeys(self.model.weights, 0.0)
        return Translation(text, 0.0, features, source_words, target_words, ())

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
        if self.model.classes:
            record["classes"] = self.model.classes.to_record()
        if self.model.rescorer:
            record["rescorer"] = self.model.rescorer.to_record()
        if self.memory:
            record["memory"] = self.memory._asdict()
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        prior = NgramModel.from_record(record["prior"])
        hidden = prior.vocabulary
        if "hidden" in record:
            hidden = Vocabulary.from_record(record["hidden"])
        channel = StoredChannel.from_record(record["channel"], hidden)
        classes, rescorer = record.get("classes"), record.get("rescorer")
        model = NoisyChannel(
            prior,
            channel,
            weights=record["weights"],
            search=BeamSearch(**record["search"]),
            classes=classes and ClassPrior.from_record(classes, hidden),
            rescorer=rescorer and Rescorer.from_record(rescorer, channel.splitter),
        )
        source, target = (Orthography.from_record(record[side]) for side in ("source", "target"))
        memory = Memory.from_record(record["memory"]) if "memory" in record else None
        return cls(model, source, target, record["training"], memory)
