"""The classifier: rows and labels as users have them, around a NoisyChannel."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from smt.base.arrays import Array, Doubles
from smt.base.errors import InputError, require_range
from smt.base.saved import Saved
from smt.base.storage import Record
from smt.classify.derived import FeatureFunction, numeric_columns, with_derived
from smt.classify.design import Design
from smt.classify.estimator import Estimator
from smt.classify.evaluation import Report
from smt.classify.explanation import Explanation, explain
from smt.classify.files import is_file, read_frame, read_like
from smt.classify.frame import Frame
from smt.classify.kinds import infer_kinds
from smt.classify.labels import label_text, label_texts, number_labels
from smt.classify.layout import Layout, column_named
from smt.classify.settings import COUNT_CHANNELS, KIND_OF_CHANNEL
from smt.classify.training import Trained
from smt.classify.weighting import as_counts
from smt.model.candidates import LabelScores
from smt.model.noisy_channel import NoisyChannel
from smt.text.table import list_names

_SAVED_SETTINGS = ("channel", "features", "weighting", "smoothing", "discriminative", "penalty")


@dataclass(eq=False, kw_only=True)
class Classifier(Estimator, Saved):
    """argmax P(x | label) P(label), for text and tables.

    Cross-validation chooses the settings that are None. Giving `smoothing` (or `penalty`, for a
    discriminative model) turns it off, and the others then take their textbook values.

    >>> Classifier().fit(["win cash now", "see you at noon"], ["spam", "ham"]).predict(["cash"])
    array(['spam'], dtype='<U4')
    """

    KIND = "classifier"

    channel: str | None = None
    features: str | None = None
    weighting: str | None = None
    smoothing: float | None = None
    priors: Mapping[Any, float] | str | None = None
    """P(label) for each label, or "uniform". Otherwise they are counted."""
    kinds: Mapping[Any, str] | None = None
    derived: Mapping[str, FeatureFunction] | None = None
    """More columns, each a function of the row. They are not saved: set them again on loading."""
    discriminative: bool = False
    penalty: float | None = None

    if TYPE_CHECKING:  # Learnt by `fit`, so not fields.
        classes_: Array = field(init=False)
        layout_: Layout = field(init=False)
        trained_: Trained = field(init=False)

    def fit(self, X: Any, y: Any = None, *, label: str | int | None = None) -> Self:
        """Learn from rows whose labels are `y`, or are in the column `label`.

        Rows whose label is None or empty join in by EM.
        """
        given = self.smoothing is not None or self.penalty is not None
        return self._fit(X, y, label, [], may_tune=not given, fewest=2)

    def partial_fit(
        self, X: Any, y: Any = None, classes: Any = None, *, label: str | int | None = None
    ) -> Self:
        """Add the counts of more rows, which may bring new words, categories and labels."""
        more = [] if classes is None else list(classes)
        if not self.__sklearn_is_fitted__():
            return self._fit(X, y, label, more, may_tune=False, fewest=1)
        frame = _with_rows(self.read(X))
        classes, truth = number_labels(self._answers(frame, y), [*self.classes_, *more])
        labels = list(map(label_text, classes))
        trained = self.trained_.updated(self._derive(frame), labels, truth)
        self.trained_, self.classes_ = self._with_priors(trained), classes
        return self

    def predict(self, X: Any) -> Array:
        best = self.scores(X).best  # This says so if nothing is learnt yet.
        return self.classes_[best]

    def predict_proba(self, X: Any) -> Doubles:
        """P(label | x), with a column for each of `classes_`."""
        return self.scores(X).posteriors

    def predict_log_proba(self, X: Any) -> Doubles:
        return self.scores(X).log_posteriors

    def scores(self, X: Any) -> LabelScores:
        """The prior, the likelihoods and the posteriors."""
        frame = self._derive(self.read(X))
        return self.model.score_labels(self.trained_.encode(frame))

    def explain(self, X: Any, most: int = 10) -> list[Explanation]:
        """For each row, Bayes' rule and the `most` features that weighed most."""
        frame = self._derive(self.read(X))
        if len(self.classes_) < 2:
            raise InputError("the model knows only one label, so there is nothing to explain")
        return list(explain(self.model, self.trained_.columns, self.trained_.encode(frame), most))

    def evaluate(self, X: Any, y: Any = None) -> Report:
        """Compare predictions with `y` or the label column, on the rows that have a label."""
        frame = self.read(X)
        answers, labels = self._answers(frame, y), self.trained_.labels
        texts = label_texts(answers, labels)
        pairs = zip(answers, self.scores(frame).best.tolist(), strict=True)
        known = [(texts[right], labels[guess]) for right, guess in pairs if texts[right]]
        if not known:
            raise InputError(f"{frame.source} has no labels to compare with")
        if {right for right, _ in known}.isdisjoint(labels):
            raise InputError(
                f"{frame.source} has labels such as {known[0][0][:40]!r}, "
                f"but the model's are {list_names(labels)}"
            )
        return Report.of(*zip(*known, strict=True))

    def score(self, X: Any, y: Any = None) -> float:
        """Accuracy, from 0 to 1."""
        return self.evaluate(X, y).accuracy

    @property
    def model(self) -> NoisyChannel:
        self._require_fitted()
        return self.trained_.model

    def read(self, X: Any) -> Frame:
        """Rows under the names of the model's columns, to pass to several methods."""
        self._require_fitted()
        if isinstance(X, Frame) and X.is_matched:
            return X
        if "counts" in self.layout_.kinds.values() and not is_file(X):
            X = _as_one_matrix(Frame.of(X))
        return replace(read_like(X, self.layout_, self.trained_.labels), is_matched=True)

    def summary(self) -> Record:
        """What was learnt and how, as JSON values."""
        trained, weights = self.trained_, self.model.channel.weights.tolist()
        kinds = self.layout_.kinds | {column.name: column.kind for column in trained.columns}
        return {
            "rows": round(trained.sizes.sum()),
            "labels": dict(zip(trained.labels, trained.sizes.round(2).tolist(), strict=True)),
            "columns": kinds,
            "weights": {c.name: w for c, w in zip(trained.columns, weights, strict=True)},
            "settings": trained.settings.in_use(set(kinds.values()), trained.discriminative),
            "cross_validated_accuracy": trained.held_out_accuracy,
        }

    def to_record(self) -> Record:
        self._require_fitted()
        given = {name: np.array(getattr(self, name)).item() for name in _SAVED_SETTINGS}
        return {
            "given": given | {"priors": self._priors()},
            "classes": self.classes_.tolist(),
            "layout": asdict(self.layout_),
            "trained": self.trained_.to_record(),
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        loaded = cls(**record["given"])
        loaded.classes_, loaded.layout_ = np.array(record["classes"]), Layout(**record["layout"])
        loaded.trained_ = Trained.from_record(record["trained"])
        names = {*loaded.layout_.used, *loaded.layout_.derived}
        if not names.issuperset(column.name for column in loaded.trained_.columns):
            raise ValueError("it scores a column that it does not read")
        return loaded

    def _fit(
        self, X: Any, y: Any, label: Any, more: list[Any], may_tune: bool, fewest: int
    ) -> Self:
        frame = _with_rows(read_frame(X, label))
        name = column_named(frame, label)
        if (name is None) == (y is None):
            raise InputError("say which column holds the labels with --label (or give y), once")
        classes, truth = number_labels(frame.strings(name) if name else _listed(y, frame), more)
        if len(classes) < fewest:
            found = f"only the label {label_text(classes[0])!r}" if len(classes) else "no labels"
            raise InputError(f"{frame.source} has {found}; a classifier needs at least two")
        if self.channel in COUNT_CHANNELS and not (name or self.kinds or self.derived):
            frame = _as_one_matrix(frame)
        layout, design = self._lay_out(frame, name)
        labels = list(map(label_text, classes))
        trained = Trained.train(design, labels, truth, self._fixed(), self.discriminative, may_tune)
        self.trained_ = self._with_priors(trained)
        self.classes_ = classes
        self.layout_ = layout
        return self

    def _lay_out(self, frame: Frame, label: str | None) -> tuple[Layout, Design]:
        functions, own = self.derived or {}, list(frame.columns)
        numeric = numeric_columns(frame.without(label)) if functions else []
        if clash := set(functions).intersection(own):
            raise InputError(f"the derived column {min(clash)!r} needs a name of its own")
        whole = with_derived(frame.without(label), functions, numeric)
        whole = replace(whole, columns=frame.columns | whole.columns)
        given = {**(self.kinds or {}), **({label: "ignore"} if label else {})}
        kinds = infer_kinds(whole, given, KIND_OF_CHANNEL.get(self.channel or ""))
        shape = {name: "label" if name == label else kinds[name] for name in own}
        return Layout(shape, frame.has_header, list(functions), numeric), Design.of(whole, kinds)

    def _fixed(self) -> dict[str, Any]:
        fixed: dict[str, Any] = {"features": self.features, "weighting": self.weighting}
        fixed["channel"] = None if self.channel in KIND_OF_CHANNEL else self.channel
        if self.smoothing is not None:
            fixed["smoothing"] = fixed["category_smoothing"] = float(self.smoothing)
        if self.penalty is not None:
            fixed["penalty"] = float(self.penalty)
        return {name: value for name, value in fixed.items() if value is not None}

    def _priors(self) -> dict[str, float] | str | None:
        if not isinstance(self.priors, Mapping):
            return self.priors
        return {label_text(label): float(share) for label, share in self.priors.items()}

    def _with_priors(self, trained: Trained) -> Trained:
        if (priors := self._priors()) is None:
            return trained
        if priors == "uniform":
            return trained.with_prior([1.0] * len(trained.labels))
        if not isinstance(priors, dict) or set(priors) != set(trained.labels):
            raise InputError(
                f"give uniform priors, or one for each of {list_names(trained.labels)}"
            )
        for label, share in priors.items():
            require_range(f"the prior of {label!r}", share, 0, 1)
        if abs(sum(priors.values()) - 1) > 0.011:
            raise InputError(f"the priors must sum to 1, not {sum(priors.values()):g}")
        return trained.with_prior([priors[label] for label in trained.labels])

    def _derive(self, frame: Frame) -> Frame:
        layout, functions = self.layout_, self.derived or {}
        if lacking := [name for name in layout.derived if name not in functions]:
            raise InputError(
                f"the model needs functions for {list_names(lacking)}, and code is never saved; "
                "load it in Python and set its `derived`"
            )
        return with_derived(frame.without(layout.label), functions, layout.numeric)

    def _answers(self, frame: Frame, y: Any) -> Any:
        if y is not None:
            return _listed(y, frame)
        if (name := self.layout_.label or "") not in frame.columns:
            raise InputError(f"{frame.source} has no label column" + f" {name!r}" * bool(name))
        return frame.strings(name)


def _with_rows(frame: Frame) -> Frame:
    if not frame.size:
        raise InputError(f"{frame.source} has no rows")
    return frame


def _listed(y: Any, frame: Frame) -> list[Any]:
    if isinstance(y, str):
        raise InputError(f"y must be a list of labels; for a column, give label={y!r}")
    if len(y := list(y)) != frame.size:
        raise InputError(f"there are {frame.size:,} rows but {len(y):,} labels")
    return y


def _as_one_matrix(frame: Frame) -> Frame:
    """Columns that are all numbers, as one column of counts. Other rows stay as they are."""
    if not all(isinstance(cells, np.ndarray) for cells in frame.columns.values()):
        return frame
    return Frame({"counts": as_counts(np.column_stack(list(frame.columns.values())))}, frame.size)
