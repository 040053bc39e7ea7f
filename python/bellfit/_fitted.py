"""What an estimator holds once it is fitted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from bellfit._cautions import QuietRegion
from bellfit._inputs import Layout
from bellfit._native.library import Array
from bellfit._native.model import Model


@dataclass
class Fitted:
    models: list[Model]  # one for each target
    layout: Layout
    is_matrix: bool = False  # results have an axis for the targets
    point_width: int = field(init=False)  # of a row that predict_point takes; else -1

    def __post_init__(self) -> None:
        is_quick = not self.is_matrix and self.layout.takes_plain_points(self.models[0])
        self.point_width = len(self.layout.names) if is_quick else -1

    @cached_property
    def quiet_region(self) -> QuietRegion:
        """Only for a row that predict_point takes."""
        return QuietRegion(self.models[0], self.layout.names)

    def each(self, work: Callable[[Model], Any]) -> Any:
        """The result of the only target, or a list of them."""
        return self.listed([work(model) for model in self.models])

    def listed(self, results: Sequence[Any]) -> Any:
        return list(results) if self.is_matrix else results[0]

    def stacked(self, results: Sequence[Array], axis: int = -1) -> Array:
        return np.stack(results, axis) if self.is_matrix else results[0]

    def unsplit(self, what: str, failure: type[Exception] = ValueError) -> "Fitted":
        """Itself, unless it has a model for each level."""
        if (by := self.models[0].by) is not None:
            raise failure(
                f"{what} needs one model, and this has one for each '{by}'; see only(level)"
            )
        return self

    def only(self, purpose: str) -> Model:
        if len(self.models) > 1:
            raise ValueError(f"to {purpose} takes a model of one target; each is in estimators_")
        return self.models[0]
