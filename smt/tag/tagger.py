"""A tagger: an n-gram prior over tags, and a channel in which tags emit words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from smt.base.errors import InputError
from smt.base.saved import Saved
from smt.base.storage import Record
from smt.channels.emissions import WEIGHTS, EmissionChannel
from smt.lm.ngram import NgramModel
from smt.model.lines import LineDecoder
from smt.model.noisy_channel import NoisyChannel
from smt.model.paragraphs import best_combinations
from smt.search.beam import BeamSearch
from smt.tag.tagged import read_tagged
from smt.text.corpus import Corpus, Words, words_of
from smt.text.lines import Text, name_of
from smt.text.vocabulary import FIRST_WORD

MAX_TAGS = 5000

_SEARCH = BeamSearch(beam=50, options=20)


@dataclass(frozen=True)
class Tagging:
    """A tag for each word of a sentence."""

    words: tuple[str, ...]
    tags: tuple[str, ...]
    score: float

    @property
    def text(self) -> str:
        return " ".join(map("_".join, zip(self.words, self.tags, strict=True)))

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, Any]:
        return {"text": self.text, **vars(self)}


class Tagger(Saved, LineDecoder[Words, Tagging]):
    """Labels each token of a sentence that is already split into tokens."""

    KIND = "tagger"

    def __init__(self, prior: NgramModel, channel: EmissionChannel) -> None:
        self._prior, self._channel = prior, channel
        self.model = NoisyChannel(prior, channel, weights=WEIGHTS, search=_SEARCH)

    @classmethod
    def train(cls, text: Text, *, order: int = 3, encoding: str = "utf-8") -> Self:
        """Learn from a file or lines of `word_TAG` sentences, or of a word and a tag each."""
        sentences = read_tagged(text, encoding)
        words = Corpus.of([word for word, _ in sentence] for sentence in sentences)
        tags = Corpus.of([tag for _, tag in sentence] for sentence in sentences)
        if (count := len(tags.vocabulary) - FIRST_WORD) > MAX_TAGS:
            raise InputError(
                f"{name_of(text)} has {count:,} different tags, and the limit is {MAX_TAGS:,}"
            )
        return cls(NgramModel.train(tags, order), EmissionChannel.train(words, tags))

    def tag(self, sentence: Words) -> Tagging:
        return self.nbest(sentence, 1)[0]

    def tag_all(self, text: Text, *, encoding: str = "utf-8") -> list[Tagging]:
        """Tag each line of a file or a list, on all threads."""
        return self._best_of_each(text, encoding)

    def nbest_all(
        self, lines: Sequence[Words], n: int, *, beam: int | None = None
    ) -> Iterator[list[Tagging]]:
        """`nbest` for each line in turn, on all threads."""
        search = self.model.search.with_beam(beam)
        sentences = [tuple(words_of(line)) for line in lines]
        lists = self.model.decode_all(sentences, n, search)
        for words, guesses in zip(sentences, lists, strict=True):
            readings = best_combinations([guesses], n)
            yield [Tagging(words, guess.words, guess.score) for (guess,) in readings]

    def to_record(self) -> Record:
        return {"prior": self._prior.to_record(), "channel": self._channel.to_record()}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        prior = NgramModel.from_record(record["prior"])
        return cls(prior, EmissionChannel.from_record(record["channel"], prior.vocabulary))
