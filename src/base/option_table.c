#include "base/option_table.h"

#include "common/status.h"

const bf_option BF_OPTIONS[] = {
    {"target", BF_TYPE_TEXT, "COL", "", "fit suggest",
     "The column to predict, or that a first design leaves to fill in. Default: one named y or "
     "target, else the second of two."},
    {"inputs", BF_TYPE_TEXT, "A,B", "", "fit prior kernel",
     "The columns to predict from. Default: those that the expressions name, else all others "
     "but identifiers, free text and mostly empty ones."},
    {"ignore", BF_TYPE_TEXT, "A,B", "", "fit prior kernel", "Columns that are not inputs."},
    {"model", BF_TYPE_CHOICE, "gp|linear", "gp", "fit prior",
     "A Gaussian process, or linear regression on the basis."},
    {"basis", BF_TYPE_TEXT, "EXPR", "", "fit prior",
     "The terms of a linear model (default: every input) or of a GP's trend (default: none), such "
     "as 'poly(x, degree=3) + log(z)'."},
    {"group", BF_TYPE_TEXT, "COL", "", "fit",
     "Rows of one subject, batch or site share a random departure. Numbers are taken as labels. "
     "For several columns, repeat it or give A,B."},
    {"group_basis", BF_TYPE_TEXT, "EXPR", "", "fit",
     "Terms whose coefficients also vary by group, each with its own sd."},
    {"by", BF_TYPE_TEXT, "COL", "", "fit",
     "Fit a separate model for each value of this column, such as a product or a station."},
    {"time", BF_TYPE_TEXT, "COL", "", "fit",
     "The column that is time, along which an automatic fit forecasts. Default: the only date, or "
     "a number with a name such as year."},
    {"zone", BF_TYPE_TEXT, "NAME", "", "fit",
     "The time zone, such as Europe/Berlin, whose clock cycles, calendar terms and --ahead follow. "
     "Default: UTC."},
    {"increasing", BF_TYPE_TEXT, "COL", "", "fit",
     "The mean never falls as this input rises, over the rows' range. For several inputs, "
     "repeat it or give A,B."},
    {"decreasing", BF_TYPE_TEXT, "COL", "", "fit",
     "The mean never rises as this input rises, over the rows' range. For several inputs, repeat "
     "it or give A,B."},
    {"no_intercept", BF_TYPE_FLAG, "", "false", "fit prior", "Leave the intercept out."},
    {"offset", BF_TYPE_TEXT, "COL", "", "fit prior", "A known mean, added to the model."},
    {"kernel", BF_TYPE_TEXT, "EXPR|auto|search", "auto", "fit prior",
     "A GP's covariance, such as 'se(x) + se(x) * periodic(x, period=1)'. auto tries a short list, "
     "and search builds sums, products and change points."},
    {"time_limit", BF_TYPE_POSITIVE, "SECONDS", "", "fit",
     "About how long an automatic fit or --kernel search may take; it then gives its best model so "
     "far. Default: none, but 60 for a search without --candidates."},
    {"candidates", BF_TYPE_WHOLE, "N", "", "fit",
     "How many kernels --kernel search may try. Unlike a time limit, it gives results that "
     "repeat."},
    {"noise", BF_TYPE_NOISE, "SD|varying", "", "fit prior score",
     "The noise sd, which is then not estimated; 0 interpolates. In a GP's fit, varying lets it "
     "change with the inputs."},
    {"log_target", BF_TYPE_FLAG, "", "false", "fit",
     "Model the log of the target. Predictions, scores and evidence are still in its own units."},
    {"warp", BF_TYPE_POWER, "POWER|auto|none", "", "fit",
     "Model a Box-Cox power of the target, from 0 for its log to 2. Default: auto in an automatic "
     "fit, else none."},
    {"members", BF_TYPE_MEMBERS, "N|auto", "", "fit",
     "The most models that an automatic fit averages under --kernel auto. Default: auto."},
    {"missing_inputs", BF_TYPE_CHOICE, "fill|skip", "", "fit",
     "What becomes of a row that lacks an input, in the fit and in its predictions. Default: fill "
     "in an automatic fit, else skip."},
    {"family", BF_TYPE_CHOICE, "auto|normal|student|poisson|negbinomial|binomial|gamma|beta", "",
     "fit",
     "How the target scatters: student suits outliers, poisson and the wider negbinomial suit "
     "counts, binomial yes or no, gamma positive amounts, and beta proportions. Default: auto in "
     "an automatic fit, else normal."},
    {"degrees", BF_TYPE_POSITIVE, "N", "", "fit",
     "The degrees of freedom of --family student. Default: estimated, and at least 2.5."},
    {"exposure", BF_TYPE_TEXT, "COL", "", "fit",
     "The time, area or population over which each count was made."},
    {"trials", BF_TYPE_TEXT, "COL", "", "fit",
     "How many trials each row's successes are out of, under --family binomial."},
    {"event", BF_TYPE_TEXT, "LEVEL", "", "fit",
     "Which of a target's two words counts as 1. Default: the last in sorted order."},
    {"link", BF_TYPE_CHOICE, "logit|probit", "", "fit",
     "The link of --family binomial. Default: logit."},
    {"censored", BF_TYPE_TEXT, "COL", "", "fit",
     "Marks each target as an upper limit (left or -1), a lower limit (right, 1 or true), or exact "
     "(none, 0 or false). Target cells such as <0.5 need no option."},
    {"floor", BF_TYPE_NUMBER, "V", "", "fit",
     "The least value of a target that piles up there, as its predictions then do."},
    {"ceiling", BF_TYPE_NUMBER, "V", "", "fit",
     "The greatest value of a target that piles up there, as its predictions then do."},
    {"noise_column", BF_TYPE_TEXT, "COL", "", "fit prior",
     "Each row's known noise sd, besides the common noise."},
    {"count_column", BF_TYPE_TEXT, "COL", "", "fit",
     "How many identical rows each row stands for."},
    {"estimate", BF_TYPE_CHOICE, "bayes|map|mle", "bayes", "fit",
     "For a linear model: the whole posterior, its mode, or maximum likelihood."},
    {"prior_sd", BF_TYPE_POSITIVE, "B", "", "fit prior",
     "The prior N(0, B^2) on every coefficient, in the data's units."},
    {"intercept_sd", BF_TYPE_POSITIVE, "B", "", "fit prior",
     "The prior N(0, B^2) on the intercept."},
    {"prior", BF_TYPE_PRIOR, "FILE|flat|ard", "", "fit prior",
     "A JSON file of \"mean\" and \"covariance\"; no prior; or one that prunes useless terms. "
     "Default: its scale is learnt from the data."},
    {"hyper", BF_TYPE_CHOICE, "auto|map|ml|average", "auto", "fit",
     "Estimate a GP's hyperparameters with weak priors (map) or by evidence alone (ml), or average "
     "over them, as auto does where rows are few."},
    {"solver", BF_TYPE_CHOICE, "auto|exact|statespace|vecchia|sparse", "auto", "fit",
     "How a GP is computed: exactly, exactly along one input, from near neighbors, or from "
     "inducing points. auto chooses by the size, the kernel and the memory."},
    {"neighbors", BF_TYPE_WHOLE, "M", "", "fit",
     "How many earlier rows each row depends on under --solver vecchia; predictions use twice as "
     "many. Default: 30, and 60 to 480 as held-out rows call for."},
    {"inducing", BF_TYPE_WHOLE, "M", "", "fit",
     "The most inducing points under --solver sparse. Default: as many as matter, up to 1024."},
    {"refit", BF_TYPE_FLAG, "", "false", "update", "Estimate a GP's hyperparameters again."},
    {"ahead", BF_TYPE_WHOLE, "N", "", "backtest", "How many steps to forecast from each origin."},
    {"origins", BF_TYPE_WHOLE, "K", "", "backtest",
     "How many times to fit anew and forecast. Default: 5, or as many as the later half of the "
     "rows allows."},
    {"brief", BF_TYPE_FLAG, "", "false", "summary",
     "Of a model with --by, leave each level's own summary out of the JSON."},
    {"level", BF_TYPE_FRACTION, "P", "0.95",
     "predict score summary backtest suggest invert sensitivity",
     "The probability within intervals."},
    {"quantiles", BF_TYPE_NUMBERS, "P,Q", "", "predict sensitivity",
     "Give these quantiles too, such as 0.1,0.9."},
    {"above", BF_TYPE_NUMBER, "V", "", "predict",
     "Also give the probability that a new observation, and the function, is above V."},
    {"below", BF_TYPE_NUMBER, "V", "", "predict",
     "Also give the probability of being below V; with --above, of being between the two."},
    {"versus", BF_TYPE_TEXT, "x=0", "", "predict",
     "Also give the difference from the same row with these inputs changed."},
    {"averaged", BF_TYPE_FLAG, "", "false", "predict",
     "Give one row: the average over the points, and that of any difference."},
    {"from_prior", BF_TYPE_FLAG, "", "false", "predict sample",
     "Use the prior instead of the posterior."},
    {"noisy", BF_TYPE_FLAG, "", "false", "sample", "Add noise, to draw whole data sets."},
    {"loo", BF_TYPE_FLAG, "", "false", "score",
     "Leave out each training row in turn. A linear model needs those rows as its data."},
    {"loo_by", BF_TYPE_TEXT, "COL", "", "score",
     "Leave out together the training rows that share a value of this column. It needs those rows "
     "as its data, unless the model keeps them and that column."},
    {"loo_rows", BF_TYPE_WHOLE, "N", "", "score report plot",
     "Leave out, each in turn, only about this many of a GP's rows, spread evenly."},
    {"coefficients", BF_TYPE_NUMBERS, "A,B", "", "score",
     "Score these coefficients of a linear model, intercept first, perhaps with another --noise."},
    {"prior_probabilities", BF_TYPE_NUMBERS, "A,B", "", "compare",
     "Each model's probability before the data. Default: equal."},
    {"maximize", BF_TYPE_FLAG, "", "false", "suggest", "Seek the highest target."},
    {"minimize", BF_TYPE_FLAG, "", "false", "suggest", "Seek the lowest target."},
    {"aim", BF_TYPE_NUMBER, "V", "", "suggest", "Seek this value of the target."},
    {"explore", BF_TYPE_FLAG, "", "false", "suggest", "Go where the model is least sure."},
    {"runs", BF_TYPE_WHOLE, "N", "", "suggest",
     "How many runs. Default: 1, and for a first design two for each input and two more, but at "
     "least 10."},
    {"bounds", BF_TYPE_TEXT, "x=0:1", "", "suggest invert",
     "The range in which to look for an input. Suggest also takes listed values, as in "
     "'catalyst=A|B', or a range of logs, as in 'rate=0.001:1:log'. Repeat it for more. Default: "
     "the rows' range."},
    {"integer", BF_TYPE_TEXT, "COL", "", "suggest",
     "An input that takes only whole numbers. For several, repeat it or give A,B."},
    {"constraint", BF_TYPE_TEXT, "a+b+c=1", "", "suggest",
     "A linear condition on the inputs, with =, <= or >=. Repeat it for more."},
    {"allow_repeats", BF_TYPE_FLAG, "", "false", "suggest",
     "Allow settings that have a result already. Default: only where the rows or the fit's options "
     "show that results are noisy."},
    {"at", BF_TYPE_TEXT, "x=1,z=2", "", "suggest invert sensitivity",
     "Hold inputs at these values."},
    {"solve", BF_TYPE_TEXT, "COL", "", "invert",
     "The input to find. Default: the only number that has no value."},
    {"replicates", BF_TYPE_WHOLE, "N", "1", "invert",
     "Each value is the mean of so many readings."},
    {"latent", BF_TYPE_FLAG, "", "false", "invert",
     "Treat each value as the function's own, without noise, such as 0.5 for an ED50."},
    {"vary", BF_TYPE_TEXT, "x=normal(0, 1)", "", "sensitivity",
     "How an input varies: uniform(LOW, HIGH), normal(MEAN, SD), lognormal(MEDIAN, LOG_SD), or "
     "among values, as A|B. Repeat it for more. Default: uniformly over the rows' range."},
    {"curves", BF_TYPE_FLAG, "", "false", "picture",
     "Put in the summary of a suggestion, an inversion or a sensitivity what its picture needs."},
    {"to", BF_TYPE_CHOICE, "c", "c", "export", "The language to write."},
    {"name", BF_TYPE_TEXT, "NAME", "model", "export",
     "What the code's names begin with, as in NAME_predict."},
    {"seed", BF_TYPE_WHOLE, "S", "0", "fit sample report plot suggest sensitivity",
     "The seed of all random numbers."},
    {"threads", BF_TYPE_WHOLE, "N", "0", "all",
     "Threads to use; 0 means OMP_NUM_THREADS, or else one per core, within a container's quota."},
};

const size_t BF_OPTION_COUNT = BF_LENGTH(BF_OPTIONS);

const char *bf_option_describe(size_t index, bf_option_field field) {
    if (index >= BF_OPTION_COUNT) {
        return NULL;
    }
    const bf_option *option = &BF_OPTIONS[index];
    const char *fields[] = {option->name, option->value, option->fallback, option->help,
                            option->calls};
    return (size_t)field < BF_LENGTH(fields) ? fields[field] : NULL;
}
