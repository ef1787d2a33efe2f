"""A line as the search must see it: sentences with pins, and what lies around them.

*Walls* (line breaks, block tags and, in a message, the gaps between columns) cut a line into
*passages*. Walls and the space beside them are copied. Within a passage, paired tags are set
aside, and each other piece of markup is one word that is pinned to itself.
"""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from smt.channels.pinned import Pin, Pinned
from smt.text.markup import find_markup, is_sequential
from smt.text.orthography import Orthography, Segment, Span
from smt.translate.glossary import Glossary, Term
from smt.translate.tags import Element, Match, is_block, nest, pair_tags

_BREAK = re.compile(r"\n")
_BREAK_OR_COLUMN = re.compile(r"[\n\r\t\v\f\a\b]|(?<![.!?]) {2,}| {3,}")
# 1月 is January, so its digit is no number to keep.
_NUMBER = re.compile(r"[-+]?\d+(?:[-.,:/]\d+)*")
_MONTH = re.compile(r"(?:[1-9]|1[0-2])月")
_SWITCH = re.compile(r"--[a-z][a-z0-9-]+|-[A-Za-z]")
_SWITCHES = re.compile(r"\s*--?[A-Za-z0-9]\S*(?: (?:-\S+|[A-Z_]+,?))*\s*")  # -s SIZE, --size=SIZE
_DIGIT_OR_DASH = re.compile(r"[\d-]")
# Beside markup these are syntax, and one more or fewer would change how the text is parsed.
_SIGNS = ("%", "{", "}", "<", ">", "`", "$", "\\")


@dataclass
class Sentence:
    segment: Segment
    words: list[str]  # For the search: `Pinned`, if anything is.
    pins: dict[int, Pin] = field(default_factory=dict)
    terms: dict[int, str] = field(default_factory=dict)  # How the glossary writes a word.
    in_order: list[int] = field(default_factory=list)  # Words that may not change places.
    groups: list[Span] = field(default_factory=list)  # Runs of words that should stay together.


class Passage(NamedTuple):
    before: str  # Copied.
    sentences: list[Sentence]
    elements: list[Element]


class Reader(NamedTuple):
    source: Orthography
    glossary: Glossary | None
    is_message: bool  # Whether lines belong to a program, which cares for columns and signs.

    def passages(self, line: str) -> list[Passage]:
        """The last passage holds only what is copied after the last word."""
        if self.source.pretokenized:
            return [Passage("", [self._sentence(s, {}) for s in self.source.read(line)], [])]
        markup = find_markup(line)
        pairs = pair_tags(match for match in markup if match.lastgroup == "tag")
        passages, copied = [], ""
        walls = [(0, 0), *self._walls(line, markup, pairs), (len(line), len(line))]
        starts, openings = [m.start() for m in markup], [a.start() for a, _ in pairs]
        for (wall, start), (end, _) in pairwise(walls):
            inside = markup[bisect_left(starts, start) : bisect_left(starts, end)]
            paired = pairs[bisect_left(openings, start) : bisect_left(openings, end)]
            text = line[start:end]
            passage = self._passage(text, start, inside, paired)
            if not passage.sentences or (self.is_message and _SWITCHES.fullmatch(text)):
                copied += line[wall:end]
                continue
            if start:
                _continue_sentence(passage.sentences[0])
            passages.append(
                passage._replace(before=copied + line[wall:start] + leading_space(text))
            )
            copied = trailing_space(text)
        return [*passages, Passage(copied, [], [])]

    def _walls(
        self, line: str, markup: list[Match], pairs: list[tuple[Match, Match]]
    ) -> list[Span]:
        """So are half a pair at an end of the line, and a pair with a wall between them."""
        starts, walls = [match.start() for match in markup], []
        for gap in (_BREAK_OR_COLUMN if self.is_message else _BREAK).finditer(line):
            before = bisect_right(starts, gap.start())
            if not before or markup[before - 1].end() <= gap.start():
                walls.append(gap.span())
        walls = sorted(walls + [m.span() for m in markup if m.lastgroup == "tag" and is_block(m)])
        paired = {tag for pair in pairs for tag in pair}
        edges = len(leading_space(line)), len(line.rstrip())
        split = [
            match.span()
            for match in markup[:1] + markup[-1:]
            if match.lastgroup == "tag" and match not in paired and not match[0].endswith("/>")
            if match.start() == edges[0] or match.end() == edges[1]
        ]
        split += [
            tag.span()
            for pair in pairs
            if bisect_left(walls, pair[0].span()) < bisect_left(walls, pair[1].span())
            for tag in pair
        ]
        return sorted({*walls, *split})

    def _passage(
        self, text: str, offset: int, markup: list[Match], pairs: list[tuple[Match, Match]]
    ) -> Passage:
        def span(match: Match) -> Span:
            return match.start() - offset, match.end() - offset

        pairs = [(a, b) for a, b in pairs if _has_words(text[span(a)[1] : span(b)[0]])]
        aside = {span(tag) for pair in pairs for tag in pair}
        kept = {span(match): match for match in markup if span(match) not in aside}
        segments = self.source.read(text, whole=kept, skipped=aside)
        sentences = [self._sentence(segment, kept) for segment in segments]
        if not pairs:
            return Passage("", sentences, [])
        spans = [place for sentence in sentences for place in sentence.segment.spans]
        starts, ends = [start for start, _ in spans], [end for _, end in spans]
        elements = []
        for a, b in pairs:
            first, last = bisect_right(ends, span(a)[1]), bisect_left(starts, span(b)[0])
            elements.append(Element(a[0], b[0], first, last))
        _add_groups(sentences, elements)
        return Passage("", sentences, nest(elements))

    def _sentence(self, segment: Segment, kept: dict[Span, Match]) -> Sentence:
        terms = list(self.glossary.find(segment)) if self.glossary else []
        if kept:
            terms = [t for t in terms if kept.keys().isdisjoint(segment.spans[t.first : t.last])]
        elif self.source.pretokenized and not terms:
            return Sentence(segment, segment.words)
        segment, places = _merge_terms(segment, terms)
        sentence, words = Sentence(segment, segment.words), segment.words
        signs = _SIGNS if kept or self.is_message else ()
        if not self.source.pretokenized and (signs or _DIGIT_OR_DASH.search("".join(words))):
            for at, word in enumerate(words):
                match = kept.get(segment.spans[at])
                if match or word in signs or self._is_literal(words, at):
                    sentence.pins[at] = Pin((word,))
                if match and is_sequential(match):
                    sentence.in_order.append(at)
        for at, term in zip(places, terms, strict=True):
            sentence.pins[at], sentence.terms[at] = Pin(term.words, forced=True), term.text
        if sentence.pins or signs:
            sentence.words = Pinned(words, sentence.pins, signs)
        return sentence

    def _is_literal(self, words: list[str], at: int) -> bool:
        if _NUMBER.fullmatch(words[at]):
            return not _MONTH.fullmatch("".join(words[at : at + 2]))
        return self.is_message and _SWITCH.fullmatch(words[at]) is not None


def sentences_of(passages: list[Passage]) -> list[Sentence]:
    return [sentence for passage in passages for sentence in passage.sentences]


def leading_space(text: str) -> str:
    return text[: len(text) - len(text.lstrip())]


def trailing_space(text: str) -> str:
    return text[len(text.rstrip()) :]


def _continue_sentence(sentence: Sentence) -> None:
    """After a wall, a word in lower case goes on with a sentence, and must get no capital."""
    if sentence.segment.surfaces[0].islower():
        sentence.segment = replace(sentence.segment, starts_lower=True)


def _has_words(text: str) -> bool:
    """A pair around nothing but space or other tags has no words to follow."""
    return any(c.isprintable() and not c.isspace() for c in re.sub(r"<[^<>]*>", "", text))


def _merge_terms(segment: Segment, terms: list[Term]) -> tuple[Segment, list[int]]:
    """Make one word of each term, and say which words those are."""
    if not terms:
        return segment, []
    words, surfaces, spans = list(segment.words), list(segment.surfaces), list(segment.spans)
    places, removed = [], 0
    for term in terms:
        at = slice(term.first - removed, term.last - removed)
        words[at], surfaces[at] = [" ".join(words[at])], [" ".join(surfaces[at])]
        spans[at] = [(spans[at][0][0], spans[at][-1][1])]
        places.append(at.start)
        removed += term.last - term.first - 1
    return Segment(words, surfaces, spans, segment.starts_lower), places


def _add_groups(sentences: list[Sentence], elements: list[Element]) -> None:
    first = 0
    for sentence in sentences:
        last = first + len(sentence.words)
        inside = (e for e in elements if first <= e.first < last and e.last <= last)
        sentence.groups = [(e.first - first, e.last - first) for e in inside]
        first = last
