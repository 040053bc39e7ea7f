/* The tuned constants of model selection. Each comment says what a value does, and why there is
 * such a rule. Unless it derives the value, that is a judgement and not a measured optimum. Check a
 * change with `make baseline ARGS=--compatible` and `make bench`, and in docs/methods.md.
 *
 * The words of this folder:
 *   site             the rows that share their inputs; sizes count sites
 *   sample           some of the sites, drawn at random; also called a subsample
 *   start            the values from which one local optimisation, a climb, begins
 *   screening        ranking starts by one value of the evidence each
 *   plan             what an approximate solver fixes at given values; see gp/solver.h
 *   term             a summand of a kernel; a stationary term has lengths and no cycle
 *   candidate        a kernel that is compared with others
 *   move             a change that turns one candidate, the parent, into another
 *   short list       the moves of `--kernel auto`; `--kernel search` has more
 *
 * Gains, margins and penalties are in log evidence. The priors that linear models share are in
 * optimize/default_priors.h, and the optimiser's own constants in optimize/newton.c. */
#ifndef BF_SELECT_TUNING_H
#define BF_SELECT_TUNING_H

#include <math.h>

/* ---- The choice of solver ------------------------------------------------------------------ */

/* Up to the first size a whole exact fit takes a second or so, and up to the second several. */
#define BF_ALWAYS_EXACT_SITES 2000
#define BF_MOST_EXACT_SITES 4000
/* The members of a series have small states, so a filter is the faster from about this size. */
#define BF_ALWAYS_EXACT_TIMES 300
/* An exact GP of so many sites holds 800 MB, so beyond them an update chooses a solver anew. */
#define BF_MOST_UPDATED_SITES 10000
/* A state of this size costs as much as an exact fit between those sizes, or as Vecchia beyond. */
#define BF_STATES_AGAINST_EXACT 64
#define BF_STATES_AGAINST_VECCHIA 128

/* Vecchia wins without a trial if a few hundred inducing points miss this share of the noise's
 * variance: the function is then too rough for the sparse solver. */
#define BF_MUCH_MISSED_VARIANCE 0.1
/* Stand-ins take dozens of passes where normal rows take one. So a sparse solver that the user did
 * not ask for gets only so many inducing points. Vecchia wins at once from a smaller share missed,
 * since that costs up to half as much in log density per row, and Vecchia seldom loses more. */
#define BF_INDUCING_FOR_STAND_INS 512
#define BF_MUCH_MISSED_OF_STAND_INS 0.02
/* The trial fits both solvers to a sample of this many rows, which bounds its cost. It holds out
 * scattered rows, to test interpolation, and blocks, to test gaps. Each kind is 4% of the rows. */
#define BF_TRIAL_ROWS 16384
#define BF_TRIAL_ROWS_PER_SCATTERED_ROW 25
#define BF_TRIAL_BLOCKS 16
#define BF_TRIAL_ROWS_PER_BLOCK_ROW 400
/* In log density per row. The sparse solver predicts faster and more smoothly, so it wins a tie. */
#define BF_TRIAL_TIE 0.002

/* ---- Default priors ------------------------------------------------------------------------ */

/* Each is a normal on a coordinate of coordinates.h. Its mean lies `shift` from what the data
 * suggest, so that it follows a change of units. Its bounds lie `half_range` from its mean, many
 * sds away: they only keep the optimiser among values that can be computed. */
typedef struct {
    double shift;
    double sd;
    double half_range;
} bf_prior_shape;

/* From the log of the column's sd. A period must repeat within the rows, so it is shorter than a
 * length; a change is shorter still, or it would be a trend. */
static const bf_prior_shape BF_LENGTH_PRIOR = {0.5, 1.75, 16};
static const bf_prior_shape BF_LINEAR_LENGTH_PRIOR = {0, 1.75, 16};
static const bf_prior_shape BF_PERIOD_PRIOR = {-1, 2, 16};
static const bf_prior_shape BF_WIDTH_PRIOR = {-3, 1.5, 10};
/* From the column's mean, in its sds. A line may cross 0 far outside the rows. A change lies among
 * them, and evenly spread rows end 1.7 sds from their mean. */
static const bf_prior_shape BF_CENTER_PRIOR = {0, 3, 1e6};
#define BF_PLACE_PRIOR_SD 1.2
/* For the log of a parameter without a unit, which is of order 1. */
static const bf_prior_shape BF_UNITLESS_PRIOR = {0, 1.5, 12};
/* For a logit. 1 - correlation acts as an inverse squared length does, so it has about twice the
 * sd. At the bounds, a correlation is within 2e-9 of 0 or 1. */
#define BF_CORRELATION_PRIOR_MEAN 1.5
#define BF_CORRELATION_PRIOR_SD 3.0
#define BF_LARGEST_LOGIT 20.0
/* A length grows as this power of its number of columns, as distances between points do. */
#define BF_LENGTH_POWER_OF_COLUMNS 0.5
/* Widens the prior of a term that shares the target with others, and so may be far smaller. */
#define BF_SHARED_SD_WIDENING 2.0

/* The least noise sd, over the target's scale. Its variance is then at a double's precision. */
#define BF_LEAST_NOISE 1e-8
/* A length may fall this far, in logs, below the median gap, where its term is already noise. */
#define BF_LENGTH_BELOW_GAP 3.0
/* The least length along a monotone input is two gaps, but between these shares of the range. A
 * shorter term only imitates noise, and lifting its mean at one place makes it sag at the next. */
#define BF_MONOTONE_LENGTH_IN_GAPS 2.0
#define BF_LEAST_MONOTONE_LENGTH (1.0 / 64)
#define BF_AMPLE_MONOTONE_LENGTH (1.0 / 20)
/* The least period, in gaps: just under the 2 below which evenly spaced rows show only aliases. */
#define BF_LEAST_PERIOD_GAPS 1.9
/* A start that the user gives beyond a default bound moves the bound this far past it. */
#define BF_ROOM_BEYOND_START 3.0
/* The sites over which a term's variance is averaged to size its sd, which need only be rough. */
#define BF_SIZING_SITES 4096

/* ---- Starts -------------------------------------------------------------------------------- */

/* Two measures of a column's range, of which the lesser is taken: in sds, which is right for evenly
 * spread rows, and in median gaps per site, which ignores outliers and gaps between clusters. */
#define BF_RANGE_IN_SDS 3.5
#define BF_RANGE_IN_MEDIAN_GAPS 1.5
/* Lengths start from the prior's median down to this many gaps, the least that rows resolve. They
 * span at least the next figure, in logs, so that even a few rows get several starts. */
#define BF_SHORTEST_START_GAPS 1.5
#define BF_LEAST_START_SPAN 1.5
/* The step between starts in log length, which one Newton step covers; and the most steps. */
#define BF_LENGTH_STEP 1.0
#define BF_MOST_LENGTH_STEPS 12

/* Terms that start alike stay alike. So in shortness, from 0 at the longest start to 1 at the
 * shortest, the coarsest of several terms starts below the first figure, and the finest above the
 * second. */
#define BF_COARSEST_SHORTNESS 0.3
#define BF_FINEST_SHORTNESS 0.4
/* In a sum, finer terms are usually smaller. A term's sd starts as this power of its length, and a
 * cycle's so far below the target's scale in logs. */
#define BF_SD_POWER_OF_LENGTH 0.5
#define BF_CYCLE_LOG_SHARE (-1.0)
/* Starts of the noise sd, over the smallest term's sd: the evidence often has one mode that calls
 * the detail noise, and one that fits it. The last is only for one input, whose rows are dense. */
static const double BF_START_NOISES[] = {0.4, 0.05, 0.006};
/* A term that joins a fitted kernel may explain some of its noise. So it also starts at the first
 * share of the noise sd, with the noise as it was, or cut to the second. Their squares sum to
 * about 1. */
#define BF_ADDED_TERM_SHARE 0.9
#define BF_REMAINING_NOISE_SHARE 0.45

/* A noise sd above this share of the target's scale may hide fine structure. Short lengths are then
 * tried: in one column, with the others this much longer in logs, or in all of them. */
#define BF_MUCH_NOISE 0.3
#define BF_OTHER_LENGTHS_SHIFT 1.5
static const double BF_ONE_SHORT_STARTS[] = {0.45, 0.65, 0.85};
static const double BF_ALL_SHORT_STARTS[] = {1.1, 0.95, 0.8};
/* With more columns, trying each in turn would cost more than the fit. */
#define BF_MOST_COLUMNS_SHORT_IN_TURN 40
/* With more columns, no sample is dense enough to show a short length in all of them. */
#define BF_MOST_COLUMNS_SHORT_TOGETHER 4

/* Screening rescales a start to its best overall size, given enough rows to tell that size, and by
 * at most this much in logs. */
#define BF_FEWEST_SITES_TO_RESCALE 10
#define BF_LARGEST_RESCALING 5.0

/* ---- Subsamples ---------------------------------------------------------------------------- */

/* The first subsample, on which starts are screened and climbed at little cost. A series needs more
 * sites, since a thin sample hides its short lengths and cycles. So do many hyperparameters. */
#define BF_FIRST_SAMPLE 250
#define BF_SERIES_SAMPLE 700
#define BF_SITES_PER_HYPERPARAMETER 10
/* A table of under this many times a subsample's size is used whole, since little is saved. */
#define BF_LEAST_THINNING 1.5
/* The factor between subsamples. At cubic cost, each then takes 1/27 of the next one's time. At
 * linear cost, a like saving needs a larger factor. */
#define BF_SAMPLE_GROWTH 3
#define BF_LINEAR_SAMPLE_GROWTH 8
/* The factor stretches, rather than add a subsample for under this share of one more step. */
#define BF_GROWTH_SLACK 0.3
/* A subsample this small is cheap enough for the dense solver, which needs no plan. */
#define BF_SMALL_SAMPLE 1000
/* A longer series is sampled in runs of neighbours, which keep its short lengths. */
#define BF_LONG_SERIES 2000

/* The partners of a chosen kernel are stiff, with few values each, which so many sites tell. */
#define BF_PARTNER_SITES 550

/* The most sites from which a local and a streaming solver estimate, and from which the latter
 * takes its rough steps. More would narrow the estimates further, at a cost that grows with them;
 * the posterior of the function still uses every row. */
#define BF_MOST_LOCAL_SITES (1 << 18)
#define BF_MOST_STREAMING_SITES (1 << 15)
#define BF_ROUGH_STREAMING_SITES 4096
/* The same for a sequential solver, as the work of one gradient: sites times parameters times
 * entries of the state's covariance. It allows about a million sites under one Matern. */
#define BF_SEQUENTIAL_BUDGET 6e8

/* ---- Finding the mode ---------------------------------------------------------------------- */

/* How many of the best starts are climbed. Sums and changes give the evidence the most modes, and
 * cycles or one input several. On a tiny sample climbs cost nothing. A kernel that comes with
 * values needs one climb, or two if its noise starts afresh. */
#define BF_CLIMBS_OF_A_SUM 4
#define BF_CLIMBS_OF_A_SERIES 3
#define BF_CLIMBS_WITH_FRESH_NOISE 2
#define BF_TINY_SAMPLE 100
/* A mode this close to the best may win on more sites, so it is tried on the next subsample. */
#define BF_CLOSE_MODE_MARGIN 5.0
/* A short-length start has not been climbed yet, so it is pursued from twice as far behind. */
#define BF_RETRY_MARGIN 10.0
/* Climbs that end within this of each other, in every coordinate, found the same mode. */
#define BF_SAME_MODE_DISTANCE 0.5

/* Gains too small to pursue. The rough one is for optima that are only starts or are only compared.
 * The last is in care.h, unless each step covers very many sites.
 * Without priors the evidence has flat ridges, along which a small gain is a long way. */
#define BF_ROUGH_GAIN 0.2
#define BF_CHEAP_STEP_SITES 200
#define BF_COSTLY_STEP_GAIN 0.05
#define BF_COSTLY_STEP_SITES 2000
#define BF_GAIN_WITHOUT_PRIORS 1e-4
/* The most Newton steps for a candidate kernel, which needs a rank and not an exact optimum. */
#define BF_CANDIDATE_STEPS 25

/* Under thin evidence, the same gains for each site, and the lead that a later kernel needs. A
 * sample's optimum is further than that from the optimum of all the sites. */
typedef struct {
    double rough_gain, final_gain, tie;
} bf_thin_margins;

static const bf_thin_margins BF_THIN_MARGINS = {5e-4, 5e-4, 4e-3};
/* Long ranges gain little evidence, but predict wide gaps. On simulated maps, the margins above
 * cost 1.5% of the RMSE there, and these nothing. */
static const bf_thin_margins BF_THIN_MARGINS_WITH_GAPS = {1e-4, 2e-5, 1e-3};
/* Series, maps and volumes have wide gaps between dense rows. With more inputs, no rows are dense.
 */
#define BF_MOST_COLUMNS_WITH_GAPS 3

/* An approximate solver's plan depends on the values. It plans anew when a coordinate has moved
 * this far, but only so often, since plans are costly and need not settle. Thin evidence gets one
 * plan fewer of each kind. */
#define BF_REPLAN_DISTANCE 0.3
#define BF_MOST_ROUGH_PLANS 3
#define BF_MOST_FULL_PLANS 2

/* The estimation's jitter stays in the model if it raises a noise variance by this factor, since
 * the optimum then depends on it. */
#define BF_JITTER_THAT_MATTERS 1.01
/* A climb on a bf_surface has no priors, so a subsample could switch off inputs that all the rows
 * can use. A prior with this sd around the start prevents that. It takes a subsample only of over
 * so many times fewer sites, since each costs a climb. */
#define BF_SURFACE_PRIOR_SD 3.0
#define BF_SURFACE_LEAST_THINNING 2

/* ---- Rounds under a family that is not normal ---------------------------------------------- */

/* Rounds end when one gains little (care.h), and has moved the function by less than this,
 * in sds. The normal problem overstates the curvature, so a gain may be several times what is left.
 * A fit that ends on a gain above the next figure has not converged. */
#define BF_SETTLED_CHANGE 0.3
#define BF_UNSETTLED_GAIN 0.5

/* Limits on the rounds, which are mostly reached only where outliers keep changing sides. */
#define BF_MOST_ROUGH_ROUNDS 6
#define BF_MOST_ROUNDS 25
#define BF_MOST_CHEAP_ROUNDS 60
/* A family that is only on trial in a large table gets so few, since each costs much of a normal
 * fit. What they leave, in log density per site, must then be too little to show in a score. */
#define BF_MOST_BRIEF_ROUNDS 4
#define BF_UNSETTLED_GAIN_PER_SITE 0.002

/* The Newton steps in a round. A step that promises under this many times the rounds' tolerance is
 * taken without a check, which the next round makes anyway. */
#define BF_STEPS_IN_A_ROUND 1
#define BF_UNCHECKED_ROUND_GAIN 10

/* The family's own parameters start far off, so the first round gives them more steps. Where they
 * see only some of the sites, they are held after so many rounds. */
#define BF_FIRST_PARAMETER_STEPS 4
#define BF_ROUNDS_OF_SAMPLED_PARAMETERS 3

/* Two rounds' steps are one series if the cosine between them is above the first figure. Its ratio
 * counts as at most the second, and a jump along it moves no coordinate further than the third. */
#define BF_STEADY_ALIGNMENT 0.9
#define BF_MOST_STEADY_RATIO 0.8
#define BF_LONGEST_EXTRAPOLATION 0.7

/* ---- Averaging over hyperparameters -------------------------------------------------------- */

/* With few rows, point estimates give intervals that are too narrow (docs/performance.md). So
 * --hyper auto averages up to this size, and up to that of care.h where there are fewer than
 * BF_SITES_PER_HYPERPARAMETER for each. */
#define BF_ALWAYS_AVERAGED_SITES 50
/* Nodes that auto drew for a few sites say little of more than so many, and cost much. An update
 * beyond them estimates the hyperparameters anew. */
#define BF_MOST_SITES_KEEPING_NODES 400

/* The draws from each proposal, and the nodes that are kept of them. Every prediction costs one for
 * each node. With more sites, each draw and node costs more and matters less. */
typedef struct {
    unsigned from_prior, around_mode, adapted, nodes;
} bf_averaging_effort;

/* Importance weights stay bounded only if the proposal has the heavier tails. So it is a Student-t,
 * somewhat wider than Laplace's approximation. The degrees are even, which spares a gamma function.
 * Bounds narrow it, to about this many sds between them, so that few draws fall outside. */
#define BF_PROPOSAL_DEGREES 6.0
#define BF_PROPOSAL_WIDENING 1.2
#define BF_PROPOSAL_SDS_WITHIN_BOUNDS 4.0
/* Bounds that meet count as this far apart, which keeps the proposal's precision finite. */
#define BF_NARROWEST_BOUNDS 1e-6
/* A few draws give a poor covariance. So the adapted proposal also counts the first one, as this
 * many draws for each coordinate. */
#define BF_FIRST_PROPOSAL_WEIGHT 2.0
/* The draws' quantiles at this tail probability replace Laplace's, once there are so many effective
 * draws: two in each tail. */
#define BF_SPREAD_TAIL 0.05
#define BF_DRAWS_FOR_QUANTILES 40
/* Metropolis steps spread nodes that come from too few draws. A random walk needs steps in
 * proportion to its dimension, of a size that falls with the root of that. */
#define BF_METROPOLIS_STEPS_PER_COORDINATE 3
#define BF_MOST_METROPOLIS_STEPS 40
#define BF_METROPOLIS_STEP_SIZE 1.6

/* ---- Noise that varies --------------------------------------------------------------------- */

/* The log of the noise sd has a line and some half cosines for each input. Each is one more
 * hyperparameter, so they are limited by input, in all, and by the sites that inform them. */
#define BF_MOST_NOISE_WAVES_PER_INPUT 16
#define BF_MOST_NOISE_WAVES 32
#define BF_SITES_PER_NOISE_WAVE 6

/* The prior sd of a line's or a level's weight, and of wave j's, which is wave / j^decay. The
 * evidence picks one of these, from nearly constant to rough. */
typedef struct {
    double line;
    double wave;
    double decay;
} bf_noise_roughness;

static const bf_noise_roughness BF_NOISE_ROUGHNESSES[] = {
    {0.1, 0.05, 2}, {0.8, 0.1, 2}, {0.8, 0.6, 1.5}, {1, 1, 1}, {1, 2.5, 1.5}};
/* Those sds go as this power of the number of inputs. At -0.5 the noise would vary as much in all
 * however many there are, and one input among many could hardly matter. */
#define BF_NOISE_SD_POWER_OF_INPUTS (-0.25)
/* A weight's bound, which only keeps its exponential computable. */
#define BF_LARGEST_NOISE_WEIGHT 10.0

/* ---- The periodogram, whose powers under noise pass m medians once in 2^m ------------------ */

/* The periods offered for one column. Each multiplies the starts to screen. */
#define BF_PEAK_COUNT 5
/* Of those, the most that may come from the latest rows of a very long series. The rest are kept
 * for its long cycles. */
#define BF_MOST_PEAKS_OF_LATEST_ROWS 3
/* Frequencies for each cycle over the whole span. A period must be well within one such cycle for
 * Newton's steps to reach it. */
#define BF_OVERSAMPLING 6
/* Limits on the frequencies. Rows in tight pairs would otherwise ask for any number of them. */
#define BF_FREQUENCIES_PER_ROW 64
#define BF_FREQUENCIES_ALWAYS_ALLOWED (1 << 16)
#define BF_MOST_FREQUENCIES (1 << 20)
/* Rows times frequencies, beyond which a fast Fourier transform pays. Its grid has at least so many
 * cells for each frequency, which keeps the aliases of the grid faint. */
#define BF_MOST_DIRECT_WORK 1e8
#define BF_MOST_ROUGH_DIRECT_WORK 1e6
#define BF_GRID_CELLS_PER_FREQUENCY 3

/* Degrees of the polynomial trends that are removed first. Along the column itself a higher one
 * would absorb slow cycles. Along the others, each coefficient needs some rows. */
#define BF_OWN_TREND_DEGREE 2
#define BF_OTHER_TREND_DEGREE 8
#define BF_ROWS_PER_TREND_COEFFICIENT 8
/* Rows are evenly spaced if their gaps' quartiles are within this ratio, as calendar months are. */
#define BF_EVEN_GAP_RATIO 0.9
/* Uneven times that all lie within this share of a step from a lattice show no finer period. */
#define BF_LATTICE_TOLERANCE 0.02
/* Others are searched down to periods of this share of their spacing. */
#define BF_FINEST_SHARE_OF_SPACING 0.2
/* Rows in tight bursts resolve no shorter cycles than the bursts do, so the spacing is at least
 * this share of the mean gap. */
#define BF_LEAST_SHARE_OF_MEAN_GAP 0.25
/* A category's levels may differ in phase, so each gets a spectrum of its own, if there are few of
 * them and they have rows enough. */
#define BF_MOST_PHASE_LEVELS 12
#define BF_SITES_PER_PHASE_LEVEL 16

/* A peak's background is the median power within this many cycles on each side, which is far wider
 * than the peak. Without noise it would be 0, so the given share of the peak is added. A harmonic
 * fainter than that share of its peak is taken for leakage. */
#define BF_BACKGROUND_CYCLES 8
#define BF_FAINT_POWER 1e-3
/* Peaks are ranked with this slight power of their period, so the slowest of equal aliases wins. */
#define BF_SLOW_PEAK_PREFERENCE 0.1
/* A chosen peak hides this many cycles on each side, to cover its nearest side lobes. */
#define BF_SIDE_LOBE_CYCLES 2
/* In medians: noise passes the first once in 4,000 times, and the second once in 30. */
#define BF_CONVINCING_POWER 12.0
#define BF_SUGGESTIVE_POWER 5.0
/* A peak is clear this many medians above the largest that noise is expected to give, which noise
 * passes once in 30 spectra. A cycle that wanders has a broad peak that raises its own background,
 * so that is capped at the given multiple of the median over two octaves. */
#define BF_CLEAR_PEAK_MARGIN 5.0
#define BF_OCTAVES_BACKGROUND_FACTOR 2.0

/* The highest harmonic that a peak may be of a longer cycle, as an hour is of a day. Harmonics
 * below the second figure are always consulted, so that no single one decides. */
#define BF_HIGHEST_HARMONIC 24
#define BF_HARMONICS_CONSULTED 6
/* A cycle that the span holds only a few times may be a trend. So it must repeat this often to be
 * the fundamental of a peak, and this often to hide its multiples. */
#define BF_REPEATS_OF_A_FUNDAMENTAL 2
#define BF_REPEATS_TO_HIDE_HARMONICS 3
/* On even rows, a short harmonic that is not a whole number of steps imitates a cycle that is. The
 * figures bound: its steps; their distance from a whole number; and that of the cycle's ratios. */
#define BF_MOST_ALIAS_STEPS 10.0
#define BF_ALIAS_OFF_GRID 0.05
#define BF_ALIAS_WHOLE_TOLERANCE 0.1

/* ---- Comparing kernels --------------------------------------------------------------------- */

/* The first round takes BF_SERIES_SAMPLE sites of a series. Of another table it takes one site in
 * so many, so that choosing costs about as much as the final fit: no fewer than the second figure,
 * and no more than of a series. */
#define BF_SITES_PER_COMPARED_SITE 3
#define BF_LEAST_COMPARED_SITES 180
/* A thin sample hides roughness, so a large table has a second round on as many sites as its own
 * solver makes cheap. A sequential solver affords more while its state is small. */
#define BF_SECOND_ROUND_SITES 4096
#define BF_SECOND_ROUND_SMALL_STATE_SITES 16384
#define BF_SMALL_STATE 12

/* The evidence pays for a part's parameters, but not for its being one of many that were tried. So
 * each part is penalised, and most where its period or place was sought in the data. The extremes
 * of smoothness pay more than the middle: few rows cannot rule out the roughness that se denies. */
#define BF_PENALTY_FOR_LINE 0.25
#define BF_PENALTY_FOR_CONSTANT_OR_CATEGORY 0.5
#define BF_PENALTY_FOR_MIDDLE_SMOOTHNESS 1.5
#define BF_PENALTY_FOR_EXTREME_SMOOTHNESS 2.5
#define BF_PENALTY_FOR_CYCLE_OR_CHANGE 3.0
/* Among the rows a long smooth term can imitate a strong line, but beyond them it falls back. So a
 * line that explains this share of the variance gets a bonus, as the safer guess. */
#define BF_STRONG_LINE_SHARE 0.5
#define BF_STRONG_LINE_BONUS 3.0
/* A cycle only imitates plain variation if the span holds it fewer times than this, or if it drifts
 * over a length of fewer periods than this. */
#define BF_FEWEST_CYCLE_REPEATS 1.8
#define BF_LEAST_DRIFT_PERIODS 0.75

/* A later candidate must lead by this much, so that rounding does not decide between equals. */
#define BF_SCORE_TIE 1e-3
/* A climb gives up when it is far behind the leader's evidence. But a kernel can win with less
 * evidence, by about this much for each parameter that it spares. */
#define BF_GAIN_PER_SPARED_PARAMETER 3.0
/* Logs of periods are rounded to this many steps to the unit when kernels are told apart, so that
 * periods within about 5% are not tried twice. */
#define BF_PERIOD_STEPS_PER_LOG 20.0
/* A sum that was tried from other starts is tried again, unless it beat its parent by this much: it
 * may have stopped at a worse mode. */
#define BF_GAIN_OF_A_SETTLED_SUM 1.0
/* The digits of a candidate's inherited values: enough for a period that repeats very often. */
#define BF_START_DIGITS 12
/* What a candidate counts as for each pair of sites, when threads are dealt out. It only decides
 * from which size candidates are fitted side by side. */
#define BF_CANDIDATE_WORK_PER_PAIR 8

/* ---- Which kernels are proposed ------------------------------------------------------------ */

/* The Materns' orders, from se to matern12. The short list moves one place at a time. */
static const double BF_MATERN_ORDERS[] = {INFINITY, 2.5, 1.5, 0.5};
/* Limits on a kernel's size, which bound the time of a fit and keep its summary readable. */
#define BF_MOST_CANDIDATE_TERMS 8
#define BF_MOST_CANDIDATE_FACTORS 4
#define BF_MOST_SHORT_LIST_CYCLES 3
/* `search` tries its moves along each input of a table with up to this many; else only along time.
 * Every input adds several candidates to each step. */
#define BF_MOST_SEARCHED_INPUTS 12
/* `auto` adds a stationary term to a kernel with fewer than this many. One more is offered only in
 * a second round, whose many sites can tell the terms apart. */
#define BF_USUAL_STATIONARY_TERMS 2
/* A second term of more lengths than this, and than there are sites, costs more than all the other
 * candidates together, and the sites cannot tell it from the first. */
#define BF_MANY_LENGTHS 100
/* With fewer sites, some cycle fits by chance, and two stationary terms cannot be told apart. */
#define BF_FEWEST_SITES_FOR_A_CYCLE 12
#define BF_FEWEST_SITES_FOR_TWO_STATIONARY_TERMS 20
/* Two stationary terms model different things only if their lengths differ by this factor. */
#define BF_DISTINCT_LENGTH_RATIO 4.0

/* Cycles are proposed along one input until there are this many candidates, since each is a fit. */
#define BF_SHORT_LIST_CYCLE_CANDIDATES 2
#define BF_SEARCH_CYCLE_CANDIDATES 4
/* A proposed cycle must repeat this often within the span. Whitened residuals have lost their slow
 * variation to the kernel, so they must show more repeats. */
#define BF_REPEATS_IN_TARGET 2.0
#define BF_REPEATS_IN_RESIDUALS 3.0
/* A subsample of under one site in so many is too thin to whiten. */
#define BF_MOST_WHITENED_THINNING 3
/* A peak is already covered by a cycle whose period is 1 to 6 times its own. The ratio may miss a
 * whole number by this tolerance, or by more where the span resolves less. */
#define BF_LEAST_COVERED_RATIO 0.6
#define BF_MOST_COVERED_RATIO 6.5
#define BF_COVERED_RATIO_TOLERANCE 0.03
/* A line that multiplies a term starts at 0 before the rows, by their span over this, so that the
 * term's size grows along all of them. */
#define BF_SPANS_PER_LINE_LEAD 3.0
/* A cycle that multiplies a term starts with this length, at which it changes the term little. */
#define BF_MODULATING_LENGTH 4.0

/* ---- When the choice of kernel stops ------------------------------------------------------- */

/* The steps along the short list, each of which changes one part. It bounds the time of `auto`. */
#define BF_MOST_SHORT_LIST_STEPS 6
/* A cycle may win only because the first kernel has the wrong smoothness. So that kernel gets its
 * own moves too, unless it is further behind than this for each site. */
#define BF_FIRST_KERNEL_MARGIN_PER_SITE 0.3
/* `search` ends after so many kernels in a row have led to no gain of this size. */
#define BF_SEARCH_PATIENCE 6
#define BF_WORTHWHILE_GAIN 0.5

/* The seconds that `search` takes at most, unless the user sets a limit. */
#define BF_DEFAULT_TIME_LIMIT 60.0
/* Time is kept back for the final fit: the first candidate's time, scaled up to all the sites and
 * by this factor, and this share of the limit. The search keeps at least the last share, which is
 * what it gets under a solver whose final fit has no known cost. */
#define BF_FINAL_FIT_COST_FACTOR 2.0
#define BF_SPARE_TIME_SHARE 0.02
#define BF_LEAST_SEARCH_TIME_SHARE 0.5

#endif
