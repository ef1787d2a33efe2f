"""Raw text in, natural text out: how one side of a corpus is written.

Reading is normalise, tokenise, truecase and split into sentences. Writing undoes them. The
modules that do the work are imported on first use, as pretokenised text needs none of them.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Self

from smt.base import shards
from smt.base.storage import Record
from smt.text.corpus import Corpus
from smt.text.languages import normalize_language, sample_of, unspaced_language
from smt.text.lines import read_batches
from smt.text.markup import is_markup
from smt.text.normalizer import normalize, preferred_marks
from smt.text.packed import Lines
from smt.text.punctuation import is_wordlike, paired_marks
from smt.text.truecaser import Truecaser, capitalize

if TYPE_CHECKING:
    from smt.text.tokenizer import Token, Tokenizer

Span = tuple[int, int]
GIVEN = -2  # In place of a source token: the user said how to write this word.

_JAPANESE_DICTIONARY = 220 << 20


@dataclass(frozen=True)
class Segment:
    """One sentence of an input line."""

    words: list[str]  # The forms that the model knows: normalised and truecased.
    surfaces: list[str]  # Each token exactly as typed.
    spans: list[tuple[int, int]]  # Each token's character offsets in the line.
    starts_lower: bool = False  # Whether the writer left out a capital that is usual.


@dataclass(frozen=True, eq=False)
class Orthography:
    """Immutable and safe to share between threads. Until trained, it leaves case alone."""

    language: str | None = None
    pretokenized: bool = False
    truecaser: Truecaser | None = field(default=None, repr=False)
    marks: dict[str, str] = field(default_factory=dict, repr=False)  # See `preferred_marks`.

    def __post_init__(self) -> None:
        object.__setattr__(self, "language", normalize_language(self.language))

    @classmethod
    def train(
        cls, lines: list[str] | Lines, language: str | None = None, pretokenized: bool = False
    ) -> tuple[Self, Corpus]:
        """Learn how the lines are written, and encode them."""
        if pretokenized:
            orthography = cls(language, pretokenized)
            return orthography, orthography.encode(lines)
        sample = sample_of(lines)
        untrained = cls(language or unspaced_language([sample]))
        corpus = untrained.encode(lines)
        truecaser = Truecaser.train(corpus)
        trained = cls(untrained.language, False, truecaser, preferred_marks(sample))
        return trained, truecaser.recase_corpus(corpus)

    def encode(self, lines: list[str] | Lines) -> Corpus:
        """One sentence for each line, of the words that `read` finds in it."""
        corpus = Corpus.from_batches(read_batches(lines))
        if self.pretokenized:
            return corpus
        each = shards.map_shards if self.language == "ja" else shards.map_python
        corpus = corpus.map_words(self._words_of, each)
        return self.truecaser.recase_corpus(corpus) if self.truecaser else corpus

    def read(
        self, line: str, whole: Collection[Span] = (), skipped: Collection[Span] = ()
    ) -> list[Segment]:
        """The sentences of a line; none if it is blank.

        In raw text each span of `whole` is one token, left as it is, and those `skipped` are none.
        """
        if self.pretokenized:
            spans = [match.span() for match in re.finditer(r"\S+", line)]
            return [Segment(line.split(), line.split(), spans)] if spans else []
        from smt.text.splitter import split_sentences

        tokens, at = [], 0
        for start, end in sorted([*whole, *skipped]):
            tokens += self._tokenizer.tokens(line, at, start)
            tokens += [(line[start:end], start, end)] * ((start, end) in whole)
            at = end
        tokens += self._tokenizer.tokens(line, at)
        words = [word for word, _, _ in tokens]
        words = self.truecaser.recase(words) if self.truecaser else words
        if whole:
            words = [t[0] if t[1:] in whole else w for t, w in zip(tokens, words, strict=True)]
        return [
            self._segment(line, tokens[first:last], words[first:last])
            for first, last in split_sentences(tokens, self._tokenizer.is_abbreviation)
        ]

    def write(self, words: list[str], copied: list[int], source: Segment) -> str:
        """The translation of `source` as natural text.

        `copied[k]` is the source token whose surface `words[k]` is, or -1. Those stay as typed,
        and so does a word marked GIVEN, but for a capital at the start of a sentence.
        """
        if self.pretokenized or not words:
            return " ".join(words)
        return "".join(map(str.__add__, *self.lay_out(words, copied, source), strict=False))

    def lay_out(
        self, words: list[str], copied: list[int], source: Segment
    ) -> tuple[list[str], list[str]]:
        """What `write` joins in raw text: the gap before each word, and the word as it is spelt."""
        from smt.text.detokenizer import gaps_between, keep_spacing

        plain = ["X" if is_markup(word) else normalize(word)[0] or word for word in words]
        gaps = gaps_between(plain, self.language)[: len(words)]
        keep_spacing(gaps, words, copied, source.surfaces, source.spans)
        capitals = self._capitals(plain, source)
        spelt = self._spell(words, capitals)
        for k, origin in enumerate(copied):
            if origin == GIVEN and k in capitals:
                spelt[k] = capitalize(words[k], self.language)
            elif origin != -1:
                spelt[k] = words[k]
        return gaps, spelt

    def join(self, sentences: list[str]) -> str:
        """Written sentences as one line."""
        return self.sentence_gap.join(filter(None, sentences))

    @property
    def sentence_gap(self) -> str:
        return "" if self.language in ("ja", "zh") and not self.pretokenized else " "

    @property
    def nbytes(self) -> int:
        """The memory that reading takes and keeps."""
        return _JAPANESE_DICTIONARY if self.language == "ja" and not self.pretokenized else 0

    def to_record(self) -> Record:
        return {
            "language": self.language,
            "pretokenized": self.pretokenized,
            "truecaser": self.truecaser and self.truecaser.to_record(),
            "marks": self.marks,
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        truecaser = Truecaser.from_record(record["truecaser"]) if record["truecaser"] else None
        orthography = cls(None, record["pretokenized"], truecaser, record["marks"])
        # The code is normal already, and checking it would load the table of all languages.
        object.__setattr__(orthography, "language", record["language"])
        return orthography

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        from smt.text.tokenizer import Tokenizer

        return Tokenizer(self.language)

    def _words_of(self, chunk: str) -> Sequence[str]:
        """Unlike the tokenizer's own method, this can be sent to a cluster."""
        return self._tokenizer.words(chunk)

    def _segment(self, line: str, tokens: list[Token], words: list[str]) -> Segment:
        surfaces = [line[start:end] for _, start, end in tokens]
        first = next(filter(is_wordlike, surfaces), "")
        is_usual = self.truecaser is None or self.truecaser.capitalizes
        starts_lower = is_usual and capitalize(first, self.language) != first
        return Segment(words, surfaces, [token[1:] for token in tokens], starts_lower)

    def _capitals(self, words: list[str], source: Segment) -> set[int]:
        """The words that take a capital because they start a sentence."""
        from smt.text.splitter import sentence_starters

        if source.starts_lower or not (self.truecaser and self.truecaser.capitalizes):
            return set()
        return set(sentence_starters(words, self._tokenizer.is_abbreviation))

    def _spell(self, words: list[str], capitals: set[int]) -> list[str]:
        """The model's words as the training text would have typed them."""
        spelt = [capitalize(w, self.language) if k in capitals else w for k, w in enumerate(words)]
        if "'" in self.marks:
            openers = [k for k in paired_marks(words) if words[k] == "'"]
            spelt = ["‘" if k in openers else w.replace("'", "’") for k, w in enumerate(spelt)]
        return [self.marks.get(word, word) for word in spelt]
