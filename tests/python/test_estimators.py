"""The estimators against closed forms, the command and scikit-learn's conventions."""

import copy
import pickle

import numpy as np
import pytest
from helpers import assert_close, coefficients, condition, fit, predict, report, table, write
from scipy import stats
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import bellfit
from bellfit import BayesianLinearRegressor, BellfitWarning, Gaussian, GPRegressor

pytestmark = pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")
both = pytest.mark.parametrize("kind", [GPRegressor, BayesianLinearRegressor])
FIXED = {"kernel": "matern52(sd=2, length=[0.7, 3])", "noise": 0.3, "no_intercept": True}


@parametrize_with_checks([GPRegressor(), BayesianLinearRegressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_fixed_values_equal_scikit_learns(curve):
    kernel = 4 * kernels.Matern([0.7, 3], nu=2.5) + kernels.WhiteKernel(0.09)
    peer = GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(curve.x, curve.y)
    model = GPRegressor(**FIXED).fit(curve.x, curve.y)
    assert model.log_evidence_ == pytest.approx(peer.log_marginal_likelihood(), rel=1e-10)
    for asked in {"return_std": True}, {"return_cov": True}:
        for points in curve.z, curve.z[:1]:
            pairs = zip(model.predict(points, **asked), peer.predict(points, **asked), strict=True)
            for found, expected in pairs:
                assert_close(found, expected, 1e-10)
    latent = model.predict(curve.z, return_cov=True, latent=True)[1]
    assert_close(latent, peer.predict(curve.z, return_cov=True)[1] - 0.09 * np.eye(7))
    assert_close(model.predict(curve.z[:1], True, latent=True)[1], latent[0, :1] ** 0.5)
    assert_close(bellfit.kernel_matrix(FIXED["kernel"], curve.x, curve.z), kernel(curve.x, curve.z))


@pytest.mark.parametrize("log_target", [False, True])
@both
def test_results_are_the_commands_both_ways(curve, kind, log_target):
    y = np.exp(curve.y) if log_target else curve.y
    write(x1=curve.x[:, 0], x2=curve.x[:, 1], y=y)
    write("new.csv", x1=curve.z[:, 0], x2=curve.z[:, 1])
    words = ["--model", kind._model_kind, *(["--log-target"] if log_target else [])]
    summary = fit(*words)
    own = kind(log_target=log_target).fit(curve.x, y)
    bellfit.save(own, "own.bf")
    expected = predict("--components", "--gradient")
    assert_close(predict(model="own.bf")["sd"], expected["sd"], 0)
    for model in own, bellfit.load("m.bf"), clone(bellfit.load("m.bf")).fit(curve.x, y):
        assert type(model) is kind
        assert model.summary()["log_evidence"] == summary["log_evidence"]
        assert_close([model.intercept_, *model.coef_], coefficients(summary), 0)
        assert_close(model.predict(curve.z, True), [expected["mean"], expected["sd"]], 0)
        assert_close(np.diag(model.predict(curve.z, return_cov=True)[1]), expected["sd"] ** 2)
        assert_close(model.predict_interval(curve.z, latent=True)[1], expected["latent_upper"], 0)
        prior = predict("--from-prior")
        assert_close(model.predict_interval(curve.z, from_prior=True)[0], prior["lower"], 0)
        assert_close(model.predict_components(curve.z, True)[1][:, 1], expected["component_2_sd"])
        assert_close(model.predict_gradient(curve.z)[:, 1], expected["slope_x2"])
        draws = table("sample", "m.bf", "new.csv", "--draws", 2, "--seed", 5, "--noisy")
        assert_close(model.sample_y(curve.z, 2, random_state=5)[:, 1], draws["draw_2"], 0)
    scores = report("score", "m.bf", "data.csv", "--loo")
    assert own.evaluate(curve.x, y, loo=True)["crps"] == pytest.approx(scores["crps"])


@pytest.mark.parametrize(
    "model",
    [GPRegressor(**FIXED), BayesianLinearRegressor(prior_sd=2, noise=0.3)],
    ids=["gp", "linear"],
)
def test_leaving_out_follows_the_order_given(curve, model):
    x, y = np.r_[curve.x, curve.x[:3]], np.r_[curve.y, curve.y[:2], 0]
    mean, sd = clone(model).fit(x[:20], y[:20]).partial_fit(x[20:], y[20:]).leave_one_out(x, y)
    for i in 0, 2, 17, 42:
        rest = clone(model).fit(np.delete(x, i, 0), np.delete(y, i))
        assert_close([mean[i : i + 1], sd[i : i + 1]], rest.predict(x[i : i + 1], True))
    with pytest.raises(ValueError, match="these are others"):
        clone(model).fit(x, y).leave_one_out(x + 1, y)


def test_known_noise_is_split_by_cross_validation(curve, random):
    sds, folds = random.uniform(0.1, 1, 40), KFold(4)
    model = GPRegressor(**FIXED)
    found = cross_val_predict(model, curve.x, curve.y, cv=folds, params={"noise_sd": sds})
    matrix = bellfit.kernel_matrix(FIXED["kernel"], curve.x)
    for train, test in folds.split(curve.x):
        noisy = matrix[np.ix_(train, train)] + np.diag(0.09 + sds[train] ** 2)
        cross, prior = matrix[np.ix_(train, test)], matrix[np.ix_(test, test)]
        assert_close(found[test], condition(noisy, cross, prior, curve.y[train])[0])
    with config_context(enable_metadata_routing=True):
        routed = clone(model).set_fit_request(noise_sd=True)
        again = cross_val_predict(routed, curve.x, curve.y, cv=folds, params={"noise_sd": sds})
    assert_close(again, found, 0)
    model.fit(curve.x, curve.y, noise_sd=sds)
    assert_close(
        model.predict(curve.z, True, noise_sd=2)[1] ** 2, model.predict(curve.z, True)[1] ** 2 + 4
    )


def test_partial_fits_equal_one_fit(curve, random):
    weights = random.integers(0, 4, 40)
    weights[30:] = 1
    whole = BayesianLinearRegressor().fit(curve.x, curve.y, weights)
    parts = BayesianLinearRegressor().partial_fit(curve.x[:30], curve.y[:30], weights[:30])
    other = BayesianLinearRegressor().fit(curve.x[30:], curve.y[30:], weights[30:])
    merged = bellfit.merge(parts, other)
    for model in merged, parts.partial_fit(curve.x[30:], curve.y[30:]):
        assert_close(model.predict(curve.z, True), whole.predict(curve.z, True), 1e-10)
    with pytest.raises(ValueError, match="sample_weight can be given only if"):
        BayesianLinearRegressor().fit(curve.x, curve.y).partial_fit(curve.x, curve.y, weights)


def test_a_gp_keeps_its_kernel_until_it_is_refitted(curve):
    model = GPRegressor("se", hyper="map").fit(curve.x[:25], curve.y[:25])
    first = model.kernel_
    assert model.partial_fit(curve.x[25:30], curve.y[25:30]).kernel_ == first
    model.partial_fit(curve.x[30:], curve.y[30:], refit=True)
    assert_close(model.predict(curve.z), clone(model).fit(curve.x, curve.y).predict(curve.z))


@both
def test_several_targets_are_independent_models(curve, kind):
    y = np.c_[curve.y, 100 * curve.x[:, 0] ** 2 + curve.y]
    model = kind().fit(curve.x, y)
    mean, covariance = model.predict(curve.z, return_cov=True)
    for k, single in enumerate(model.estimators_):
        alone = kind().fit(curve.x, y[:, k])
        assert_close(single.predict(curve.z), mean[:, k], 0)
        assert_close(covariance[..., k], alone.predict(curve.z, return_cov=True)[1], 0)
        assert_close(model.predict_gradient(curve.z)[..., k], alone.predict_gradient(curve.z), 0)
        assert model.noise_sd_[k] == alone.noise_sd_
    draws = kind().fit(curve.x, y[:, [0, 0]]).sample_y(curve.z, 500)
    assert draws.shape == (7, 2, 500)
    assert abs(np.corrcoef(draws[0])[0, 1]) < 0.15
    with pytest.raises(ValueError, match="estimators_"):
        model.save("m.bf")


def test_pipelines_searches_copies_and_pickles(curve):
    search = GridSearchCV(
        make_pipeline(StandardScaler(), GPRegressor(hyper="map")),
        {"gpregressor__kernel": ["linear", "se"]},
        cv=3,
        n_jobs=2,
    ).fit(curve.x, curve.y)
    assert search.best_params_ == {"gpregressor__kernel": "se"}
    best = search.best_estimator_
    expected = best.predict(curve.z, return_std=True)
    for twin in pickle.loads(pickle.dumps(best)), copy.deepcopy(best):
        assert_close(twin.predict(curve.z, return_std=True), expected, 1e-12)


def test_a_given_prior_survives_a_file(curve):
    prior = Gaussian([1, 0, 0], np.diag([4.0, 1, 2]))
    model = BayesianLinearRegressor(prior=prior, noise=0.3).fit(curve.x, curve.y)
    design = np.c_[np.ones(40), curve.x]
    precision = design.T @ design / 0.09 + np.linalg.inv(prior.covariance)
    expected = np.linalg.solve(precision, design.T @ curve.y / 0.09 + prior.mean / 4)
    model.save("m.bf")
    for one in model, clone(model), clone(bellfit.load("m.bf")):
        one.fit(curve.x, curve.y)
        assert_close([one.intercept_, *one.coef_], expected)
    assert model.coef_names_ == ["x1", "x2"]
    assert_close(
        np.c_[np.ones(7), curve.z] @ model.sample_coefficients(3),
        model.sample_y(curve.z, 3, latent=True),
    )


def test_compare(curve):
    models = {
        "line": BayesianLinearRegressor().fit(curve.x, curve.y),
        "gp": GPRegressor().fit(curve.x, curve.y),
    }
    odds = np.exp([one.log_evidence_integrated_ for one in models.values()]) * [0.9, 0.1]
    found = bellfit.compare(models, prior_probabilities=[0.9, 0.1])["models"]
    assert [one["name"] for one in found] == ["line", "gp"]
    assert_close([one["probability"] for one in found], odds / odds.sum())
    with pytest.raises(ValueError, match="target"):
        bellfit.compare(models["gp"], GPRegressor().fit(curve.x, -curve.y))


def test_the_gaussian(random):
    root, mean = random.normal(size=(4, 4)), random.normal(size=4)
    covariance, points = root @ root.T, random.normal(size=(3, 4))
    whole = pickle.loads(pickle.dumps(Gaussian(mean, covariance)))
    assert_close(
        whole.log_density(points), stats.multivariate_normal(mean, covariance).logpdf(points)
    )
    split = whole.marginal([3, 1]).log_density(points[0, [3, 1]])
    split += whole.conditional([-1, 1], points[0, [3, 1]]).log_density(points[0, [0, 2]])
    assert split == pytest.approx(whole.log_density(points[0]))
    assert_close(np.cov(whole.sample(100_000)), covariance, 0.02)


@both
def test_warnings_displays_and_use_before_fit(curve, kind):
    model = kind()
    for use in (
        lambda: model.predict(curve.z),
        lambda: model.sample_y(curve.z),
        lambda: model.save("m.bf"),
        lambda: model.coef_,
        model.summary,
        model.sample_coefficients,
    ):
        with pytest.raises(NotFittedError):
            use()
    assert "sk-" in model._repr_html_()
    with pytest.warns(BellfitWarning, match="constant") as caught:
        model.fit(curve.x, np.ones(40))
    assert caught[0].filename == __file__
    assert "Noise sd" in model._repr_mimebundle_()["text/html"]
    assert "40 rows" in str(model.summary())
