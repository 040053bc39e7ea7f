"""The fits that are compared."""

from dataclasses import dataclass
from enum import Enum

from bench.baseline import tables as t


class Kind(Enum):
    """How much of a fit a later release may change."""

    FIXED = "fixed"  # No value is searched for, and the solver is not vecchia.
    MANUAL = "manual"  # The options name the model, but the search for its values may change.
    AUTOMATIC = "automatic"  # The tool chooses the model too.


class Size(Enum):
    SMALL = "small"
    LARGE = "large"  # Left out by --quick. Long enough to time.


@dataclass(frozen=True)
class Case:
    name: str
    kind: Kind
    make_row: t.RowMaker
    rows: int
    options: str
    size: Size = Size.SMALL
    is_piped: bool = False


FIXED, MANUAL, AUTOMATIC, LARGE = Kind.FIXED, Kind.MANUAL, Kind.AUTOMATIC, Size.LARGE
COLUMNS = "--noise-column s --count-column n --offset o"
LINEAR = "--model linear"
CUBIC = "--basis poly(x,degree=3)"
BUMPS = "--basis rbf(x,centers=12)"
FIXED_CURVE = "--kernel matern52(sd=1.5,length=2) --noise 0.2"
FIXED_SURFACE = "--kernel se(sd=1,length=[0.8,1.5]) --noise 0.15"
FIXED_SERIES = (
    "--kernel matern32(sd=2,length=5)+matern52(sd=1,length=20)*periodic(period=1,length=1)"
    " --noise 0.15"
)
EVERY_KERNEL = (
    "--kernel rq(a,sd=1,length=1,alpha=2)*cosine(b,period=7)+linear(b,sd=0.5)+constant(sd=1)"
    "+features(a*b,sd=0.1)+change(a,se(b,sd=1,length=1),matern32(b,sd=1,length=2),at=2,width=0.3)"
)
STATESPACE, VECCHIA, SPARSE = "--solver statespace", "--solver vecchia", "--solver sparse"

# fmt: off
CASES = (
    Case("linear-default", MANUAL, t.wide, 80, LINEAR),
    Case("linear-few-rows", MANUAL, t.curve, 9, f"{LINEAR} {CUBIC}"),
    Case("linear-map", MANUAL, t.wide, 80, f"{LINEAR} --estimate map"),
    Case("linear-mle", FIXED, t.wide, 80, f"{LINEAR} --estimate mle --basis a*c+a+b"),
    Case("linear-flat", FIXED, t.curve, 40, f"{LINEAR} {CUBIC} --prior flat"),
    Case("linear-ard", MANUAL, t.wide, 80, f"{LINEAR} --prior ard"),
    Case("linear-prior-sd", MANUAL, t.wide, 80, f"{LINEAR} --prior-sd 2"),
    Case("linear-prior-file", FIXED, t.curve, 40, f"{LINEAR} --prior ../prior.json --noise 0.7"),
    Case("linear-fixed", FIXED, t.wide, 80, f"{LINEAR} --prior-sd 2 --intercept-sd 5 --noise 0.5"),
    Case("linear-map-fixed", FIXED, t.wide, 80,
         f"{LINEAR} --estimate map --no-intercept --prior-sd 2 --noise 0.5"),
    Case("linear-bumps", MANUAL, t.curve, 100, f"{LINEAR} {BUMPS}"),
    Case("linear-log", MANUAL, t.growth, 60, f"{LINEAR} --basis x+log(x) --log-target"),
    Case("linear-columns", MANUAL, t.weighted, 80, f"{LINEAR} {CUBIC} {COLUMNS}"),
    Case("linear-categories", MANUAL, t.grouped, 90, f"{LINEAR} --basis x*site+site+x"),
    Case("linear-dates", MANUAL, t.dated, 90, f"{LINEAR} --basis day+fourier(day,period=1y)"),
    Case("linear-pipe", MANUAL, t.messy, 120, LINEAR, is_piped=True),
    Case("linear-large", MANUAL, t.wide, 400_000, f"{LINEAR} --basis poly(degree=3)", LARGE),

    Case("exact-fixed", FIXED, t.surface, 90, FIXED_SURFACE),
    Case("exact-fixed-kernels", FIXED, t.surface, 70, f"{EVERY_KERNEL} --noise 0.2"),
    Case("exact-fixed-columns", FIXED, t.weighted, 70, f"{FIXED_CURVE} {COLUMNS} --basis x"),
    Case("exact-fixed-repeats", FIXED, t.repeated, 90, f"{FIXED_CURVE} --no-intercept"),
    Case("exact-fixed-log", FIXED, t.growth, 50, f"{FIXED_CURVE} --log-target"),
    Case("exact-map", MANUAL, t.surface, 110, "--kernel matern52 --hyper map"),
    Case("exact-ml", MANUAL, t.curve, 70, "--kernel rq --hyper ml"),
    Case("exact-priors", MANUAL, t.curve, 70,
         "--kernel se(sd~lognormal(1,0.5),length~bounded(1,0.5,1.2))+matern12(length~3)"),
    Case("exact-cycle", MANUAL, t.series, 120, "--kernel se+se*periodic"),
    Case("exact-change", MANUAL, t.step, 80, "--kernel change(t,linear,se)"),
    Case("exact-trend", MANUAL, t.wide, 110, "--kernel se(a,c,isotropic=true) --basis a+b"),
    Case("exact-no-noise", MANUAL, t.smooth, 25, "--kernel se --noise 0 --hyper map"),
    Case("exact-log", MANUAL, t.growth, 70, "--log-target"),
    Case("exact-varying", MANUAL, t.fan, 120, "--kernel matern52 --noise varying"),
    Case("exact-columns", MANUAL, t.weighted, 70, f"--kernel matern32 {COLUMNS}"),
    Case("exact-repeats", MANUAL, t.repeated, 90, "--kernel se --hyper map"),
    Case("exact-categories", MANUAL, t.grouped, 110, "--kernel se(x)+se(x)*category(site)"),
    Case("exact-large", MANUAL, t.surface, 1500, "--kernel matern52", LARGE),
    Case("exact-fixed-large", FIXED, t.surface, 3000, FIXED_SURFACE, LARGE),

    Case("average", MANUAL, t.curve, 20, "--kernel matern52"),
    Case("average-log", MANUAL, t.growth, 20, "--kernel se --log-target --seed 3"),
    Case("average-varying", MANUAL, t.fan, 40, "--kernel se --noise varying --hyper average"),
    Case("average-columns", MANUAL, t.weighted, 25, f"--kernel se --basis x {COLUMNS}"),
    Case("average-statespace", MANUAL, t.repeated, 50, f"--kernel matern32 {STATESPACE}"),
    Case("average-large", MANUAL, t.surface, 400, "--kernel se --hyper average", LARGE),

    Case("statespace-fixed", FIXED, t.series, 200, f"{FIXED_SERIES} {STATESPACE}"),
    Case("statespace-fixed-columns", FIXED, t.weighted, 200,
         f"{FIXED_CURVE} {COLUMNS} --basis x {STATESPACE}"),
    Case("statespace-map", MANUAL, t.curve, 400, f"--kernel matern32+linear {STATESPACE}"),
    Case("statespace-log", MANUAL, t.growth, 200, f"--kernel matern52 --log-target {STATESPACE}"),
    Case("statespace-varying", MANUAL, t.fan, 200,
         f"--kernel matern32 --noise varying {STATESPACE}"),
    Case("statespace-categories", MANUAL, t.grouped, 150, f"--kernel matern32 {STATESPACE}"),
    Case("statespace-large", MANUAL, t.curve, 200_000, "--kernel matern52", LARGE),

    Case("vecchia-given", MANUAL, t.surface, 300, f"{FIXED_SURFACE} --neighbors 10"),
    Case("vecchia-map", MANUAL, t.rough, 300, "--kernel matern32 --basis b --neighbors 10"),
    Case("vecchia-columns", MANUAL, t.weighted, 200, f"--kernel matern52 {COLUMNS} --neighbors 8"),
    Case("vecchia-log", MANUAL, t.growth, 200, "--kernel matern32 --log-target --neighbors 8"),
    Case("vecchia-varying", MANUAL, t.fan, 200, "--kernel matern32 --noise varying --neighbors 8"),
    Case("vecchia-repeats", MANUAL, t.repeated, 200, "--neighbors 5"),
    Case("vecchia-large", MANUAL, t.rough, 10_000, f"--kernel matern32 {VECCHIA}", LARGE),

    Case("sparse-fixed", FIXED, t.surface, 400, f"{FIXED_SURFACE} --inducing 40"),
    Case("sparse-fixed-columns", FIXED, t.weighted, 300,
         f"{FIXED_CURVE} {COLUMNS} --basis x --inducing 20"),
    Case("sparse-fixed-streamed", FIXED, t.curve, 40_000, f"{FIXED_CURVE} --inducing 16"),
    Case("sparse-map", MANUAL, t.surface, 400, "--kernel se --inducing 40"),
    Case("sparse-log", MANUAL, t.growth, 300, f"--kernel se --log-target {SPARSE}"),
    Case("sparse-varying", MANUAL, t.fan, 300, "--kernel se --noise varying --inducing 20"),
    Case("sparse-repeats", MANUAL, t.repeated, 300, f"--kernel matern52 {SPARSE}"),
    Case("sparse-categories", MANUAL, t.grouped, 300, "--inducing 40", is_piped=True),
    Case("sparse-large", MANUAL, t.surface, 100_000, "--kernel se --inducing 100", LARGE),

    Case("auto-few-rows", AUTOMATIC, t.curve, 15, ""),
    Case("auto-series", AUTOMATIC, t.series, 150, ""),
    Case("auto-dates", AUTOMATIC, t.dated, 120, ""),
    Case("auto-wide", AUTOMATIC, t.wide, 120, ""),
    Case("auto-categories", AUTOMATIC, t.grouped, 110, ""),
    Case("auto-counts", AUTOMATIC, t.weighted, 70, "--inputs x,o --count-column n"),
    Case("auto-messy", AUTOMATIC, t.messy, 120, ""),
    Case("auto-sampled", AUTOMATIC, t.rough, 900, "", LARGE),
    Case("auto-long-series", AUTOMATIC, t.series, 5000, "", LARGE),
    Case("auto-large-smooth", AUTOMATIC, t.surface, 6000, "", LARGE),
    Case("auto-large-rough", AUTOMATIC, t.rough, 6000, "", LARGE),
    Case("search-step", AUTOMATIC, t.step, 70, "--kernel search --candidates 40"),
    Case("search-surface", AUTOMATIC, t.surface, 70, "--kernel search --candidates 30"),
    Case("search-categories", AUTOMATIC, t.grouped, 70, "--kernel search --candidates 20"),
    Case("search-series", AUTOMATIC, t.series, 200, "--kernel search --candidates 80", LARGE),
)
# fmt: on
