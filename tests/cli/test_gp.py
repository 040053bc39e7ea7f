"""GPs with fixed hyperparameters, against the closed form."""

import numpy as np
import pytest
from helpers import (
    DATA,
    assert_close,
    assert_normal_prediction,
    assert_same_predictions,
    coefficients,
    condition,
    fit,
    fit_linear,
    matrix,
    needs_data,
    output,
    predict,
    table,
    write,
)


def delta(x, z):
    return x[:, None, :] - z[None, :, :]


def r(x, z, length):
    return np.sqrt(((delta(x, z) / length) ** 2).sum(axis=2))


def se(x, z, length=(0.7, 2)):
    return np.exp(-(r(x, z, length) ** 2) / 2)


def matern52(distance):
    return (1 + 5**0.5 * distance + 5 * distance**2 / 3) * np.exp(-(5**0.5) * distance)


def periodic(x, z, period, length):
    return np.exp(-2 * (np.sin(np.pi * delta(x, z) / period) ** 2 / np.square(length)).sum(axis=2))


def features(x):
    return np.column_stack([x[:, 0], x[:, 0] ** 2, np.log(x[:, 1])])


KERNELS = {
    "se(sd=1, length=0.7071067811865476)": lambda x, z: np.exp(-(r(x, z, 1) ** 2)),
    "se(b, a, sd=1.5, length=[2, 0.7])": lambda x, z: 2.25 * se(x, z),
    "matern12(sd=2, length=[1, 3])": lambda x, z: 4 * np.exp(-r(x, z, [1, 3])),
    "matern32(sd=1, length=2)": lambda x, z: (
        (1 + 3**0.5 * r(x, z, 2)) * np.exp(-(3**0.5) * r(x, z, 2))
    ),
    "matern52(a, sd=1, length=0.8)": lambda x, z: matern52(r(x, z, [0.8, np.inf])),
    "rq(sd=1, length=[1, 2], alpha=0.7)": lambda x, z: (1 + r(x, z, [1, 2]) ** 2 / 1.4) ** -0.7,
    "periodic(sd=1, period=[3, 1.7], length=1.2)": lambda x, z: periodic(x, z, [3, 1.7], 1.2),
    "cosine(sd=1, period=[3, 7])": lambda x, z: np.cos(2 * np.pi * delta(x, z) / [3, 7]).prod(
        axis=2
    ),
    "linear(sd=2, center=[1, -1], length=[1, 4])": lambda x, z: (
        4 * (x - [1, -1]) / [1, 16] @ (z - [1, -1]).T
    ),
    "features(poly(a, degree=2) + log(b), sd=0.5)": lambda x, z: features(x) @ features(z).T / 4,
    "constant(sd=3) + se(a, sd=2, length=0.7) * se(b, length=2)": lambda x, z: 9 + 4 * se(x, z),
    "(se(sd=1, length=2) + constant(sd=0.5)) * periodic(period=2, length=[1, 3])": lambda x, z: (
        (se(x, z, 2) + 0.25) * periodic(x, z, 2, [1, 3])
    ),
}
SE = "se(sd=1, length=[0.7, 2])"


@pytest.mark.parametrize("kernel", KERNELS)
def test_posterior_and_evidence(curve, kernel):
    k, x, z = KERNELS[kernel], curve.x, curve.z
    mean, covariance, evidence = condition(k(x, x) + 0.09 * np.eye(40), k(x, z), k(z, z), curve.y)
    summary = fit("--kernel", kernel, "--noise", 0.3, "--no-intercept")
    assert summary["log_evidence"] == pytest.approx(evidence, rel=1e-9)
    assert summary["log_evidence_integrated"] == summary["log_evidence"]
    result = predict("--covariance", "covariance.csv", "--level", 0.8)
    assert_normal_prediction(result, mean, np.diag(covariance), 0.09, level=0.8)
    written = np.loadtxt("covariance.csv", delimiter=",")
    assert_close(written, covariance)
    np.testing.assert_allclose(np.diag(written), result["latent_sd"] ** 2, rtol=1e-15)
    assert_close(predict("--from-prior")["latent_sd"] ** 2, np.diag(k(z, z)))
    again = fit("--kernel", summary["kernel"], "--noise", 0.3, "--no-intercept")
    assert again["log_evidence"] == summary["log_evidence"]


@pytest.mark.parametrize("kernel", KERNELS)
def test_kernel_command(curve, kernel):
    k = KERNELS[kernel]
    assert_close(matrix(output("kernel", kernel, "new.csv")), k(curve.z, curve.z), 1e-13)
    assert_close(
        matrix(output("kernel", kernel, "new.csv", "data.csv")), k(curve.z, curve.x), 1e-13
    )


def test_linear_kernel_standardises_by_default(curve):
    scaled = (curve.z - curve.z.mean(axis=0)) / curve.z.std(axis=0)
    assert_close(matrix(output("kernel", "linear(sd=1)", "new.csv")), scaled @ scaled.T, 1e-13)


def test_periodic_on_a_grid_is_positive_semi_definite():
    grid = ("--grid", "a=0:3:9", "--grid", "b=0:2:8")
    k = matrix(output("kernel", "periodic(sd=1, period=1.3, length=0.8)", *grid))
    assert k.shape == (72, 72)
    assert np.linalg.eigvalsh(k).min() > -1e-12


def test_default_intercept_is_integrated_out(curve):
    x, y, z = curve.x, curve.y, curve.z
    width = (10 * y.std()) ** 2
    joint = se(x, x) + width + 0.09 * np.eye(40)
    mean, covariance, evidence = condition(joint, se(x, z) + width, se(z, z) + width, y - y.mean())
    summary = fit("--kernel", SE, "--noise", 0.3)
    assert summary["log_evidence"] == pytest.approx(evidence, rel=1e-9)
    assert_normal_prediction(predict(), y.mean() + mean, np.diag(covariance), 0.09)
    fitted = predict(points="data.csv")["mean"]
    assert summary["r_squared"] == pytest.approx(1 - np.mean((y - fitted) ** 2) / y.var(), rel=1e-9)


def test_trend_offset_and_known_noise(curve, random):
    x, y, z = curve.x, curve.y, curve.z
    offset, known = random.normal(size=47), random.uniform(0.1, 0.5, size=47)
    write(a=x[:, 0], b=x[:, 1], y=y, o=offset[:40], s=known[:40])
    write("new.csv", a=z[:, 0], b=z[:, 1], o=offset[40:], s=known[40:])
    summary = fit(
        *("--kernel", SE, "--noise", 0.2, "--offset", "o", "--noise-column", "s"),
        *("--basis", "poly(a, degree=2) + log(b)", "--prior-sd", 0.5, "--intercept-sd", 3),
    )
    phi, phi_new = (np.column_stack([np.ones(len(p)), features(p)]) for p in (x, z))
    prior = np.diag([9, 0.25, 0.25, 0.25])
    joint = se(x, x) + phi @ prior @ phi.T + np.diag(0.04 + known[:40] ** 2)
    cross, own = se(x, z) + phi @ prior @ phi_new.T, se(z, z) + phi_new @ prior @ phi_new.T
    mean, covariance, evidence = condition(joint, cross, own, y - offset[:40])
    assert summary["log_evidence"] == pytest.approx(evidence, rel=1e-9)
    assert_normal_prediction(
        predict(), offset[40:] + mean, np.diag(covariance), 0.04 + known[40:] ** 2
    )
    weights, weight_covariance, _ = condition(joint, phi @ prior, prior, y - offset[:40])
    assert_close(coefficients(summary), weights)
    assert_close(np.array(summary["covariance"]), weight_covariance)
    assert "GP plus trend" in output("show", "m.bf")


def test_flat_trend_is_generalised_least_squares(curve):
    summary = fit("--kernel", SE, "--noise", 0.3, "--basis", "b", "--prior", "flat")
    phi = np.column_stack([np.ones(40), curve.x[:, 1]])
    whitened = np.linalg.solve(se(curve.x, curve.x) + 0.09 * np.eye(40), phi)
    covariance = np.linalg.inv(phi.T @ whitened)
    assert_close(coefficients(summary), covariance @ whitened.T @ curve.y)
    assert_close(np.array(summary["covariance"]), covariance)
    assert summary["log_evidence"] is None


def test_replicates_and_counts_equal_the_rows_written_out(curve):
    pick = np.array([0, 0, 0, 1, 1, 2, 3, 4, 5])
    x, y, count = curve.x[pick], curve.y[:9], np.array([1, 3, 1, 2, 1, 4, 1, 0, 1])
    write(a=x[:, 0], b=x[:, 1], y=y, n=count)
    summary = fit("--kernel", SE, "--noise", 0.3, "--no-intercept", "--count-column", "n")
    x, y, z = x.repeat(count, axis=0), y.repeat(count), curve.z
    mean, covariance, evidence = condition(se(x, x) + 0.09 * np.eye(14), se(x, z), se(z, z), y)
    assert summary["rows"] == 14
    assert summary["log_evidence"] == pytest.approx(evidence, rel=1e-9)
    assert_normal_prediction(predict(), mean, np.diag(covariance), 0.09)


@pytest.mark.parametrize(
    "basis", ["a + b", "poly(a, degree=4) + a*b", "rbf(a, centers=6, bandwidth=0.8)"]
)
def test_linear_model_is_a_gp(curve, basis):
    linear = fit_linear("--basis", basis, "--prior-sd", 0.6, "--intercept-sd", 2, "--noise", 0.3)
    twin = f"features({basis}, sd=0.6) + constant(sd=2)"
    gp = fit("--kernel", twin, "--no-intercept", "--noise", 0.3, model="gp.bf")
    assert gp["log_evidence"] == pytest.approx(linear["log_evidence"], rel=1e-9)
    assert_same_predictions(predict(model="gp.bf"), predict())


@needs_data
@pytest.mark.parametrize("path", output("--version").split("has: ")[1].strip(")\n").split())
def test_co2_reference_on_every_vector_path(path):
    kernel = (
        "se(x, sd=66, length=67) + se(x, sd=2.4, length=90) * periodic(x, period=1, length=1.3)"
        " + rq(x, sd=0.66, length=1.2, alpha=0.78) + se(x, sd=0.18, length=0.134)"
    )
    env = {"BELLFIT_SIMD": path}
    assert f"Vector path: {path}" in output("--version", env=env)
    options = ("--kernel", kernel, "--no-intercept", "--noise", 0.19)
    summary = fit(*options, data=DATA / "series/co2_545.csv", env=env)
    assert summary["log_evidence"] == pytest.approx(-108.62143, abs=5e-6)


@pytest.mark.parametrize("solver", ["exact", "statespace", "vecchia", "sparse"])
def test_a_point_alone_or_in_a_batch(random, solver):
    x = np.sort(random.uniform(0, 10, 300))
    write(x=x, y=np.sin(x) + 0.001 * random.normal(size=300))
    kernel = "matern52" if solver == "statespace" else "se"
    fit("--kernel", kernel, "--basis", "poly(x, degree=3)", "--solver", solver)
    batch = table("predict", "m.bf", "--grid", "x=0:12:1001")
    for i in 0, 5, 13, *range(99, 900, 50), 1000:
        alone = table("predict", "m.bf", "--at", f"x={float(batch['x'][i])!r}")
        for name, value in alone.items():
            assert value[0] == pytest.approx(batch[name][i], rel=1e-12, abs=0)
