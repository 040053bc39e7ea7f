"""What only a classifier fits, predicts and scores."""

from __future__ import annotations  # so that help() shows types by their short names

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.base import ClassifierMixin

from bellfit._deciding import Decider
from bellfit._labels import labels_of, read_labels, refuse_more_classes
from bellfit._native.library import Array
from bellfit._random import RandomState
from bellfit._rows import Rows, read_per_row
from bellfit._targets import Targets, as_numbers, split_target

Self = TypeVar("Self", bound="Classifier")

# The doubles nearest to 0 and 1, between which both classes' logs are finite.
LEAST, MOST = np.finfo(np.float64).tiny, 1 - np.finfo(np.float64).epsneg


class Classifier(ClassifierMixin, Decider):  # type: ignore[misc]
    """A model of the binomial family, whose event is `classes_[1]`."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _settings(self) -> dict[str, Any]:
        return {**super()._settings(), "family": "binomial"}

    def _read_targets(self, y: Any, classes: Sequence[str]) -> Targets:
        return read_labels(y, classes)

    def _settings_for(self, rows: Rows) -> dict[str, Any]:
        (target,) = rows.targets.values()
        refuse_more_classes(len(target.levels))
        if len(target.levels) < 2:
            found = f"only one class, {target.levels[0]!r}" if target.levels else "no class"
            raise ValueError(f"a classifier needs two classes, but y has {found}")
        event = target.levels[np.argsort(labels_of(target.levels, rows.label_type))[1]]
        return {**super()._settings_for(rows), "event": event}

    @property
    def classes_(self) -> NDArray[Any]:
        """The two labels, in sorted order."""
        return labels_of(self._classes(), self._state().layout.label_type)

    def fit(self: Self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fits the model to rows of two classes.

        Parameters
        ----------
        X : the inputs, as an array, a frame or the path of a file. See `GPRegressor.fit`.
        y : the labels, or the name of their column in X. They may be text, whole numbers, truth
            values or dates.
        sample_weight : how many identical rows each row stands for.

        Returns the estimator itself.
        """
        return self._fit(X, y, sample_weight=sample_weight)

    def partial_fit(
        self: Self,
        X: Any,
        y: Any,
        classes: Any = None,
        sample_weight: Any = None,
        *,
        refit: bool = False,
    ) -> Self:
        """Adds rows to the model. The first call is a `fit`, so it needs rows of both classes.

        A linear model keeps its earlier rows as a normal approximation, and warns of that. A GP
        keeps its kernel and hyperparameters.

        Parameters
        ----------
        X, y : the new rows, as `fit` takes them.
        classes : the two labels, for code that gives them as scikit-learn asks. They are only
            checked.
        sample_weight : how many identical rows each row stands for, if the first fit had weights.
        refit : estimate a GP's hyperparameters again.

        Returns the estimator itself.
        """
        if classes is not None:
            refuse_more_classes(len(np.unique(classes)))
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, sample_weight)
        if classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise ValueError(f"classes={classes!r} differs from the first fit's {self.classes_!r}")
        return self._update(X, y, refit, sample_weight=sample_weight)

    def _probability(self, X: Any) -> Array:
        return np.asarray(np.clip(self._results(self._table(X), ["mean"])[0], LEAST, MOST))

    def _labelled(self, indices: Array) -> NDArray[Any]:
        """None where an index is NaN."""
        labels = self.classes_[np.nan_to_num(indices).astype(np.intp)]
        if (is_missing := np.isnan(indices)).any():
            labels = labels.astype(object)
            labels[is_missing] = None
        return labels

    def predict(self, X: Any) -> NDArray[Any]:
        """Predicts the more probable class at each point.

        Parameters
        ----------
        X : the points, as an array, a frame or the path of a file, with the inputs that `fit` had.

        Returns an array of labels, with None for a row that `skip_missing` passes over.
        """
        return self._labelled(np.round(self._probability(X)))

    def predict_proba(self, X: Any) -> Array:
        """Predicts the probability of each class, averaged over the posterior.

        Parameters
        ----------
        X : the points, as an array, a frame or the path of a file, with the inputs that `fit` had.

        Returns an array with a row for each point and a column for each of `classes_`.
        """
        probability = self._probability(X)
        return np.column_stack([1 - probability, probability])

    def predict_log_proba(self, X: Any) -> Array:
        """Predicts the log of the probability of each class.

        Parameters
        ----------
        X : the points, as an array, a frame or the path of a file, with the inputs that `fit` had.

        Returns an array with a row for each point and a column for each of `classes_`.
        """
        return np.log(self.predict_proba(X))

    def decision_function(self, X: Any) -> Array:
        """Predicts the log odds of `classes_[1]`, from the probabilities of `predict_proba`.

        Parameters
        ----------
        X : the points, as an array, a frame or the path of a file, with the inputs that `fit` had.

        Returns an array with a value for each point, which is positive where that class is the more
        probable.
        """
        return np.asarray(logit(self._probability(X)))

    def predict_interval(
        self, X: Any, level: float = 0.95, *, from_prior: bool = False
    ) -> tuple[Array, Array]:
        """Predicts an interval for the probability of `classes_[1]` at each point.

        Parameters
        ----------
        X : the points, as an array, a frame or the path of a file, with the inputs that `fit` had.
        level : the probability within each interval.
        from_prior : use the prior instead of the posterior, with the fitted hyperparameters.

        Returns two arrays: the lower ends and the upper ends.
        """
        names = ["latent_lower", "latent_upper"]
        lower, upper = self._results(self._table(X), names, level=level, from_prior=from_prior)
        return lower, upper

    def sample_y(
        self,
        X: Any,
        n_samples: int = 1,
        random_state: RandomState = 0,
        *,
        latent: bool = False,
        from_prior: bool = False,
    ) -> NDArray[Any]:
        """Draws labels at all the points jointly.

        Parameters
        ----------
        X : the points, as an array, a frame or the path of a file, with the inputs that `fit` had.
        n_samples : how many draws to make.
        random_state : a seed, or a NumPy random generator. The same seed gives the same draws.
        latent : draw the probability of `classes_[1]` instead of a label.
        from_prior : use the prior instead of the posterior, with the fitted hyperparameters.

        Returns an array with a row for each point and a column for each draw.
        """
        table = self._table(X)
        draws = self._draws(table, n_samples, random_state, noisy=not latent, from_prior=from_prior)
        return draws if latent else self._labelled(draws)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Computes the accuracy, as scikit-learn's classifiers do. `evaluate` gives more scores.

        Under `skip_missing`, incomplete rows are left out.

        Parameters
        ----------
        X, y : the rows and their targets, as `fit` takes them.
        sample_weight : the weight of each row in the score.

        Returns the share of the rows whose class is predicted correctly.
        """
        X, y = split_target(self._opened(X, y, {}), y)
        predicted, classes = np.round(self._probability(X)), self._classes()
        (target,) = self._checked_targets(y, classes, len(predicted)).columns.values()
        given = 1 if sample_weight is None else sample_weight
        weights = read_per_row("sample_weight", given, len(predicted), self.skip_missing).values
        observed = as_numbers(target, classes)
        kept = ~np.isnan([observed, predicted, weights]).any(axis=0)
        if not weights[kept].any():
            raise ValueError("there is no complete row to score")
        return float(np.average((observed == predicted)[kept], weights=weights[kept]))
