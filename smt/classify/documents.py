"""Documents as vectors: weighted terms, and their compression by latent semantic indexing."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from smt.base.arrays import Doubles
from smt.base.errors import InputError, require_range
from smt.classify.estimator import Estimator
from smt.classify.labels import one_hot
from smt.classify.weighting import Weighting
from smt.search.exhaustive import best_candidates
from smt.text.terms import Matrix, Terms
from smt.text.vocabulary import FIRST_WORD


@dataclass(eq=False)
class TextFeatures(Estimator):
    """Texts as a sparse matrix, with a column for each term."""

    features: str = "words"
    weighting: str = "counts"

    def fit(self, texts: Iterable[str], y: Any = None) -> Self:
        self.fit_transform(texts, y)
        return self

    def fit_transform(self, texts: Iterable[str], y: Any = None) -> Matrix:
        texts = _as_texts(texts)
        self.terms_ = Terms.parse(self.features, texts)
        self.vocabulary_, counts = self.terms_.learn(texts)
        shares = None
        if y is not None:
            labels, truth = np.unique(y, return_inverse=True)
            shares = one_hot(truth, len(labels))
        self.weighting_ = Weighting.learn(self.weighting, counts, shares)
        return self.weighting_.apply(counts)

    def transform(self, texts: Iterable[str]) -> Matrix:
        self._require_fitted()
        return self.weighting_.apply(self.terms_.count(_as_texts(texts), self.vocabulary_))

    def get_feature_names_out(self, input_features: Any = None) -> list[str]:
        self._require_fitted()
        return self.vocabulary_.words[FIRST_WORD:]


@dataclass(eq=False)
class Lsi(Estimator):
    """The truncated SVD X ≈ U S Vᵀ of texts or a matrix. A document x becomes x V."""

    dimensions: int = 100
    features: str = "words"
    weighting: str = "log-tfidf"

    def fit(self, documents: Any, y: Any = None) -> Self:
        from scipy.sparse.linalg import svds

        documents = documents if hasattr(documents, "__len__") else list(documents)
        text = TextFeatures(self.features, self.weighting) if _are_texts(documents) else None
        matrix = text.fit_transform(documents) if text else _as_matrix(documents)
        if not matrix.nnz:
            raise InputError("the documents have no terms that tell them apart")
        require_range("dimensions", self.dimensions, 1, min(matrix.shape) - 1)
        start = np.random.default_rng(0).standard_normal(min(matrix.shape))
        _, values, axes = svds(matrix, self.dimensions, v0=start)
        order = np.argsort(-values)
        self.text_, self.singular_values_, self.axes_ = text, values[order], axes[order].T.copy()
        self.documents_ = matrix @ self.axes_
        return self

    def fit_transform(self, documents: Any, y: Any = None) -> Doubles:
        return self.fit(documents).documents_.copy()

    def transform(self, documents: Any) -> Doubles:
        self._require_fitted()
        matrix = self.text_.transform(documents) if self.text_ else _as_matrix(documents)
        if matrix.shape[1] != len(self.axes_):
            raise InputError(f"a document must have {len(self.axes_)} values")
        return matrix @ self.axes_

    def nearest(self, query: Any, n: int = 5, metric: str = "cosine") -> list[tuple[int, float]]:
        """The n fitted documents nearest to one more, as (index, distance)."""
        require_range("n", n, 1, 10**9)
        point = self.transform(query if sparse.issparse(query) else [query])[0]
        if metric == "euclidean":
            distances = np.linalg.norm(self.documents_ - point, axis=1)
        elif metric == "cosine":
            lengths = np.linalg.norm(self.documents_, axis=1) * np.linalg.norm(point)
            distances = 1 - self.documents_ @ point / np.where(lengths > 0, lengths, 1)
        else:
            raise InputError(f"metric must be cosine or euclidean, not {metric!r}")
        return [(k, float(distances[k])) for k in best_candidates(-distances[None], n)[0].tolist()]


def _are_texts(documents: Any) -> bool:
    is_flat = getattr(documents, "ndim", 1) == 1
    return is_flat and all(isinstance(text, str) for text in documents)


def _as_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str) or not _are_texts(listed := list(texts)):
        raise InputError("expected a list of strings, one for each document")
    return listed


def _as_matrix(rows: Any) -> Matrix:
    rows = rows if sparse.issparse(rows) else np.asarray(rows)
    return sparse.csr_array(rows.reshape(-1, rows.shape[-1]), dtype=np.float64)
