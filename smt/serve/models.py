"""The models that are served, and which of them a request means."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, Self

from langcodes.registry_parser import parse_registry
from starlette.exceptions import HTTPException

from smt.classify.classifier import Classifier
from smt.loading import load
from smt.text.languages import normalize_language
from smt.translate.revising import Reviser
from smt.translate.translator import Translator

_CODE = r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]{2,8})*"
_PRIVATE = re.compile("q[a-t][a-z]")  # ISO 639 keeps these codes for private use.
_WITH_LANGUAGES = re.compile(rf"({_CODE}):({_CODE})=(.+)", re.DOTALL)


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    is_known: bool = True
    """If not, the code is a private one, and the model answers to any real one too."""

    def likeness(self, code: str) -> int:
        """3 for the same code, 2 for the same language, 1 if it might be, and otherwise 0."""
        ours, theirs = self.code.lower(), code.lower().replace("_", "-")
        if ours.partition("-")[0] == theirs.partition("-")[0]:
            return 3 if ours == theirs else 2
        return 0 if self.is_known or _PRIVATE.fullmatch(theirs) else 1


@dataclass(frozen=True, eq=False)
class Pair:
    """A translator under its name and languages."""

    name: str
    translator: Translator
    source: Language
    target: Language

    @cached_property
    def reviser(self) -> Reviser:
        return Reviser(self.translator)

    def likeness(self, source: str, target: str) -> int:
        return self.source.likeness(source) * self.target.likeness(target)


@dataclass(frozen=True)
class Models:
    pairs: dict[str, Pair]
    classifiers: dict[str, Classifier]

    @classmethod
    def load(cls, arguments: Iterable[str]) -> Self:
        """Each argument is FOLDER or SOURCE:TARGET=FOLDER. A model is named after its folder."""
        models, names = cls({}, {}), _language_names()
        private = (f"q{chr(97 + k // 26)}{chr(97 + k % 26)}" for k in count())

        def language(code: str | None, otherwise: str) -> Language:
            if code is None:
                return Language(next(private), otherwise, is_known=False)
            name = names.get(normalize_language(code) or "", code)
            return Language(code, f"{name} ({code})" if "-" in code else name)

        for argument in arguments:
            given = _WITH_LANGUAGES.fullmatch(argument)
            folder = given[3] if given else argument
            model = load(folder, ["translator"] if given else ["translator", "classifier"])
            name = models._unused_name(Path(folder).resolve().name)
            if isinstance(model, Classifier):
                models.classifiers[name] = model
                continue
            codes = given.groups()[:2] if given else (model.source.language, model.target.language)
            sides = language(codes[0], f"{name} source"), language(codes[1], f"{name} target")
            models.pairs[name] = Pair(name, model, *sides)
        return models

    @cached_property
    def languages(self) -> dict[str, Language]:
        return {side.code: side for p in self.pairs.values() for side in (p.source, p.target)}

    def pair(self, name: str | None) -> Pair:
        return _named(self.pairs, name, "translator")

    def classifier(self, name: str | None) -> Classifier:
        return _named(self.classifiers, name, "classifier")

    def among(self, name: str | None) -> list[Pair]:
        return list(self.pairs.values()) if name is None else [self.pair(name)]

    def between(self, source: str, target: str, name: str | None = None) -> Pair | None:
        """The first of the models that fit best. None if a served language is to stay as it is."""
        best = max(self.among(name), key=lambda p: p.likeness(source, target), default=None)
        if best and best.likeness(source, target) > 3:
            return best
        sides = self.languages.values()
        if any(min(side.likeness(source), side.likeness(target)) > 1 for side in sides):
            return None
        if best and best.likeness(source, target):
            return best
        for code in source, target:
            if not any(side.likeness(code) for side in sides):
                raise HTTPException(400, f"{code} is not supported")
        raise HTTPException(400, f"{target} is not available as a target language from {source}")

    def _unused_name(self, name: str) -> str:
        numbered = (f"{name}-{k}" if k > 1 else name for k in count(1))
        return next(n for n in numbered if n not in self.pairs and n not in self.classifiers)


def _named[Model](models: Mapping[str, Model], name: str | None, kind: str) -> Model:
    """A name is only ever a key. It may be left out where there is no choice."""
    if not models:
        raise HTTPException(400, f"No {kind} is served")
    if name is None and len(models) == 1:
        return next(iter(models.values()))
    if name is None or name not in models:
        raise HTTPException(400, f"Invalid request: model must be one of {', '.join(models)}")
    return models[name]


def _language_names() -> dict[str, str]:
    entries: Iterable[Any] = parse_registry()
    languages = (entry for entry in entries if entry["Type"] == "language")
    return {entry["Subtag"]: entry["Description"][0].split(" (")[0] for entry in languages}
