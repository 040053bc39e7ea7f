"""Rewrites one of scikit-learn's kernels as an expression and a noise."""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from sklearn.gaussian_process import kernels

from bellfit._native.library import Array
from bellfit.sklearn._subclasses import plain, refusal

MATERNS = {0.5: "matern12", 1.5: "matern32", 2.5: "matern52", math.inf: "se"}


@dataclass(frozen=True)
class Value:
    """A parameter of the expression: exp(power * theta[index]), or fixed if there is no index."""

    start: float
    index: int | None = None
    power: float = 1

    def at(self, theta: Array | None) -> float:
        if self.index is None or theta is None:
            return self.start
        return float(np.exp(self.power * theta[self.index]))


ONE = Value(1)


@dataclass(frozen=True)
class Term:
    """A kernel of the expression language, with its parameters in the library's order."""

    name: str
    parameters: dict[str, list[Value]]
    constants: str = ""

    def text(self, theta: Array | None) -> str:
        """Without theta, free parameters stay free."""
        parts = []
        for key, values in self.parameters.items():
            sign = "~" if theta is None and values[0].index is not None else "="
            numbers = [repr(1.0 if sign == "~" else one.at(theta)) for one in values]
            parts.append(
                key + sign + (numbers[0] if len(values) == 1 else f"[{','.join(numbers)}]")
            )
        return f"{self.name}({', '.join(filter(None, [*parts, self.constants]))})"


# Sums of products. One of values stands for the square of its product.
Terms = list[list[Term]]
Variances = list[list[Value]]


@dataclass(frozen=True)
class Part:
    """signal(x, z) + noise * (x is z). The diagonal is the signal's, if that is constant."""

    signal: Terms
    noise: Variances
    diagonal: Variances | None

    def __add__(self, other: "Part") -> "Part":
        is_constant = self.diagonal is not None and other.diagonal is not None
        diagonal = [*(self.diagonal or ()), *(other.diagonal or ())] if is_constant else None
        return Part(self.signal + other.signal, self.noise + other.noise, diagonal)

    def __mul__(self, other: "Part") -> "Part":
        noise = times(self.noise, other.noise)
        for one, rest in (self, other), (other, self):
            if one.noise and rest.diagonal is None:
                raise refusal("a WhiteKernel times a DotProduct")
            noise += times(one.noise, rest.diagonal or [])
        is_constant = self.diagonal is not None and other.diagonal is not None
        diagonal = times(self.diagonal or [], other.diagonal or []) if is_constant else None
        return Part(times(self.signal, other.signal), noise, diagonal)


def times(first: list[list[Any]], second: list[list[Any]]) -> list[list[Any]]:
    if len(first) * len(second) > 256:
        raise refusal("a product that expands to over 256 terms")
    return [a + b for a, b in product(first, second)]


def values_of(kernel: Any, first: int) -> dict[str, list[Value]]:
    """A leaf's hyperparameters by name. Its free ones start at theta[first]."""
    found = {}
    for one in kernel.hyperparameters:
        starts = np.ravel(getattr(kernel, one.name)).astype(float).tolist()
        found[one.name] = [
            Value(start, None if one.fixed else first + k) for k, start in enumerate(starts)
        ]
        first += 0 if one.fixed else len(starts)
    return found


def root_of(variance: Value) -> Value:
    if not variance.start >= 0:
        raise ValueError(f"a kernel's variance must not be negative, as {variance.start} is")
    return replace(variance, start=math.sqrt(variance.start), power=0.5)


def stationary(name: str, width: int, **parameters: list[Value]) -> Part:
    count = len(parameters["length"])
    if count not in (1, width):
        raise ValueError(
            f"Anisotropic kernel must have the same number of dimensions as data ({count}!={width})"
        )
    term = Term(name, {"sd": [ONE], **parameters}, "isotropic=true" if count == 1 else "")
    return Part([[term]], [], [[]])


def leaf_part(kernel: Any, first: int, width: int) -> Part:
    kind, values = type(kernel), values_of(kernel, first)
    if kind is kernels.WhiteKernel:
        return Part([], [[root_of(*values["noise_level"])]], [])
    if kind is kernels.ConstantKernel:
        sd = root_of(*values["constant_value"])
        return Part([[Term("constant", {"sd": [sd]})]], [], [[sd]])
    if kind is kernels.DotProduct:
        line = Term("linear", {"sd": [ONE]}, "center=0, length=1")
        return Part([[Term("constant", {"sd": values["sigma_0"]})], [line]], [], None)
    if kind is kernels.RBF or (kind is kernels.Matern and kernel.nu in MATERNS):
        name = MATERNS[getattr(kernel, "nu", math.inf)]
        return stationary(name, width, length=values["length_scale"])
    if kind is kernels.Matern:
        raise refusal(f"Matern with nu={kernel.nu}, only with 0.5, 1.5, 2.5 or inf")
    if kind is kernels.RationalQuadratic:
        return stationary("rq", width, length=values["length_scale"], alpha=values["alpha"])
    if kind is kernels.ExpSineSquared and width == 1:
        return stationary(
            "periodic", 1, period=values["periodicity"], length=values["length_scale"]
        )
    raise refusal("ExpSineSquared of several features, where it is no covariance")


def part_of(kernel: Any, first: int, width: int) -> Part:
    if type(kernel) in (kernels.Sum, kernels.Product):
        left = part_of(kernel.k1, first, width)
        right = part_of(kernel.k2, first + kernel.k1.n_dims, width)
        return left + right if type(kernel) is kernels.Sum else left * right
    if type(kernel) is not kernels.Exponentiation:
        return leaf_part(kernel, first, width)
    if kernel.exponent not in range(1, 17):
        raise refusal(f"Exponentiation by {kernel.exponent}, only by a whole number from 1 to 16")
    base = part_of(kernel.kernel, first, width)
    return math.prod([base] * (int(kernel.exponent) - 1), start=base)


def folded(factors: list[Term]) -> list[Term]:
    """A constant becomes the sd of another factor, which saves a pass over the matrix."""
    scale = next((one for one in factors if one.name == "constant"), None)
    host = next((one for one in factors if one.parameters["sd"][0] is ONE), None)
    if scale is None or host is None:
        return factors
    rest = list(factors)
    rest.remove(scale)
    rest[rest.index(host)] = replace(host, parameters={**host.parameters, **scale.parameters})
    return rest


class Translation:
    """A kernel whose free hyperparameters are scikit-learn's theta."""

    def __init__(self, kernel: Any, width: int) -> None:
        part = part_of(plain(kernel), 0, width)
        nothing = [
            [Term("constant", {"sd": [Value(0)]}), Term("se", {"sd": [ONE], "length": [ONE]})]
        ]
        self.terms = [folded(factors) for factors in part.signal] or nothing
        self.noise = part.noise
        self.free = [
            value
            for factors in self.terms
            for term in factors
            for values in term.parameters.values()
            for value in values
            if value.index is not None
        ]
        self.noise_values = [
            one for values in self.noise for one in values if one.index is not None
        ]

    def expression(self, theta: Array | None = None) -> str:
        return " + ".join(" * ".join(one.text(theta) for one in factors) for factors in self.terms)

    def noise_parts(self, theta: Array) -> list[float]:
        return [math.prod(one.at(theta) for one in values) ** 2 for values in self.noise]

    def noise_sd(self, theta: Array) -> float:
        return math.sqrt(sum(self.noise_parts(theta)))

    def coordinates(self, theta: Array) -> list[float]:
        """The point of the library's surface."""
        logs = [one.power * float(theta[one.index]) for one in self.free]
        if not self.noise_values:
            return logs
        sd = self.noise_sd(theta)
        return [*logs, math.log(sd) if sd > 0 else -math.inf]

    def gradient(self, theta: Array, slopes: Array) -> Array:
        """By theta, from that by the coordinates."""
        gradient, parts = np.zeros(len(theta)), self.noise_parts(theta)
        for value, slope in zip(self.free, slopes, strict=False):
            gradient[value.index] += value.power * slope
        for values, part in zip(self.noise, parts, strict=True):
            for value in values:
                if value.index is not None and part > 0:
                    gradient[value.index] += value.power * slopes[-1] * part / sum(parts)
        return gradient

    def one_to_one(self, size: int) -> list[Value] | None:
        """What each coordinate stands for, if each is a multiple of its own entry of theta."""
        values = self.free + self.noise_values
        is_plain = not self.noise_values or self.noise == [self.noise_values[:1]]
        is_distinct = len({one.index for one in values}) == len(values) == size
        return values if is_plain and is_distinct else None
