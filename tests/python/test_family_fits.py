"""The regressors' families, against the command, SciPy and the promises of the automatic fit."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import assert_close, coefficients, fit, predict
from scipy import optimize, stats
from sklearn.base import clone
from sklearn.metrics import r2_score
from targets import CASES, make_rows

import bellfit
from bellfit import BayesianLinearRegressor, BellfitWarning, GPRegressor
from bellfit.sklearn import GaussianProcessRegressor

pytestmark = pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")


def flags(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


@pytest.mark.parametrize("kind", [GPRegressor, BayesianLinearRegressor])
@pytest.mark.parametrize("case", CASES)
def test_frames_files_and_loaded_models_equal_the_commands(random, case, kind):
    frame, options = make_rows(case, 60, random)
    options = {**options, **({"kernel": "se", "hyper": "map"} if kind is GPRegressor else {})}
    frame.to_csv("data.csv", index=False)
    summary = fit("--model", kind._model_kind, "--target", "y", *flags(options))
    expected = predict("--quantiles=0.1,0.9", "--above=0.5", points="data.csv")
    loaded, polars = bellfit.load("m.bf"), pl.read_csv("data.csv")
    assert type(loaded) is kind
    assert all(loaded.get_params()[name] == value for name, value in options.items())
    sources = frame, polars, bellfit.read("data.csv"), "data.csv"
    models = [kind(**options).fit(X, "y") for X in sources]
    for model in *models, loaded, clone(loaded).fit(frame, "y"):
        assert model.family_ == summary["family"]
        assert model.family_parameters_ == summary["family_parameters"]
        assert model.summary()["rows_censored"] == summary["rows_censored"]
        assert_close([model.intercept_, *model.coef_], coefficients(summary), 0)
    model = pickle.loads(pickle.dumps(models[0]))
    assert_close(model.predict("data.csv", True), [expected["mean"], expected["sd"]])
    quantiles = model.predict_quantiles(frame, [0.1, 0.9])
    assert_close(quantiles.T, [expected["q0.1"], expected["q0.9"]])
    for latent, name in (False, "probability"), (True, "latent_probability"):
        assert_close(model.predict_probability(frame, above=0.5, latent=latent), expected[name])
    assert model.score("data.csv", "y") == pytest.approx(model.score(frame, "y"))
    assert model.partial_fit(frame[:9], "y").summary()["rows"] == 69


def test_an_exposure_in_an_array(random):
    frame, _ = make_rows("exposure", 80, random)
    X, y = frame[["x", "hours"]].to_numpy(), frame["y"].to_numpy()
    BayesianLinearRegressor(family="poisson", exposure="x2").fit(X, y).save("array.bf")
    named = BayesianLinearRegressor(family="poisson", exposure="hours").fit(frame, "y")
    named.save("frame.bf")
    rates = named.predict(frame[["x"]])
    for model in named, bellfit.load("array.bf"), bellfit.load("frame.bf"):
        assert_close(model.predict(X), rates * X[:, 1])
        assert_close(model.predict(X[:1]), rates[:1] * X[0, 1])
        assert list(model.ahead(2)[:, 1]) == [1, 1]


def test_quantiles_and_probabilities_equal_scipys(curve):
    model = BayesianLinearRegressor(prior_sd=2, noise=0.3).fit(curve.x, np.c_[curve.y, -curve.y])
    law = stats.norm(*model.predict(curve.z, return_std=True))
    found = model.predict_quantiles(curve.z, [1e-5, 0.7])
    assert_close(found, np.stack([law.ppf(1e-5), law.ppf(0.7)], 1))
    assert_close(model.predict_quantiles(curve.z, 0.7), law.ppf(0.7))
    assert_close(model.predict_probability(curve.z, below=0), law.cdf(0))
    assert_close(model.predict_probability(curve.z, above=1, below=2), law.cdf(2) - law.cdf(1))
    with pytest.raises(ValueError, match="between 0 and 1"):
        model.predict_quantiles(curve.z, [10, 90])
    with pytest.raises(ValueError, match="needs above, below or both"):
        model.predict_probability(curve.z)


def test_limits_maximise_scipys_likelihood_and_stay_with_their_rows(random):
    frame, _ = make_rows("cells", 80, random)
    frame.to_csv("data.csv", index=False)
    rows = bellfit.read("data.csv")[::-1][:70]
    is_limit = np.array([isinstance(cell, str) for cell in rows["y"]])
    values = np.array([float(str(cell).lstrip("<")) for cell in rows["y"]])
    assert set(rows["y"][is_limit]) == {"<0.5"}

    def loss(point):
        law = stats.norm(point[0] + point[1] * rows["x"], np.exp(point[2]))
        return -np.where(is_limit, law.logcdf(values), law.logpdf(values)).sum()

    best = optimize.minimize(loss, [0, 0, 0], jac="3-point").x
    model, x = BayesianLinearRegressor(estimate="mle"), rows["x"][:, None]
    for X, y in (x, rows["y"]), (x, list(rows["y"])), (pd.DataFrame(rows), "y"):
        model.fit(X, y)
        assert_close([model.intercept_, *model.coef_], best[:2], 1e-6)
    exact = r2_score(values[~is_limit], model.predict(rows)[~is_limit])
    assert model.score(rows, "y") == pytest.approx(exact)
    with pytest.raises(ValueError, match="is a limit, which only the target can take"):
        model.fit(rows, "x")
    with pytest.raises(ValueError, match="'<LOD'"):
        model.fit(x, ["<LOD", *rows["y"][1:]])
    with pytest.raises(ValueError, match="either numbers or two words"):
        GPRegressor().fit(x, ["<LOD", "1.5"] * 35)


def test_only_a_named_target_is_limits_alone():
    pd.DataFrame({"x": [1, 2, 3], "age": ["<30", ">=60", "<40"]}).to_csv("data.csv", index=False)
    assert list(bellfit.read("data.csv", columns=["age", "x"])["age"]) == ["<30", ">=60", "<40"]
    assert list(bellfit.read("data.csv", target="age")["age"]) == ["<30.0", ">60.0", "<40.0"]


def test_words_truth_values_and_their_event(random):
    frame, _ = make_rows("words", 80, random)
    X, is_yes = frame[["x"]], (frame["y"] == "yes").to_numpy()
    model = BayesianLinearRegressor(family="binomial", prior_sd=2)
    expected = model.fit(X, is_yes.astype(float)).predict(X)
    accuracy = r2_score(is_yes, expected)
    for y, other in (list(frame["y"]), "no"), (is_yes, False), (is_yes + 1, 1), (1 * is_yes, 0):
        if other != 1:
            assert_close(clone(model).fit(X, y).predict(X), expected)
        flipped = clone(model).set_params(event=other).fit(X, y)
        assert_close(flipped.predict(X), 1 - expected)
        assert flipped.score(X, y) == pytest.approx(accuracy)
    model.fit(frame, "y")
    assert model.evaluate(X, is_yes)["brier"] == pytest.approx(np.mean((is_yes - expected) ** 2))
    with pytest.raises(ValueError, match="family='binomial'"):
        BayesianLinearRegressor().fit(frame, "y")
    with pytest.raises(ValueError, match="'maybe'"):
        model.score(X, ["maybe", *frame["y"][1:]])


@pytest.mark.parametrize(
    ("case", "families"),
    [
        ("probit", ["binomial"]),
        ("negbinomial", ["negbinomial", "poisson"]),
        ("student", ["student"]),
        ("floor", ["normal"]),
    ],
)
def test_what_an_automatic_fit_still_promises(random, case, families):
    frame, _ = make_rows(case, 120, random)
    X, y = frame[["x"]].to_numpy(), frame["y"].to_numpy()
    model = GPRegressor().fit(X, y)
    assert model.family_ in families
    mean, sd = model.predict(X[:9], return_std=True)
    assert_close(model.predict(X[:1], return_std=True), [mean[:1], sd[:1]])
    assert_close(model.predict_components(X[:9]).sum(axis=1), mean)
    assert_close(np.diag(model.predict(X[:9], return_cov=True)[1]), sd**2, 1e-6)
    assert np.all(np.abs(model.sample_y(X[:9], 2000).mean(axis=1) - mean) < 4 * sd / 2000**0.5)
    step = model.predict(X[:9] + 1e-5) - model.predict(X[:9] - 1e-5)
    assert_close(model.predict_gradient(X[:9])[:, 0], step / 2e-5, 1e-6)
    assert 0.2 < model.noise_sd_ / np.std(y - model.predict(X)) < 2
    assert np.isfinite([model.log_evidence_integrated_, *model.leave_one_out(X, y)[0]]).all()
    plain = GPRegressor(model.kernel_).fit(X, y)
    assert plain.family_ == "normal"
    if case == "floor":
        with pytest.warns(bellfit.BellfitWarning, match="censor different rows"):
            bellfit.compare(model, plain)
    else:
        assert bellfit.compare(model, plain)["models"][0]["probability"] > 0.5
    assert np.isfinite(model.evaluate(X[:2], [-7.5, 0.25])["log_density"])
    assert model.partial_fit(X[:2], [-7.5, 0.25]).summary()["rows"] == 122


@pytest.mark.parametrize("case", ["probit", "negbinomial", "student"])
def test_weights_choose_the_family_as_repeated_rows_do(random, case):
    frame, counts = make_rows(case, 60, random)[0], random.integers(0, 3, 60)
    weighted = GPRegressor().fit(frame, "y", counts)
    repeated = GPRegressor().fit(frame.loc[frame.index.repeat(counts)], "y")
    assert weighted.family_ == repeated.family_
    assert_close(weighted.predict(frame, True), repeated.predict(frame, True), 1e-7)


def test_outliers_are_named_and_the_drop_in_is_silent(curve, recwarn):
    y = curve.x @ [1, 2] + curve.y / 9
    y[5] += 30
    GaussianProcessRegressor(alpha=0.1, optimizer=None).fit(curve.x, y).fit(curve.x, y > 6)
    assert not recwarn.list
    with pytest.warns(BellfitWarning, match="family='student'"):
        model = BayesianLinearRegressor().fit(curve.x, y)
    assert (model.family_, [one["row"] for one in model.outliers_]) == ("normal", [6])
