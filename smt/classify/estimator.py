"""scikit-learn's conventions for an estimator, without scikit-learn."""

from dataclasses import fields
from typing import Any, Self

from smt.base.errors import InputError


class Estimator:
    """A subclass is a dataclass of its settings. What `fit` learns ends in an underscore."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    def set_params(self, **settings: Any) -> Self:
        for name, value in settings.items():
            if name not in (known := self.get_params()):
                raise InputError(f"there is no setting {name!r}; try {', '.join(known)}")
            setattr(self, name, value)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return any(name.endswith("_") for name in vars(self))

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils  # Only scikit-learn calls this.

        classifies = hasattr(self, "predict")
        return utils.Tags(
            estimator_type="classifier" if classifies else None,
            target_tags=utils.TargetTags(required=classifies),
            classifier_tags=utils.ClassifierTags() if classifies else None,
            transformer_tags=None if classifies else utils.TransformerTags(),
            input_tags=utils.InputTags(sparse=True, string=True, allow_nan=True),
        )

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise InputError(f"this {type(self).__name__} has learnt nothing yet; call fit first")
