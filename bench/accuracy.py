"""How good the default models are."""

from statistics import geometric_mean

from bench.measure import DATA, fit_and_score, has_data, row, run_worker

# The test RMSE of the Automatic Statistician (Lloyd et al., 2014), from its stored predictions.
PUBLISHED = {
    "airline": 16.67,
    "solar": 0.383,
    "mauna": 1.925,
    "temperature": 2.763,
    "gas": 3036,
    "wages": 14.90,
}


def coverage() -> None:
    """Coverage of 95% intervals, over 300 simulated problems of 8 to 30 rows"""
    shares = run_worker("coverages", 300, 1, is_peer=False).numbers()
    for label, share in zip(("default", "--hyper map", "scikit-learn"), shares, strict=True):
        row(label, f"{share:.1%}")


def forecast() -> None:
    """Test RMSE over the Automatic Statistician's, on six series"""
    if not has_data():
        return
    row("", "auto", "seconds", "search", "seconds")
    ratios: list[list[float]] = []
    for name, published in PUBLISHED.items():
        split = DATA / "forecast" / name / "train.csv", DATA / "forecast" / name / "test.csv"
        results = [fit_and_score(*split, "--kernel", kernel) for kernel in ("auto", "search")]
        ratios.append([result["rmse"] / published for result in results])
        figures = (
            f"{value:.2f}" for r in results for value in (r["rmse"] / published, r["seconds"])
        )
        row(name, *figures)
    auto, search = (f"{geometric_mean(column):.2f}" for column in zip(*ratios, strict=True))
    row("geometric mean", auto, "", search)


BENCHMARKS = coverage, forecast
