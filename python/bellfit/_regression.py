"""What only a regressor fits, predicts and scores."""

from __future__ import annotations  # so that help() shows types by their short names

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
        """Fits the model to rows of data.

        Parameters
        ----------
        X : the inputs. An array's columns are called x1, x2 and so on. A frame keeps its names, and
            may be what `bellfit.read` gives, a dict of columns, or a pandas, Polars or Arrow frame.
            The path of a file stands for what `bellfit.read` makes of that file.
        y : the target's values, or the name of its column in X. Besides numbers it may hold limits
            such as "<0.5", or else two words. A two-dimensional y has a column for each target.
        sample_weight : how many identical rows each row stands for.
        noise_sd : each row's known sd, besides the noise that all rows share.

        Returns the estimator itself.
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
        """Adds rows to the model, as `bellfit update` does. The first call is a `fit`.

        A linear model becomes the model of all the rows so far, with the basis that the first fit
        resolved. A GP keeps its kernel and hyperparameters.

        Parameters
        ----------
        X, y : the new rows, as `fit` takes them.
        sample_weight, noise_sd : each row's count and known sd, if the first fit had them.
        refit : estimate a GP's hyperparameters again.

        Returns the estimator itself.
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
        """Predicts the mean of a new observation at each point.

        A `BellfitWarning` tells of points far outside the fitted rows, of points between an input's
        only two values, and of levels that the model has not seen.

        Parameters
        ----------
        X : the points, as an array, a frame or the path of a file, with the inputs that `fit` had.
        return_std : also return the sd of a new observation, which includes the noise.
        return_cov : also return the covariance between the points. Ask for this or for the sds, not
            for both.
        latent : give the sds or the covariance of the function alone, without the noise.
        noise_sd : each point's known sd, if the model was fitted with such sds.
        from_prior : use the prior instead of the posterior, with the fitted hyperparameters.

        Returns an array of the means, or a pair of the means and the sds or the covariance. For a
        target of two words, the mean is the probability of `event`.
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
        """Predicts an interval for a new observation at each point.

        Parameters
        ----------
        X : the points, as an array, a frame or the path of a file, with the inputs that `fit` had.
        level : the probability within each interval.
        latent : give intervals for the function alone, without the noise.
        noise_sd : each point's known sd, if the model was fitted with such sds.
        from_prior : use the prior instead of the posterior, with the fitted hyperparameters.

        Returns two arrays: the lower ends and the upper ends.
        """
        names = ["latent_lower", "latent_upper"] if latent else ["lower", "upper"]
        lower, upper = self._results(
            self._table(X, noise_sd), names, level=level, from_prior=from_prior
        )
        return lower, upper

    def predict_quantiles(
        self, X: Any, quantiles: ArrayLike, *, noise_sd: Any = None, from_prior: bool = False
    ) -> Array:
        """Predicts quantiles of a new observation at each point.

        Parameters
        ----------
        X : the points, as an array, a frame or the path of a file, with the inputs that `fit` had.
        quantiles : a probability between 0 and 1, or a list of them such as [0.1, 0.9].
        noise_sd : each point's known sd, if the model was fitted with such sds.
        from_prior : use the prior instead of the posterior, with the fitted hyperparameters.

        Returns an array with a row for each point, and for a list a column for each quantile.
        """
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
        """Predicts the probability that a new observation lies beyond a value, or between two.

        Parameters
        ----------
        X : the points, as an array, a frame or the path of a file, with the inputs that `fit` had.
        above : the value that the observation must be strictly above.
        below : the value that it must be strictly below. Give `above`, `below` or both.
        latent : ask this of the function alone, without the noise.
        noise_sd : each point's known sd, if the model was fitted with such sds.
        from_prior : use the prior instead of the posterior, with the fitted hyperparameters.

        Returns an array with a probability for each point.
        """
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
        """Draws new observations at all the points jointly.

        Parameters
        ----------
        X : the points, as an array, a frame or the path of a file, with the inputs that `fit` had.
        n_samples : how many draws to make.
        random_state : a seed, or a NumPy random generator. The same seed gives the same draws.
        latent : draw the function alone, without the noise.
        noise_sd : each point's known sd, if the model was fitted with such sds.
        from_prior : use the prior instead of the posterior, with the fitted hyperparameters.

        Returns an array with a row for each point and a column for each draw.
        """
        table = self._table(X, noise_sd)
        return self._draws(table, n_samples, random_state, noisy=not latent, from_prior=from_prior)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Computes R squared, as scikit-learn's regressors do. `evaluate` gives more scores.

        Censored rows are left out, and so are incomplete rows under `skip_missing`.

        Parameters
        ----------
        X, y : the rows and their targets, as `fit` takes them.
        sample_weight : the weight of each row in the score.

        Returns R squared, averaged over the targets if there are several.
        """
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
        """The sd of the noise that all rows share.

        Outside the normal family it is the sd of a typical observation.
        """
        return self._number("noise_sd")

    @property
    def family_parameters_(self) -> Any:
        """A dict of the family's fitted values, such as "degrees" or "dispersion"."""
        return self._field("family_parameters")

    @property
    def outliers_(self) -> Any:
        """A list of up to 20 training rows that lie far from their predictions.

        Each is a dict of its "row", counted from 1, and its distance "z" in robust sds.
        """
        return self._field("outliers")
