/* The mode of the hyperparameters and the average over them, against quadrature. */
#include "tests/c/selection.h"

enum {
    SEEDS = 4
};

/* The 95% quantile of a standard normal. */
static const double Z_95 = 1.6448536269514722;

typedef struct {
    selection s;
    bf_hyperparameters h;
    bf_estimation_result result;
    double theta[2];
    size_t length; /* its index among the kernel's parameters */
} fitted;

static void fit(fitted *f, size_t rows, const char *hyper, uint64_t seed) {
    selection *s = &f->s;
    make_rows(s, rows, 1, 0.2, seed);
    add_wave(s, 5, 1);
    pose(s, GRID_KERNEL, OPTIONS("hyper", hyper));
    list_hyperparameters(s, &f->h);
    OK(bf_estimate_hyperparameters(&s->problem, &s->estimation, &s->arena, &f->result,
                                   &last_error));
    f->length = f->h.free[LOG_LENGTH].index;
    f->theta[LOG_LENGTH] = log(s->problem.values[f->length]);
    f->theta[LOG_NOISE] = log(s->problem.noise);
}

static double grid_moment(const grid_posterior *grid, size_t k, double center, int power) {
    double sum = 0;
    for (size_t i = 0; i < GRID_STEPS; i++) {
        sum += grid->marginals[k][i] * pow(grid_point(k, i) - center, power);
    }
    return sum;
}

static double grid_mass_below(const grid_posterior *grid, size_t k, double theta) {
    double sum = 0;
    for (size_t i = 0; i < GRID_STEPS; i++) {
        double share = (theta - grid_point(k, i)) / GRID_STEP + 0.5;
        sum += grid->marginals[k][i] * fmin(1, fmax(0, share));
    }
    return sum;
}

TEST(the_mode_is_highest_and_laplace_gives_the_integral) {
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        fitted f;
        fit(&f, 30, "map", seed);
        grid_posterior grid = integrate_on_grid(&f.s, f.h.priors);
        assert_true(f.result.converged && f.result.count == 2);
        assert_true(reference_log_joint(&f.s, f.h.priors, f.theta) >= grid.highest - 1e-6);
        NEAR(f.result.log_evidence, reference_log_evidence(&f.s, f.theta), 1e-4);
        NEAR(f.result.log_evidence + f.result.log_occam_factor, grid.log_integral, 0.3);
        assert_int_equal(f.result.uncertainty.nodes.columns, 0);
        tear_down(&f.s);
    }
}

TEST(without_priors_the_evidence_has_no_slope) {
    fitted f;
    fit(&f, 30, "ml", 1);
    for (size_t k = 0; k < 2; k++) {
        double above[] = {f.theta[0], f.theta[1]};
        double below[] = {f.theta[0], f.theta[1]};
        above[k] += 1e-4;
        below[k] -= 1e-4;
        NEAR((reference_log_evidence(&f.s, above) - reference_log_evidence(&f.s, below)) / 2e-4, 0,
             0.01);
    }
    tear_down(&f.s);
}

/* The mean of 40 independent draws has a standard error of 0.16 sds, and their sd one of 0.11. The
 * nodes are spread evenly over the noise, and so do better there. */
TEST(the_weighted_nodes_have_the_posteriors_moments) {
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        fitted f;
        fit(&f, 20, "average", seed);
        grid_posterior grid = integrate_on_grid(&f.s, f.h.priors);
        bf_matrix nodes = f.result.uncertainty.nodes;
        for (size_t k = 0; k < 2; k++) {
            size_t field = k == LOG_NOISE ? BF_NODE_NOISE : BF_NODE_FIELDS + f.length;
            double mean = grid_moment(&grid, k, 0, 1);
            double sd = sqrt(grid_moment(&grid, k, mean, 2));
            double moments[3] = {0};
            for (size_t n = 0; n < nodes.columns; n++) {
                for (int power = 0; power < 3; power++) {
                    moments[power] += *bf_at(nodes, BF_NODE_WEIGHT, n) *
                                      pow((log(*bf_at(nodes, field, n)) - mean) / sd, power);
                }
            }
            NEAR(moments[0], 1, 1e-12);
            NEAR(moments[1], 0, k == LOG_NOISE ? 0.2 : 0.5);
            NEAR(sqrt(moments[2]), 1, k == LOG_NOISE ? 0.15 : 0.4);
        }
        tear_down(&f.s);
    }
}

/* The spreads come straight from the importance weights. With 200 effective draws, the mass below
 * the median has a standard error of 0.035, and that of a tail one of 0.015. */
TEST(the_spreads_have_the_posteriors_quantiles) {
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        fitted f;
        fit(&f, 20, "average", seed);
        grid_posterior grid = integrate_on_grid(&f.s, f.h.priors);
        for (size_t k = 0; k < 2; k++) {
            const double *spread = bf_at(f.result.uncertainty.spreads, 0,
                                         k == LOG_NOISE ? f.s.kernel.parameter_count : f.length);
            double median = spread[BF_SPREAD_CENTER];
            NEAR(grid_mass_below(&grid, k, median), 0.5, 0.1);
            NEAR(grid_mass_below(&grid, k, median - Z_95 * spread[BF_SPREAD_BELOW]), 0.05, 0.04);
            NEAR(grid_mass_below(&grid, k, median + Z_95 * spread[BF_SPREAD_ABOVE]), 0.95, 0.04);
        }
        tear_down(&f.s);
    }
}

TEST(auto_averages_only_over_few_sites) {
    for (size_t extra = 0; extra < 2; extra++) {
        fitted f;
        fit(&f, BF_ALWAYS_AVERAGED_SITES + extra, "auto", 1);
        assert_int_equal(f.result.uncertainty.nodes.columns,
                         extra ? 0 : bf_care_of(&(bf_spec){0}).full_averaging.nodes);
        tear_down(&f.s);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mode_is_highest_and_laplace_gives_the_integral),
        cmocka_unit_test(without_priors_the_evidence_has_no_slope),
        cmocka_unit_test(the_weighted_nodes_have_the_posteriors_moments),
        cmocka_unit_test(the_spreads_have_the_posteriors_quantiles),
        cmocka_unit_test(auto_averages_only_over_few_sites),
    };
    RUN_TESTS(tests);
}
