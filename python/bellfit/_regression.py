"""What only a regressor fits, predicts and scores."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score

from bellfit._columns import level_of
from bellfit._deciding import Decider
from bellfit._inputs import plain_point
from bellfit._native.library import Array
from bellfit._random import RandomState
from bellfit._rows import DETAILS, ROLES, read_per_row, sides_of, targets_of
from bellfit._targets import Targets, as_numbers, read_targets, split_target

Self = TypeVar("Self", bound="Regressor")


class Regressor(MultiOutputMixin, RegressorMixin, Decider):  # type: ignore[misc]
    """With several targets, results have a further axis, placed as in scikit-learn."""

    event: object
    trials: str | None

    def _settings(self) -> dict[str, Any]:
        event = None if self.event is None else level_of(self.event, ())
        return {**super()._settings(), "event": event}

    def _read_targets(self, y: Any, classes: Sequence[str]) -> Targets:
        return read_targets(y, classes, self.event is not None and self.trials is None)

    def fit(self: Self, X: Any, y: Any, sample_weight: Any = None, noise_sd: Any = None) -> Self:
        """Fits a model to each column of y.

        X is an array, whose columns are called x1, x2, ..., or a frame: what `bellfit.read` gives,
        a dict of columns, or one of pandas, Polars or Arrow; or the path of a file. With a frame or
        a file, y may be the name of a column. Besides numbers it may hold limits such as "<0.5", or
        else two words. `sample_weight` is how many identical rows each row stands for, and
        `noise_sd` each row's known sd, besides the common noise.
        """
        return self._fit(X, y, sample_weight=sample_weight, noise_sd=noise_sd)

    def partial_fit(
        self: Self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        noise_sd: Any = None,
        *,
        refit: bool = False,
    ) -> Self:
        """Adds rows. The first call is a `fit`.

        A linear model becomes that of all the rows, with its basis as first resolved. A GP keeps
        its kernel and hyperparameters, unless `refit` is true.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, sample_weight, noise_sd)
        return self._update(X, y, refit, sample_weight=sample_weight, noise_sd=noise_sd)

    def predict(
        self,
        X: Any,
        return_std: bool = False,
        return_cov: bool = False,
        *,
        latent: bool = False,
        noise_sd: Any = None,
        from_prior: bool = False,
    ) -> Any:
        """The mean at each row of X, and if asked the sds or the covariance.

        These are of new observations, noise included; with `latent`, of the function alone.
        `noise_sd` is each point's known sd, for a model that was fitted with them.
        """
        fitted = self._state()
        if return_std and return_cov:
            raise RuntimeError("At most one of return_std or return_cov can be requested.")
        first, spread = fitted.models[0], ("latent_sd" if latent else "sd") if return_std else None
        is_quick = (return_std or first.is_small) and not (return_cov or from_prior)
        point = plain_point(X, fitted.point_width) if is_quick and noise_sd is None else None
        if point and fitted.quiet_region.holds(point):
            mean, sd = first.predict_point(point, spread)
            return (np.array([mean]), np.array([sd])) if return_std else np.array([mean])
        table = self._table(X, noise_sd)
        found = self._results(
            table, ["mean", spread] if spread else ["mean"], from_prior=from_prior
        )
        if return_cov:
            options = self._options(from_prior=from_prior, noisy=not latent)
            found.append(fitted.stacked([one.covariance(table, options) for one in fitted.models]))
        return tuple(found) if len(found) > 1 else found[0]

    def predict_interval(
        self,
        X: Any,
        level: float = 0.95,
        *,
        latent: bool = False,
        noise_sd: Any = None,
        from_prior: bool = False,
    ) -> tuple[Array, Array]:
        """The lower and upper ends of intervals that hold a new observation with this probability,
        or with `latent` the function."""
        names = ["latent_lower", "latent_upper"] if latent else ["lower", "upper"]
        lower, upper = self._results(
            self._table(X, noise_sd), names, level=level, from_prior=from_prior
        )
        return lower, upper

    def predict_quantiles(
        self, X: Any, quantiles: ArrayLike, *, noise_sd: Any = None, from_prior: bool = False
    ) -> Array:
        """Quantiles of a new observation: a column for each of a list, such as [0.1, 0.9]."""
        shares = np.asarray(quantiles, dtype=np.float64)
        if shares.ndim > 1 or shares.size == 0 or not np.all((shares > 0) & (shares < 1)):
            raise ValueError(f"quantiles must be numbers between 0 and 1, not {quantiles!r}")
        names = [f"q{share!r}" for share in shares.ravel().tolist()]
        found = self._results(self._table(X, noise_sd), names, from_prior=from_prior)
        return np.stack(found, 1) if shares.ndim == 1 else found[0]

    def predict_probability(
        self,
        X: Any,
        *,
        above: float | None = None,
        below: float | None = None,
        latent: bool = False,
        noise_sd: Any = None,
        from_prior: bool = False,
    ) -> Array:
        """The probability that a new observation, or with `latent` the function, lies strictly
        above or below a value; with both, between them."""
        if above is None and below is None:
            raise ValueError("a probability needs above, below or both")
        name = "latent_probability" if latent else "probability"
        table = self._table(X, noise_sd)
        return self._results(table, [name], above=above, below=below, from_prior=from_prior)[0]

    def sample_y(
        self,
        X: Any,
        n_samples: int = 1,
        random_state: RandomState = 0,
        *,
        latent: bool = False,
        noise_sd: Any = None,
        from_prior: bool = False,
    ) -> Array:
        """Joint draws, a column each: of new observations, or with `latent` of the function."""
        table = self._table(X, noise_sd)
        return self._draws(table, n_samples, random_state, noisy=not latent, from_prior=from_prior)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R squared, as in scikit-learn, of the rows that are not censored; under `skip_missing`,
        of each target's complete rows. `evaluate` gives more."""
        models = self._state().models
        X, y = split_target(self._opened(X, y, self._columns_of(*ROLES, *DETAILS)), y)
        predicted = self.predict(X)
        count, skips = len(predicted), self.skip_missing
        marks = self._columns_of("censored")
        inputs = self._points(X, marks) if marks else {}
        targets = targets_of(models, self._checked_targets(y, self._classes(), count).columns)
        given = 1 if sample_weight is None else sample_weight
        weights = read_per_row("sample_weight", given, count, skips).values
        scores = []
        for model, target, mean in zip(
            models, targets, predicted.reshape(count, -1).T, strict=True
        ):
            values = as_numbers(target, model.classes)
            kept = sides_of({**inputs, model.column("target") or "": target}, model) == 0
            kept &= ~(np.isnan([values, mean, weights]).any(axis=0) & bool(skips))
            if not kept.any():
                raise ValueError("there is no complete row to score that is not censored")
            scores.append(r2_score(values[kept], mean[kept], sample_weight=weights[kept]))
        return float(np.mean(scores))

    @property
    def noise_sd_(self) -> Any:
        """The sd of the common noise, or outside the normal family of a typical observation."""
        return self._number("noise_sd")

    @property
    def family_parameters_(self) -> Any:
        """A dict of the family's own values, such as "degrees" or "dispersion"."""
        return self._field("family_parameters")

    @property
    def outliers_(self) -> Any:
        """The rows that lie far out, at most 20: dicts of "z" and the "row", counted from 1."""
        return self._field("outliers")
