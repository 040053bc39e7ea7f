/* Every command, and every option that is the tool's own. */
#include "cli/session.h"

#include <string.h>

#define POINTS_HELP "POINTS is a table, - for standard input, or else --at, --grid or --ahead."

static const command COMMANDS[] = {
    {"fit", "DATA [-o MODEL]", 1, 1, "fit like summary saves json read",
     "Fit a model, print what was found, and save it if asked.",
     "DATA is a table as delimited text, gzip or xlsx, or - for standard input.", run_fit},
    {"predict", "MODEL POINTS [-o FILE]", 1, 2, "predict only points ahead prefix writes read",
     "Predict, with intervals, as CSV.",
     POINTS_HELP " Every row is written with its own columns, then mean; sd, lower and upper for a "
                 "new observation; and latent_sd, latent_lower and latent_upper for the function "
                 "without noise.",
     run_predict},
    {"score", "MODEL [DATA]", 1, 2, "score only json read",
     "Measure a model's errors and intervals on rows.",
     "A GP, or a model with groups, needs no DATA with --loo.", run_score},
    {"backtest", "DATA --ahead N", 1, 1, "backtest fit json read",
     "Fit a series at earlier origins, and score its forecasts of what came next.",
     "It takes the options of fit. Beside each score stands that of the naive forecast, which "
     "repeats the last season.",
     run_backtest},
    {"show", "MODEL", 1, 1, "summary only json", "Print a saved model's summary.", "", run_show},
    {"sample", "MODEL POINTS [-o FILE]", 0, 2, "sample only prior points ahead prefix writes read",
     "Draw functions, data sets or coefficients, as CSV.",
     POINTS_HELP " With --basis or --kernel in place of MODEL, every value fixed, it draws from a "
                 "prior before there are any data: without --kernel a linear model's, and with "
                 "nothing learnt, so auto, search, varying, flat and ard do not apply.",
     run_sample},
    {"kernel", "EXPR POINTS [POINTS] [-o FILE]", 1, 3, "kernel points writes read",
     "Write the kernel matrix K(X, Z), as CSV without a header.",
     "Every value in EXPR must be fixed. POINTS is a table or -; --at or --grid may stand for "
     "the last one.",
     run_kernel},
    {"compare", "MODEL...", 1, SIZE_MAX, "compare only json",
     "Give the probabilities of models of the same target values.", "", run_compare},
    {"update", "MODEL DATA [-o MODEL]", 2, 2, "update summary saves json read",
     "Add rows to a model without starting over.",
     "The basis stays as it was resolved, and so do a GP's hyperparameters unless --refit is "
     "given.",
     run_update},
    {"merge", "MODEL... -o MODEL", 1, SIZE_MAX, "merge summary saves json",
     "Combine linear models, or sparse GPs, that were fitted to different rows.",
     "They need the same resolved basis and settings, which fit --like ensures. Models that were "
     "fitted with --by join their levels.",
     run_merge},
    {"report", "MODEL... -o FILE.html", 1, SIZE_MAX, "report only summary compare writes read",
     "Write a page of what a model has found, with pictures and checks.",
     "The page needs no network and no other file. Given several models, it compares them.",
     run_report},
    {"plot", "KIND MODEL... -o FILE.svg", 2, SIZE_MAX, "plot only summary compare writes read",
     "Write one picture, as SVG.",
     "KIND is fit, draws, components, effects, map, coefficients, contours, covariance, residuals, "
     "calibration, compare or graph.",
     run_plot},
    {"suggest", "[MODEL] [-o FILE]", 0, 1, "suggest only prefix writes read",
     "Choose the runs to make next, or a first design, as CSV.",
     "With MODEL, give one of --maximize, --minimize, --aim and --explore. Without it, the runs "
     "fill the space of --bounds. Each row has the inputs, an empty target to fill in, and what "
     "the model expects: mean, sd, lower, upper and expected_improvement.",
     run_suggest},
    {"invert", "MODEL [READINGS] [-o FILE]", 1, 2, "invert only prefix writes read",
     "Find the input that gave a reading, with an interval, as CSV.",
     "READINGS is a table with the target's column and any other inputs, or else --observed. Each "
     "row gets observed, estimate, lower, upper and in_range. An unbounded end is empty.",
     run_invert},
    {"sensitivity", "MODEL", 1, 1, "sensitivity only json",
     "Give each input's share of the variance, and the spread of the output.",
     "The shares are Sobol indices, for inputs that vary independently.", run_sensitivity},
    {"export", "MODEL --to c [-o FILE.c]", 1, 1, "export only writes",
     "Write a model as code, for firmware and other programs.",
     "The one C99 file needs only libm, and allocates nothing. It takes linear models, and exact "
     "and sparse GPs.",
     run_export},
    {"inspect", "DATA", 1, 1, "inspect json read",
     "Show how a file is read: its dialect, its columns' types, and their missing cells.", "",
     run_inspect},
};

static const option OWN_OPTIONS[] = {
    {"output", "MODEL", "", "saves", "Save the model to this file.", false},
    {"output", "FILE", "", "writes", "Write to this file instead of standard output.", false},
    {"output", "FILE", "", "backtest", "Write every forecast to this file, as CSV.", false},
    {"picture", "FILE.svg", "", "backtest", "Draw the errors and the coverage by step.", false},
    {"picture", "FILE.svg", "", "suggest", "Draw the runs, and the function around the first.",
     false},
    {"picture", "FILE.svg", "", "invert", "Draw the curve, and the readings' intervals.", false},
    {"picture", "FILE.svg", "", "sensitivity", "Draw the shares, and the output's spread.", false},
    {"from", "FILE", "", "suggest", "Choose only among the rows of this table.", false},
    {"pending", "FILE", "", "suggest",
     "Runs that are under way or have failed, besides the model's rows without a target.", false},
    {"append", "FILE", "", "suggest",
     "Also add the runs to the end of this data file, in its own columns, to be filled in.", false},
    {"observed", "V", "", "invert", "A reading, or several as A,B.", false},
    {"only", "LEVEL", "", "only", "For a model fitted with --by, use only this level's model.",
     false},
    {"like", "MODEL", "", "like",
     "Take the columns and settings from this linear model or sparse GP, to merge with it.", false},
    {"at", "x=1,z=2", "", "points", "One point. Repeat it for more.", false},
    {"grid", "x=0:10:200", "", "points",
     "Evenly spaced numbers or dates: first, last, how many. Repeat it, or add --at, for other "
     "columns.",
     false},
    {"data", "FILE", "", "report plot",
     "Rows to draw and to check against: new ones, or those of the fit, which a linear model does "
     "not keep.",
     false},
    {"ahead", "N", "", "ahead",
     "The next N steps of time. --at holds any other inputs, or POINTS has their future values.",
     false},
    {"step", "SIZE", "", "ahead",
     "The step of --ahead; for dates, a duration such as 7d. Default: the data's own.", false},
    {"prefix", "TEXT", "", "prefix", "Put this before the names of the new columns.", false},
    {"covariance", "FILE", "", "predict",
     "Also write the points' covariance matrix, noise excluded.", false},
    {"components", "", "", "predict", "Add each additive part and its sd, in the summary's order.",
     false},
    {"gradient", "", "", "predict", "Add the slope by each input, and its sd.", false},
    {"draws", "N", "1", "sample", "How many draws.", false},
    {"weights", "", "", "sample", "Write the coefficients of the draws instead, one to a row.",
     false},
    {"rows", "N", "", "inspect", "Also show the cells of the first N rows.", false},
    {"json", "", "", "json", "Print JSON instead of text.", false},
    {"quiet", "", "", "all", "Print no warnings, nor the text summary of a model that is saved.",
     false},
    {"help", "", "", "all", "Print this help.", false},
};

const command *command_at(size_t index) {
    return index < BF_LENGTH(COMMANDS) ? &COMMANDS[index] : NULL;
}

bool option_at(size_t index, option *found) {
    if (index < BF_LENGTH(OWN_OPTIONS)) {
        *found = OWN_OPTIONS[index];
        return true;
    }
    index -= BF_LENGTH(OWN_OPTIONS);
    io_option row;
    for (size_t i = 0; io_option_at(i, &row); i++) {
        if (!row.is_for_programs && index-- == 0) {
            *found = (option){row.name, row.value, row.fallback, row.calls, row.help, false};
            return true;
        }
    }
    *found = (option){.name = bf_option_describe(index, BF_OPTION_NAME),
                      .value = bf_option_describe(index, BF_OPTION_VALUE),
                      .fallback = bf_option_describe(index, BF_OPTION_DEFAULT),
                      .groups = bf_option_describe(index, BF_OPTION_CALLS),
                      .help = bf_option_describe(index, BF_OPTION_HELP),
                      .is_library = true};
    return found->name != NULL;
}

bool command_takes(const command *chosen, const option *candidate) {
    return share_a_word(candidate->groups, chosen->groups) ||
           share_a_word(candidate->groups, "all");
}
