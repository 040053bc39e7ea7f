"""Components and gradients, against closed forms and differences of the joint posterior."""

import numpy as np
import pytest
from helpers import assert_close, fit, matrix, output, predict, refused, table, write

TERMS = ["se(a, sd=1, length=0.8)", "matern32(b, sd=2, length=3) * cosine(a, sd=1, period=9)"]


def kernel_matrix(term, *files):
    return matrix(output("kernel", term, *files))


def test_components_of_a_sum(curve):
    fit("--kernel", " + ".join(TERMS), "--noise", 0.3, "--intercept-sd", 2)
    terms = [*TERMS, "constant(sd=2)"]
    covariance = sum(kernel_matrix(term, "data.csv") for term in terms) + 0.09 * np.eye(40)
    result = predict("--components")
    for k, term in enumerate(terms, 1):
        cross = kernel_matrix(term, "new.csv", "data.csv")
        gain = np.linalg.solve(covariance, cross.T).T
        assert_close(result[f"component_{k}"], gain @ curve.y)
        variance = np.diag(kernel_matrix(term, "new.csv") - gain @ cross.T)
        assert_close(result[f"component_{k}_sd"], np.sqrt(variance))


@pytest.mark.parametrize(
    ("options", "count"),
    [
        (["--kernel", "se(a) + linear(b)", "--basis", "a"], 3),
        (["--kernel", "se", "--no-intercept"], 1),
        (["--model", "linear", "--basis", "poly(a, degree=3) + log(b) + a*b + b"], 4),
        (["--model", "linear", "--no-intercept"], 2),
    ],
)
@pytest.mark.usefixtures("curve")
def test_components_sum_to_the_mean(options, count):
    assert len(fit(*options)["components"]) == count
    result = predict("--components")
    assert_close(sum(result[f"component_{k + 1}"] for k in range(count)), result["mean"])


@pytest.mark.parametrize(
    "options",
    [
        ["--kernel", "se(sd=1, length=[0.7, 2]) + rq(a, sd=1, length=2, alpha=0.7)"],
        ["--kernel", "matern52(sd=1, length=2) * periodic(period=3, length=[1, 2])"],
        [
            "--kernel",
            "cosine(sd=1, period=[3, 7]) * linear(center=1, length=2) + matern32(length=2)",
        ],
        [
            "--kernel",
            "change(a, se(sd=1, length=1), linear(b, sd=1) * se(a, length=3), at=2, width=0.5)",
        ],
        ["--kernel", "features(a*b + sqrt(a), sd=1) + se(a, length=1)", "--basis", "log(b)"],
        ["--kernel", "se"],
        ["--kernel", "se", "--log-target"],
        ["--model", "linear", "--basis", "poly(a, b, degree=3) + fourier(a, period=3, order=2)"],
        [
            "--model",
            "linear",
            "--basis",
            "rbf(a, b, centers=4, bandwidth=2) * log(a)",
            "--log-target",
        ],
    ],
    ids=lambda options: " ".join(options)[:50],
)
def test_gradients_are_the_limit_of_differences(curve, options):
    write(a=curve.x[:, 0], b=curve.x[:, 1], y=curve.y + 1)
    fit(*options)
    result = predict("--gradient")
    for d, name in enumerate("ab"):
        step = 1e-4 * np.eye(2)[d]
        both = np.r_[curve.z + step, curve.z - step]
        near = predict(
            "--covariance", "c.csv", points=write("near.csv", a=both[:, 0], b=both[:, 1])
        )
        contrast = np.c_[np.eye(7), -np.eye(7)] / 2e-4
        assert_close(result[f"slope_{name}"], contrast @ near["mean"], 1e-6)
        sd = np.sqrt(np.diag(contrast @ np.loadtxt("c.csv", delimiter=",") @ contrast.T))
        # Under a log target the slope is that of the mean, which the noise raises by one factor.
        ratio = result[f"slope_{name}_sd"] / sd
        factor = min(max(ratio[0], 1), 1.1) if "--log-target" in options else 1
        assert ratio == pytest.approx(factor, rel=3e-3)


def test_slopes_of_dates_and_kernels_without_any():
    text = "t,g,y\n2020-01-01,a,1\n2020-01-03,b,2\n2020-01-05,a,3\n2020-01-09,b,5\n"
    fit("--model", "linear", "--estimate", "mle", data="-", stdin=text)
    result = table("predict", "m.bf", "--at", "t=2021-01-01,g=a", "--gradient")
    assert (list(result)[-2:], result["slope_t"][0]) == (
        ["slope_t", "slope_t_sd"],
        pytest.approx(0.5),
    )
    fit("--kernel", "matern12", data="-", stdin=text)
    refused(
        "predict",
        "m.bf",
        "--at",
        "t=2021-01-01,g=a",
        "--gradient",
        says=["matern12", "no gradient"],
    )
    fit("--inputs", "g", data="-", stdin=text)
    refused("predict", "m.bf", "--at", "g=a", "--gradient", says="no gradient")


def test_the_change_kernel(curve):
    x = curve.x[:, 0]
    after = 1 / (1 + np.exp(-(x - 2) / 0.3))
    before = np.outer(1 - after, 1 - after) * np.exp(-0.5 * (x[:, None] - x) ** 2)
    kernel = "change(a, se(a, sd=1, length=1), constant(sd=3), at=2, width=0.3)"
    assert_close(kernel_matrix(kernel, "data.csv"), before + 9 * np.outer(after, after))
    assert fit("--kernel", kernel)["kernel"] == kernel
    for wrong in "change(a, se)", "change(se(a), se, se)", "change(a, se, se, se)":
        refused("fit", "data.csv", "--kernel", wrong, says="a column and two kernels", status=2)
