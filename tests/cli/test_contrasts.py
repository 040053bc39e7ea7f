"""predict --versus and --averaged."""

import numpy as np
import pytest
import statsmodels.api as sm
from families import each_family
from helpers import assert_close, fit, fit_linear, matrix, output, predict, refused, run, write
from scipy import stats

DIFFERENCES = "difference", "difference_sd", "difference_lower", "difference_upper"


def trial(random, rows):
    x, arm = random.uniform(0, 3, rows), random.integers(0, 3, rows)
    y = 1 + x + (arm == 1) * (0.5 + 0.4 * x) - (arm == 2) + random.normal(size=rows)
    write(x=x, arm=np.array(["a", "b", "c"])[arm], y=y)
    return x, arm, y


def terms(x, arm):
    return np.column_stack([x**0, x, arm == 1, arm == 2, x * (arm == 1), x * (arm == 2)])


def assert_is_test(found, test, level=0.95):
    lower, upper = test.conf_int(1 - level).T
    np.testing.assert_allclose(found["difference"], test.effect, 1e-8)
    np.testing.assert_allclose(found["difference_sd"], test.sd.ravel() * sd_of(test), 1e-8)
    np.testing.assert_allclose(found["difference_lower"], lower, 1e-8)
    np.testing.assert_allclose(found["difference_upper"], upper, 1e-8)
    chances = stats.t(test.df_denom).cdf(test.tvalue.ravel())
    np.testing.assert_allclose(found["probability_greater"], chances, 1e-8)


def sd_of(test):
    return stats.t(test.df_denom).std()


@pytest.mark.parametrize("rows", [25, 3000])
def test_flat_linear_contrasts_are_statsmodels(random, rows):
    x, arm, y = trial(random, rows)
    fit_linear("--basis", "x + arm + x * arm", "--prior", "flat")
    peer = sm.OLS(y, terms(x, arm)).fit()
    changes = terms(x, arm) - terms(x, 0 * arm)
    found = predict("--versus", "arm=a", "--level", 0.9, points="data.csv")
    treated = {name: found[name][arm > 0] for name in (*DIFFERENCES, "probability_greater")}
    assert_is_test(treated, peer.t_test(changes[arm > 0]), 0.9)
    assert not np.any([found[name][arm == 0] for name in DIFFERENCES])

    averaged = predict("--versus", "arm=a", "--averaged", points="data.csv")
    assert_is_test(averaged, peer.t_test(changes.mean(0)))
    level = peer.t_test(terms(x, arm).mean(0))
    assert_close(averaged["mean"], level.effect)
    assert_close(np.r_[averaged["latent_lower"], averaged["latent_upper"]], level.conf_int()[0])
    reach = stats.t(rows - 6).ppf(0.975) * np.sqrt(level.sd[0] ** 2 + peer.scale / rows)
    assert_close(averaged["upper"], level.effect + reach)


@pytest.mark.parametrize(
    "options",
    [(), ("--kernel", "se", "--solver", "sparse"), ("--kernel", "matern32", "--hyper", "map")],
)
def test_a_gp_agrees_with_its_covariance(curve, options):
    fit("--warp", "none", "--family", "normal", *options)
    write("both.csv", a=np.r_[curve.z[:, 0], [1] * 7], b=np.tile(curve.z[:, 1], 2))
    means = predict("--covariance", "c.csv", points="both.csv")["mean"]
    with open("c.csv") as file:
        covariance = matrix(file.read())
    for flags, rows in ((), np.eye(7)), (("--averaged",), np.full((1, 7), 1 / 7)):
        found, sums = predict("--versus", "a=1", *flags), np.c_[rows, -rows]
        assert_close(found["difference"], sums @ means)
        assert_close(found["difference_sd"] ** 2, np.diag(sums @ covariance @ sums.T), 1e-7)
    assert_close(found["latent_sd"] ** 2, [covariance[:7, :7].mean()], 1e-7)


def draws_at(path):
    return matrix(output("sample", "m.bf", path, "--draws", 20000).split("\n", 1)[1])[:, 2:]


def assert_matches_draws(found, draws):
    sd = draws.std(-1)
    ends = np.quantile(draws, [0.025, 0.975], axis=-1)
    np.testing.assert_allclose(found["difference_sd"], sd, rtol=0.06)
    assert np.all(np.abs(found["difference"] - draws.mean(-1)) < 0.05 * sd)
    assert np.all(np.abs([found["difference_lower"], found["difference_upper"]] - ends) < 0.15 * sd)
    np.testing.assert_allclose(found["probability_greater"], (draws > 0).mean(-1), atol=0.015)


@pytest.mark.parametrize("model", ["gp", "linear"])
@each_family("poisson", "logistic", "gamma", "beta", "student")
def test_every_link_agrees_with_draws(random, family, model):
    a, b = random.uniform(0, 2, (2, 80))
    write(a=a, b=b, **family.draw(random, np.sin(a) + 0.5 * b - 1))
    fit("--model", model, *family.flags)
    write("new.csv", a=a[:4], b=b[:4])
    write("both.csv", a=np.tile(a[:4], 2), b=np.r_[b[:4], [0] * 4])
    draws = draws_at("both.csv")
    assert_matches_draws(predict("--versus", "b=0"), draws[:4] - draws[4:])
    averaged = predict("--versus", "b=0", "--averaged")
    assert_matches_draws(averaged, (draws[:4] - draws[4:]).mean(0, keepdims=True))


def test_under_a_log_it_is_the_difference_of_the_means(random):
    x = random.uniform(0, 2, 400)
    write(x=x, y=np.exp(x + 0.8 * random.normal(size=400)))
    fit_linear("--log-target")
    write("new.csv", x=[2, 0])
    found = predict("--versus", "x=0")
    assert_close(found["difference"][0], found["mean"][0] - found["mean"][1])
    assert (
        found["difference_lower"][0] < (np.e**2 - 1) * np.exp(0.32) < found["difference_upper"][0]
    )
    middle = (found["difference_lower"][0] + found["difference_upper"][0]) / 2
    assert middle == pytest.approx(found["difference"][0], rel=0.02)
    write("new.csv", x=np.repeat([2, 0], 3000))
    assert_close(predict("--averaged")["mean"], [found["mean"].mean()])


def test_a_row_with_a_gap_has_no_difference_and_no_part_in_the_average(curve):
    fit_linear()
    text = "a,b\n1,2\n,3\n"
    assert np.isnan(predict("--versus", "a=0", points="-", stdin=text)["difference"][1])
    assert (
        "leaves out 1 of the rows" in run("predict", "m.bf", "-", "--averaged", stdin=text).stderr
    )


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (("--versus", "arn=a"), "did you mean 'arm'"),
        (("--versus", "arm=z"), "has not seen 'z'"),
        (("--versus", "x=low"), "needs a number"),
        (("--versus", "x"), "as in 'x=1,z=2'"),
        (("--versus", "x=1", "--versus", "x=2"), "twice"),
        (("--averaged", "--gradient"), "does not go with"),
        (("--averaged", "--from-prior"), "does not go with"),
    ],
)
def test_bad_requests(random, words, says):
    trial(random, 20)
    fit_linear()
    refused("predict", "m.bf", "data.csv", *words, says=says, status=2)


def test_a_point_estimate_has_no_interval_to_give(curve):
    fit_linear("--estimate", "mle")
    refused("predict", "m.bf", "new.csv", "--averaged", says="--prior flat")
