/* Bellfit: Bayesian linear regression and Gaussian-process regression.
 *
 * Conventions
 * - A call that can fail returns a bf_status. If `error` is not NULL, the failure is described
 *   there. A failed call leaves its objects as they were, but may have written part of its numeric
 *   outputs. The library never prints, exits or aborts.
 * - `options` may be NULL, which means that every option has its default.
 * - The caller allocates numeric outputs. Matrices are row-major, and strides are counted in
 *   doubles.
 * - NaN marks a missing value, in both inputs and outputs.
 * - Models, summaries and Gaussians never change once they are made, so threads may share them.
 * - Every *_free function accepts NULL.
 *
 * Costs
 * They are stated for N rows, P coefficients and M points to predict. A GP's costs depend on its
 * solver, which the fit chooses unless the option `solver` is set, and its N counts only rows with
 * distinct inputs. S is the number of states of the statespace solver, K the neighbours of the
 * vecchia solver, and U the inducing points of the sparse solver. */
#ifndef BELLFIT_H
#define BELLFIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BF_VERSION "0.2.0"

#if defined(__GNUC__)
#define BF_API __attribute__((visibility("default")))
#else
#define BF_API
#endif

/* ---- Errors and the build ------------------------------------------------------------------ */

typedef enum bf_status {
    BF_OK = 0,
    BF_ERROR_USAGE = 1,   /* a wrong argument, option or expression */
    BF_ERROR_DATA = 2,    /* the rows or models do not allow what was asked */
    BF_ERROR_NUMERIC = 3, /* a computation broke down */
    BF_ERROR_MEMORY = 4,  /* the problem does not fit in memory */
    BF_ERROR_FILE = 5,    /* a file could not be read or written */
    BF_ERROR_FORMAT = 6,  /* not a model, or a damaged one */
    BF_ERROR_VERSION = 7, /* a model from a newer Bellfit */
    BF_CANCELLED = 8      /* the progress callback asked to stop */
} bf_status;

/* The message is one line of UTF-8. It spells options as flags, so --prior-sd in a message is the
 * option prior_sd. */
typedef struct bf_error {
    char message[1024];
} bf_error;

/* Returns the errno behind a BF_ERROR_FILE, or 0 if there is none.
 *
 * Details such as this are stored in the message's buffer, after the end of the text. Copying the
 * whole struct keeps them. A message that the caller or a callback wrote has no details. */
BF_API int bf_error_errno(const bf_error *error);

/* The place where a message names an option, so that a binding can respell it in its own syntax. */
typedef struct bf_option_mention {
    char name[32]; /* such as "prior_sd" */
    size_t start;  /* the flag is these bytes of the message */
    size_t length;
} bf_option_mention;

/* Set *mention to the index-th option that an error or a warning names. They return false past the
 * last one. The user's own text never counts as an option, not even a column called --noise. */
BF_API bool bf_error_option(const bf_error *error, size_t index, bf_option_mention *mention);
BF_API bool bf_warning_option(const char *warning, size_t index, bf_option_mention *mention);

/* Returns the version of the library that is running, which may be newer than BF_VERSION. */
BF_API const char *bf_version(void);

/* Returns one fact about the build. The keys are "blas", "blas_core", "vector_path" (the one in
 * use) and "vector_paths" (all that this CPU can run). Returns NULL for any other key. */
BF_API const char *bf_build_info(const char *key);

/* Releases text or bytes that the library allocated for the caller. */
BF_API void bf_free(void *memory);

/* ---- Options ------------------------------------------------------------------------------- */

typedef struct bf_options bf_options;

/* Makes a set of options, all at their defaults. */
BF_API bf_status bf_options_new(bf_options **options, bf_error *error);
BF_API void bf_options_free(bf_options *options);

/* Sets an option from text, as on the command line: for example "prior_sd" to "2.5". A flag takes
 * "true" or "false", and a NULL value restores the default. A function that is given options
 * ignores those that do not concern it. */
BF_API bf_status bf_options_set(bf_options *options, const char *name, const char *value,
                                bf_error *error);
BF_API bf_status bf_options_set_number(bf_options *options, const char *name, double value,
                                       bf_error *error);

/* Sets the prior N(mean, covariance) on the `count` coefficients, in the data's units and with the
 * intercept first. The covariance may be singular. Both arrays are copied. */
BF_API bf_status bf_options_set_prior(bf_options *options, size_t count, const double *mean,
                                      const double *covariance, bf_error *error);

/* Sets the option `zone` from a list of offsets. From the instant starts[k] on, the zone's clock is
 * offsets[k] ahead of UTC, and offsets[0] also applies before starts[0]. Both are in days, and the
 * starts must rise. The arrays are copied. bf_io_set_zone makes them from a zone's name. */
BF_API bf_status bf_options_set_zone(bf_options *options, const char *name, size_t count,
                                     const double *starts, const double *offsets, bf_error *error);

/* Callbacks for a kernel and for a mean. They may be called from several threads at once, unless
 * the option `threads` is 1. `context` must outlive every model that uses them. A model that uses a
 * callback cannot be saved. */
typedef double (*bf_kernel_function)(const double *x, const double *z, size_t dimensions,
                                     void *context);
typedef double (*bf_mean_function)(const double *x, size_t dimensions, void *context);

/* Defines a kernel that expressions can use like a built-in one, as in "name(a, b) + se(c)". Its
 * value is sd^2 times the function, which must be symmetric and positive semi-definite. */
BF_API bf_status bf_options_add_kernel_function(bf_options *options, const char *name,
                                                bf_kernel_function function, void *context,
                                                bf_error *error);

/* Adds a known mean to the model, as a function of all its inputs. */
BF_API void bf_options_set_mean_function(bf_options *options, bf_mean_function function,
                                         void *context);

/* Sets a progress callback. It is called on the caller's thread between the steps of a long call,
 * and cancels that call by returning false. */
typedef bool (*bf_progress_function)(const char *stage, void *context);
BF_API void bf_options_set_progress(bf_options *options, bf_progress_function function,
                                    void *context);

/* Returns roughly what share of the current call's work is done, from 0 to 1, or NaN if that is not
 * known. Call it from within a progress callback. */
BF_API double bf_progress_share(void);

/* The fields that describe an option, for help texts and bindings. */
typedef enum bf_option_field {
    BF_OPTION_NAME = 0,
    BF_OPTION_VALUE = 1,   /* a placeholder such as "COL", the choices as "a|b", or "" for a flag */
    BF_OPTION_DEFAULT = 2, /* "" where the help explains it */
    BF_OPTION_HELP = 3,
    BF_OPTION_CALLS = 4 /* the calls that read it, such as "fit prior" */
} bf_option_field;

/* Returns one field of an option's description, or NULL past the last option. */
BF_API const char *bf_option_describe(size_t index, bf_option_field field);

/* ---- Tables: named columns, borrowed from the caller --------------------------------------- */

typedef struct bf_table bf_table;

typedef enum bf_column_type {
    BF_COLUMN_NUMBER = 0,
    BF_COLUMN_DATE = 1,
    BF_COLUMN_CATEGORY = 2
} bf_column_type;

/* Makes a table with the given number of rows, and no columns yet. */
BF_API bf_status bf_table_new(size_t rows, bf_table **table, bf_error *error);
BF_API void bf_table_free(bf_table *table);

/* Adds a column of numbers, whose row i is values[i * stride]. The name is copied. The values are
 * not, so they must stay valid while the table is in use. */
BF_API bf_status bf_table_add_numbers(bf_table *table, const char *name, const double *values,
                                      ptrdiff_t stride, bf_error *error);

/* Adds a column of dates, as days since 1970-01-01 00:00 UTC, with the time of day as the fraction.
 * Expressions then take durations and dates for this column, and a slope is per day. */
BF_API bf_status bf_table_add_dates(bf_table *table, const char *name, const double *days,
                                    ptrdiff_t stride, bf_error *error);

/* Adds a column of categories. Each value is an index into `levels`, and neither array is copied.
 * Models match levels by their text, so different tables may number them differently. */
BF_API bf_status bf_table_add_categories(bf_table *table, const char *name, const double *indices,
                                         ptrdiff_t stride, const char *const *levels,
                                         size_t level_count, bf_error *error);

/* Adds columns x1, x2, ...: row i of column j is values[i * row_stride + j * column_stride]. */
BF_API bf_status bf_table_add_matrix(bf_table *table, size_t columns, const double *values,
                                     ptrdiff_t row_stride, ptrdiff_t column_stride,
                                     bf_error *error);

/* Marks which cells of a column of numbers are censored. sides[i] is -1 if the true value is below
 * the cell, as in "<0.5", 1 if it is above, and 0 if the cell is exact. The array is not copied.
 * Only the target may be censored. In a stream, call this on each batch that has censored cells. */
BF_API bf_status bf_table_set_censoring(bf_table *table, size_t column, const double *sides,
                                        bf_error *error);

/* Sets each row's line number in its file, so that messages can name lines instead of rows. The
 * array is not copied. */
BF_API void bf_table_set_lines(bf_table *table, const size_t *lines);

/* Attach notes from the code that read the rows. A stream may call these until it ends.
 *
 * A warning is repeated, once, by any model or score that is made from the rows.
 *
 * The reading is any text that says how the rows were read. A model keeps it for bf_model_reading,
 * so that later files can be read the same way, and a second call replaces it. The library
 * understands two kinds of line in it. "unit=UNIT COLUMN" gives a column's unit, so that rows in
 * different units are not used together. "offsets=COLUMN" says that the column's times were written
 * with offsets from UTC. */
BF_API bf_status bf_table_add_warning(bf_table *table, const char *text, bf_error *error);
BF_API bf_status bf_table_set_reading(bf_table *table, const char *text, bf_error *error);

/* Records where the rows came from, as any text. bf_model_origin returns it. */
BF_API bf_status bf_table_set_origin(bf_table *table, const char *text, bf_error *error);

/* A stream's callback, which sets *batch to the next rows, or to NULL at the end. A batch must have
 * the streaming table's columns in the same order, but column j is read only if wanted[j] is true.
 * The callback owns the batch, which must stay valid until the next call. */
typedef bf_status (*bf_next_function)(const bool *wanted, const bf_table **batch, void *context,
                                      bf_error *error);

/* A stream's callback, which goes back to the first row. It is called before every pass, including
 * the first. */
typedef bf_status (*bf_rewind_function)(void *context, bf_error *error);

/* Turns a table into a stream, which bf_fit, bf_update and bf_score read in batches. Any rows in
 * the table itself are then only a preview, from which bf_fit decides which columns to leave out.
 * Pass NULL for `rewind` if the rows can be read only once. */
BF_API void bf_table_set_stream(bf_table *table, bf_next_function next, bf_rewind_function rewind,
                                void *context);

/* These return a table's contents. Those that return a pointer give NULL past the last column,
 * level or warning. For a stream, they see only the rows of the preview. */
BF_API size_t bf_table_row_count(const bf_table *table);
BF_API size_t bf_table_column_count(const bf_table *table);
BF_API const char *bf_table_column_name(const bf_table *table, size_t column);
BF_API bf_column_type bf_table_column_type(const bf_table *table, size_t column);
BF_API const char *bf_table_column_level(const bf_table *table, size_t column, size_t level);
BF_API const double *bf_table_column_values(const bf_table *table, size_t column,
                                            ptrdiff_t *stride);
BF_API const double *bf_table_column_censoring(const bf_table *table, size_t column); /* or NULL */
BF_API const size_t *bf_table_lines(const bf_table *table); /* NULL if none were set */
BF_API const char *bf_table_warning(const bf_table *table, size_t index);
BF_API const char *bf_table_reading(const bf_table *table); /* "" if none was set */
BF_API bool bf_table_is_stream(const bf_table *table);

/* ---- Making models ------------------------------------------------------------------------- */

typedef struct bf_model bf_model;

/* Fits the model that the options define. A linear model with normal noise and no groups takes
 * O(N P^2) time and O(P^2) memory. With another family it makes several such passes, and with
 * groups it is computed as a GP. A GP takes these, for each set of hyperparameters that it tries:
 *   exact       O(N^3) time, and O(N^2) memory
 *   statespace  O(N S^2) time, and memory for its rows
 *   vecchia     O(N K^3) time, and memory for its rows
 *   sparse      O(N U^2) time, and O(U^2) memory beside any rows that it holds
 * On many rows, most of those tries use only a sample. */
BF_API bf_status bf_fit(const bf_table *data, const bf_options *options, bf_model **model,
                        bf_error *error);

/* Calls bf_fit on a matrix of inputs, named x1, x2, ..., and a contiguous target, named y. */
BF_API bf_status bf_fit_arrays(size_t rows, size_t inputs, const double *x, ptrdiff_t row_stride,
                               ptrdiff_t column_stride, const double *y, const bf_options *options,
                               bf_model **model, bf_error *error);

/* Fits `data` with the columns, resolved basis and settings of the model `like`, so that the two
 * can be merged. `like` must be a linear model or a sparse GP. A sparse GP also lends its kernel,
 * noise and inducing points. */
BF_API bf_status bf_fit_like(const bf_model *like, const bf_table *data, const bf_options *options,
                             bf_model **model, bf_error *error);

/* Makes a model that has seen no rows, to predict or draw from its prior. The options must fix
 * every hyperparameter. `points` supplies the column names, and the range over which an rbf spreads
 * its centres if only their number is given. */
BF_API bf_status bf_prior_model(const bf_table *points, const bf_options *options, bf_model **model,
                                bf_error *error);

/* Makes a new model from an existing one and the further rows in `data`. Unless the option `refit`
 * is set, a GP keeps its kernel and hyperparameters. With normal noise, the costs are then:
 * - A linear model or a sparse GP adds the new rows to its sums, whatever the number of old rows.
 * - An exact GP takes O(N^2) for each new row if its Cholesky factor is in memory, as it is after a
 *   fit or after predicting an sd. Otherwise it takes O(N^3).
 * - A statespace or vecchia GP computes its posterior again from all the rows. */
BF_API bf_status bf_update(const bf_model *model, const bf_table *data, const bf_options *options,
                           bf_model **updated, bf_error *error);

/* Combines linear models, or sparse GPs, into the model of all their rows. It takes O(count P^2 +
 * P^3), where P also counts any inducing points. */
BF_API bf_status bf_merge(const bf_model *const *models, size_t count, const bf_options *options,
                          bf_model **merged, bf_error *error);

/* Makes a linear model of the same rows under another prior, taking `estimate`, `prior`, `prior_sd`
 * and `intercept_sd` from `options`. It takes O(P^3). Use it to fit parts of a table under the
 * default prior, which accepts any rows, then merge them, and then set the prior that you want. */
BF_API bf_status bf_change_prior(const bf_model *model, const bf_options *options,
                                 bf_model **changed, bf_error *error);

/* These fit a linear model to rows that are held elsewhere, in parts, when bf_merge cannot do it:
 * when the family is not normal, or some rows are censored.
 *
 * `outline` is a normal linear model of all the rows, such as bf_merge gives. If the target is two
 * words, the outline must have them as 0 and 1, and `classes` lists them; otherwise `classes` is
 * NULL. `options` are those of the whole fit. If their family is normal, the parts are assumed to
 * have censored rows.
 *
 * bf_fit_in_passes calls `pass` once for each step, with a trial model and `count` sums that are
 * all 0. `pass` must add to those the sums that bf_add_pass_sums gives for that model on every
 * part. The trial model can be sent elsewhere as bytes, and is valid until `pass` returns. */
typedef bf_status (*bf_pass_function)(const bf_model *trial, size_t count, double *sums,
                                      void *context, bf_error *error);

BF_API bf_status bf_fit_in_passes(const bf_model *outline, const bf_options *options,
                                  const char *const *classes, bf_pass_function pass, void *context,
                                  bf_model **model, bf_error *error);
BF_API bf_status bf_add_pass_sums(const bf_model *trial, const bf_table *part,
                                  const bf_options *options, size_t count, double *sums,
                                  bf_error *error);

BF_API void bf_model_free(bf_model *model);

/* Write and read a model file. Saving either replaces `path` completely or leaves it as it was. */
BF_API bf_status bf_model_save(const bf_model *model, const char *path, bf_error *error);
BF_API bf_status bf_model_load(const char *path, bf_model **model, bf_error *error);

/* Writes the model as the text of one C99 file that needs only libm and allocates nothing. The file
 * defines void NAME_predict(const double *x, double *mean, double *sd), where NAME is the option
 * `name`. A model that cannot be exported, such as a vecchia GP, gives a BF_ERROR_DATA that says
 * why. Release *code with bf_free. */
BF_API bf_status bf_export(const bf_model *model, const bf_options *options, char **code,
                           bf_error *error);

/* Write and read the bytes of a model file in memory. Release *bytes with bf_free. */
BF_API bf_status bf_model_to_bytes(const bf_model *model, void **bytes, size_t *size,
                                   bf_error *error);
BF_API bf_status bf_model_from_bytes(const void *bytes, size_t size, bf_model **model,
                                     bf_error *error);

/* ---- Reading models ------------------------------------------------------------------------ */

/* Count and name the inputs and the coefficients. The model owns the names. Past the last one, the
 * name is NULL. */
BF_API size_t bf_model_input_count(const bf_model *model);
BF_API const char *bf_model_input_name(const bf_model *model, size_t index);
BF_API size_t bf_model_coefficient_count(const bf_model *model);
BF_API const char *bf_model_coefficient_name(const bf_model *model, size_t index);

/* Return an input's type, and a category's levels in sorted order. */
BF_API bf_column_type bf_model_input_type(const bf_model *model, size_t index);
BF_API const char *bf_model_input_level(const bf_model *model, size_t index, size_t level);

/* Returns the name of a column in the option `group`, or NULL past the last. Groups are not counted
 * among the inputs. A point that has no group belongs to a new one, and so does every point of
 * bf_predict_point. */
BF_API const char *bf_model_group(const bf_model *model, size_t index);

/* A fit with the option `by` makes a separate model for each level of that column. Predicting,
 * scoring, drawing and updating send each row to its level's model, and bf_merge joins models that
 * have different levels. The summary and the warnings cover all the levels. The other functions
 * that describe a model describe the first level's.
 *
 * These count the levels, name them in sorted order, and say why a level's fit failed. The reason
 * is NULL if it did not fail. */
BF_API size_t bf_model_level_count(const bf_model *model);
BF_API const char *bf_model_level(const bf_model *model, size_t index);
BF_API const char *bf_model_level_failure(const bf_model *model, size_t index);

/* Makes a copy of one level's model, for the functions that cannot take a model with `by`. */
BF_API bf_status bf_model_of_level(const bf_model *model, const char *level, bf_model **own,
                                   bf_error *error);

/* Returns the reading (see bf_table_set_reading) of the first table that the model was fitted to,
 * or "" if it had none. */
BF_API const char *bf_model_reading(const bf_model *model);

/* Fails if `reading` gives any column a different unit than the model's own reading does.
 * Predicting, scoring and updating make this check themselves. */
BF_API bf_status bf_model_check_reading(const bf_model *model, const char *reading,
                                        bf_error *error);

/* Returns the origin (see bf_table_set_origin) of the index-th table that the model was fitted to
 * or updated with, or "" if that table had none. Only the first BF_MOST_ORIGINS are kept. */
#define BF_MOST_ORIGINS 100
BF_API const char *bf_model_origin(const bf_model *model, size_t index);

/* Returns one of the model's warnings, or NULL past the last. This is cheaper than making its
 * summary. */
BF_API const char *bf_model_warning(const bf_model *model, size_t index);

/* Sets *answer to whether `data` seems to be the model's training rows, in any order: whether it
 * has the same target values and the same ranges of the inputs. Unless `kept` is NULL, *kept is set
 * to the number of its rows that are among bf_model_kept_rows. */
BF_API bf_status bf_model_was_fitted_to(const bf_model *model, const bf_table *data, bool *answer,
                                        size_t *kept, bf_error *error);

/* Gives three values of an input in the training rows: the least, a central one, and the greatest.
 * They are NaN for a category, and for a model from bf_prior_model. */
BF_API void bf_model_input_range(const bf_model *model, size_t index, double range[3]);

/* Count and copy the distinct training rows that the model keeps. A linear model without groups
 * keeps none, and a large sparse GP keeps a sample. `inputs` gets one row for each, in which a
 * category is the index of its level. Any output may be NULL. */
BF_API size_t bf_model_kept_row_count(const bf_model *model);
BF_API void bf_model_kept_rows(const bf_model *model, double *inputs, double *targets,
                               double *offsets, double *noise_sds, double *counts);

/* Copies more columns of the same rows. `sizes` gets their exposures or trials, or 1 if there are
 * none. `sides` gets their censoring, coded as for bf_table_set_censoring. Either may be NULL. */
BF_API void bf_model_kept_details(const bf_model *model, double *sizes, double *sides);

/* Returns the value that an option had in the fit, as text that bf_options_set accepts, or NULL if
 * it had none. */
BF_API const char *bf_model_option(const bf_model *model, const char *name);

/* Returns the number of the model's additive parts. The "components" of its summary describe
 * them. */
BF_API size_t bf_model_component_count(const bf_model *model);

/* Returns the name of the column that has a role, or NULL if none has it. The roles are "target",
 * "offset", "noise_column", "count_column", "exposure", "trials", "censored" and "by". */
BF_API const char *bf_model_column(const bf_model *model, const char *role);

/* If the target is two words, returns the one that stands for `index`, which is 0 or 1. Otherwise
 * returns NULL. */
BF_API const char *bf_model_class(const bf_model *model, size_t index);

/* Returns the name of the family, as the option `family` spells it. It is never "auto". */
BF_API const char *bf_model_family(const bf_model *model);

/* Returns the scale on which the model's parts add up, and on which its coefficients and components
 * are given: "log", "logit", "probit", or "" for the target's own. It is also "" if an automatic
 * fit chose the link, because such a link is rescaled to the target's units. */
BF_API const char *bf_model_scale(const bf_model *model);

/* Convert a value of the target to that scale, and back. They also apply a link that was rescaled.
 * The result is not finite if the value has no counterpart. */
BF_API double bf_model_to_scale(const bf_model *model, double target);
BF_API double bf_model_from_scale(const bf_model *model, double value);

/* Gives the coefficients' means (P) and covariance (P x P), in the data's units. Either may be
 * NULL. */
BF_API void bf_model_coefficients(const bf_model *model, double *mean, double *covariance);

/* Gives the distribution of the coefficients according to one `source`: "prior", "posterior", or
 * for a linear model "likelihood", which is taken at the fitted noise sd.
 *
 * The result is a Student-t with a center (P), a scale matrix (P x P) and degrees of freedom.
 * Infinite degrees mean a normal. Degrees of 0 mean that the likelihood has a ridge instead of a
 * single peak; it is then given as a normal that is very wide along the ridge. */
BF_API bf_status bf_model_coefficients_from(const bf_model *model, const char *source,
                                            double *center, double *scale, double *degrees,
                                            bf_error *error);

/* Sets used[j] to whether predicting would read column j of `points`. */
BF_API bf_status bf_model_columns_used(const bf_model *model, const bf_table *points, bool *used,
                                       bf_error *error);

/* Returns the index of the input that is time, or SIZE_MAX if there is none. That is the input that
 * the option `time` names, or else the only date, or else the only number with a name such as
 * "year", or else the only number. */
BF_API size_t bf_model_time(const bf_model *model);

/* Returns how far the model's time zone is ahead of UTC at an instant, in days. It is NaN if the
 * model has no zone. */
BF_API double bf_model_zone_offset(const bf_model *model, double instant);

/* Gives the `count` times that follow the latest training row. `step` is a number, or a duration
 * such as "6h" or "1mo", or NULL to step as the rows do. Dates keep to any calendar pattern in the
 * rows: to working days, to certain days of the month, or to a time of day in the model's zone. */
BF_API bf_status bf_model_ahead(const bf_model *model, const char *step, size_t count,
                                double *values, bf_error *error);

/* ---- Predicting ---------------------------------------------------------------------------- */

/* Predicts at the points. It fills outputs[k] with the result called names[k], one value for each
 * point. The names are:
 * - "mean", "median", "sd", "lower" and "upper" of a new observation.
 * - "q0.1" and the like, for its quantiles.
 * - "latent_sd", "latent_lower" and "latent_upper" of the function without noise. Under a link,
 *   that is a probability, or a rate per unit of exposure.
 * - "probability" and "latent_probability" of lying strictly above the option `above` and strictly
 *   below the option `below`. Set either or both.
 * - "component_1", "component_1_sd" and so on, for the additive parts. "component_1+3" and
 *   "component_1+3_sd" are for a sum of parts, which must be among the first 64.
 * - "slope_COL" and "slope_COL_sd", for the derivative by the input COL. "slope:1" and "slope:1_sd"
 *   give the input by number instead, which avoids any clash with a column's name.
 * - "unseen", "outside", "between" and "rough", which flag doubtful points. Each is 0, or else 1
 *   plus the index of the first input that has the problem. "unseen" is a level that is new to the
 *   model; for it, the groups are numbered after the last input. "outside" is a value far outside
 *   the training rows. "between" is a value between the only two that a GP's rows have. "rough" is
 *   an input whose slope leaves out a term of a chosen kernel, because that term has no derivative.
 *   Asking for only the last three costs no prediction.
 *
 * A GP takes this time for each point:
 *   exact       O(N) for the mean, and O(N^2) for the rest, which first needs one O(N^3)
 *               factorisation if the model was loaded
 *   statespace  a time that hardly grows with N, if the points are in order of time
 *   vecchia     O(K^3)
 *   sparse      O(U) for the mean, and O(U^2) for the rest
 * Under a warp, a link or a bound, the mean costs as much as the rest. A model that averages pays
 * once for each member and each set of hyperparameters. */
BF_API bf_status bf_predict(const bf_model *model, const bf_table *points,
                            const bf_options *options, size_t count, const char *const *names,
                            double *const *outputs, bf_error *error);

/* Predicts the mean and the sd of a new observation, at the rows of a matrix that is laid out as
 * for bf_fit_arrays. `sd` may be NULL. The columns count as x1, x2, and so on. If the model's
 * inputs have other names, the columns must be exactly its inputs, in its order. A category is
 * given as the index of one of the model's levels. */
BF_API bf_status bf_predict_arrays(const bf_model *model, size_t rows, size_t inputs,
                                   const double *x, ptrdiff_t row_stride, ptrdiff_t column_stride,
                                   double *mean, double *sd, bf_error *error);

/* Gives the M x M covariance of the function at the points, or of new observations there if the
 * option `noisy` is set. */
BF_API bf_status bf_predict_covariance(const bf_model *model, const bf_table *points,
                                       const bf_options *options, double *covariance,
                                       bf_error *error);

/* Scratch memory for bf_predict_point. Each thread needs its own, and the model must outlive it.
 * `inputs` is the number of values in a point, which is laid out like a row of
 * bf_predict_arrays. */
typedef struct bf_workspace bf_workspace;

BF_API bf_status bf_workspace_new(const bf_model *model, size_t inputs, bf_workspace **workspace,
                                  bf_error *error);
BF_API void bf_workspace_free(bf_workspace *workspace);

/* Predicts at the point x without allocating memory. Any offset or noise column of the model is
 * taken as 0. Any output may be NULL. */
BF_API bf_status bf_predict_point(bf_workspace *workspace, const double *x, double *mean,
                                  double *sd, double *latent_sd, bf_error *error);

/* Draws the function jointly at the points, into an M x draws matrix. An exact or sparse GP takes
 * O(M^3) time and O(M^2) memory. A statespace or vecchia GP takes time about linear in M, except in
 * some cases, such as a model with groups or a point with an unseen level. */
BF_API bf_status bf_sample(const bf_model *model, const bf_table *points, const bf_options *options,
                           size_t draws, double *values, bf_error *error);

/* Gives the coefficients, P x draws, of the draws that bf_sample makes with the same options. */
BF_API bf_status bf_sample_weights(const bf_model *model, const bf_options *options, size_t draws,
                                   double *weights, bf_error *error);

/* Computes the kernel matrix K(X, Z), with a row for each row of `x` and a column for each row of
 * `z`. The expression must fix every hyperparameter. Pass NULL for `z` to get K(X, X). */
BF_API bf_status bf_kernel_matrix(const char *expression, const bf_table *x, const bf_table *z,
                                  const bf_options *options, double *matrix, bf_error *error);

/* Sets used[j] to whether bf_kernel_matrix or bf_prior_model would read column j of `points`. Pass
 * NULL for `expression` to ask about the kernel and the basis in `options`. */
BF_API bf_status bf_expression_columns_used(const char *expression, const bf_table *points,
                                            const bf_options *options, bool *used, bf_error *error);

/* ---- The evidence as a function, for callers who steer the search -------------------------- */

/* A surface is the log evidence of an exact GP, as a function of its hyperparameters `theta`. The
 * options define the GP, and must give its kernel.
 *
 * `theta` has the kernel's free parameters, term by term as the summary prints them, and then the
 * noise sd unless that is fixed. Each is given as its log, except that `center` and `at` are given
 * as they are, and `correlation` as its logit. Any starts, bounds and priors in the kernel's
 * expression are ignored.
 *
 * A surface holds N^2 doubles, and only one thread may use it at a time. */
typedef struct bf_surface bf_surface;

BF_API bf_status bf_surface_new(const bf_table *data, const bf_options *options,
                                bf_surface **surface, bf_error *error);
BF_API void bf_surface_free(bf_surface *surface);
BF_API size_t bf_surface_dimension(const bf_surface *surface);

/* Computes the log evidence at `theta`, and its gradient unless `gradient` is NULL, in O(N^3). If
 * the covariance matrix is singular there, the evidence is -infinity and the gradient is 0. */
BF_API bf_status bf_surface_at(bf_surface *surface, const bf_options *options, const double *theta,
                               double *log_evidence, double *gradient, bf_error *error);

/* Moves `theta` to a local maximum between `low` and `high`, by Newton steps on growing samples of
 * the rows. `converged` may be NULL. */
BF_API bf_status bf_surface_climb(bf_surface *surface, const bf_options *options, const double *low,
                                  const double *high, double *theta, bool *converged,
                                  bf_error *error);

/* ---- Summaries: named results, as values, JSON or text ------------------------------------- */

typedef struct bf_summary bf_summary;

/* Describes a model, with intervals at the option `level`. */
BF_API bf_status bf_model_summary(const bf_model *model, const bf_options *options,
                                  bf_summary **summary, bf_error *error);

/* Scores the model's predictions of `data`. Under the option `loo` or `loo_by`, `data` may be NULL
 * if the model keeps its rows. */
BF_API bf_status bf_score(const bf_model *model, const bf_table *data, const bf_options *options,
                          bf_summary **summary, bf_error *error);

/* Scores each row separately, and fills outputs[k] with the result called names[k]. The names are
 * "mean", "sd", "lower" and "upper" of a new observation, and the "log_density" and "z_score" of
 * the row's target. The z-scores are standard normal if the model is right. A row that was not
 * scored gets NaN. Under the option `loo`, `data` may be NULL for a GP, and the results are then in
 * the order of bf_model_kept_rows. */
BF_API bf_status bf_score_rows(const bf_model *model, const bf_table *data,
                               const bf_options *options, size_t count, const char *const *names,
                               double *const *outputs, bf_error *error);

/* Tests a series' forecasts on its own past. At each of several origins, it fits the earlier rows
 * with the options of bf_fit, and scores the forecasts of as many times as the option `ahead` says.
 * With the option `by` it does so for each level. Unless `forecasts` is NULL, it gets a new table
 * of the forecasts, which owns its values. */
BF_API bf_status bf_backtest(const bf_table *data, const bf_options *options, bf_summary **summary,
                             bf_table **forecasts, bf_error *error);

/* Gives the posterior probability of each model. All must have been fitted to the same target
 * values. `names` labels the models in the summary, and may be NULL. */
BF_API bf_status bf_compare(const bf_model *const *models, const char *const *names, size_t count,
                            const bf_options *options, bf_summary **summary, bf_error *error);

/* Read one value of a summary. A path is JSON keys and indices joined by dots, such as "noise_sd"
 * or "coefficients.0.mean". If there is no such value, they return NaN, NULL and 0 respectively.
 * True and false are read as the numbers 1 and 0. */
BF_API double bf_summary_number(const bf_summary *summary, const char *path);
BF_API const char *bf_summary_string(const bf_summary *summary, const char *path);
BF_API size_t bf_summary_length(const bf_summary *summary, const char *path);

/* Returns the summary as text for people to read, without the warnings. The summary owns the
 * text. */
BF_API const char *bf_summary_text(const bf_summary *summary);

/* Writes the summary as JSON. Release *json with bf_free. */
BF_API bf_status bf_summary_json(const bf_summary *summary, char **json, bf_error *error);

BF_API void bf_summary_free(bf_summary *summary);

/* ---- Decisions ------------------------------------------------------------------------------
 *
 * None of these takes a model with `by`; use bf_model_of_level first. Each summary has the call's
 * "warnings". If the option `curves` is set, it also has what bf_io_plot_summary needs to draw it.
 * A table that is returned owns its values. */

/* Computes differences and averages of predictions, and fills outputs[k] with the result called
 * names[k].
 *
 * The option `versus` changes some inputs, and compares each point with its changed copy:
 * - "difference" is the mean of an observation at the point, minus that at the copy, per unit of
 *   exposure or per trial. "difference_sd", "difference_lower" and "difference_upper" go with it.
 * - "probability_greater" is the probability that the difference is above 0.
 *
 * Under the option `averaged`, each output has a single value, for the average over the points.
 * "mean", "sd", "lower", "upper" and the "latent_" names of bf_predict then describe that
 * average. */
BF_API bf_status bf_contrast(const bf_model *model, const bf_table *points,
                             const bf_options *options, size_t count, const char *const *names,
                             double *const *outputs, bf_error *error);

/* Chooses the runs to make next, for the goal that the options set. With a NULL model, it makes a
 * first design. *runs gets a table with the inputs, an empty column for the target, and "mean",
 * "sd", "lower", "upper" and "expected_improvement".
 *
 * If `candidates` is given, the runs are chosen among its rows, and the summary's "candidate_rows"
 * lists the chosen ones, counted from 1. `pending` lists runs that have no result yet.
 * `candidates`, `pending` and `summary` may each be NULL. */
BF_API bf_status bf_suggest(const bf_model *model, const bf_table *candidates,
                            const bf_table *pending, const bf_options *options,
                            bf_summary **summary, bf_table **runs, bf_error *error);

/* Finds the input that gave each reading of the target. The readings are in the column of
 * `readings` that is called "observed", or else has the target's name, or else is the only one. Its
 * other columns give the values of the other inputs.
 *
 * *estimates gets a table with "observed", "estimate", "lower", "upper" and the category
 * "in_range". An unbounded end of an interval is NaN. So is the estimate, if the curve never
 * reaches the reading or reaches it twice. `summary` may be NULL. */
BF_API bf_status bf_invert(const bf_model *model, const bf_table *readings,
                           const bf_options *options, bf_summary **summary, bf_table **estimates,
                           bf_error *error);

/* Gives each input's share of the function's variance, and the distribution of the function's
 * value, when the inputs vary independently as the option `vary` says. */
BF_API bf_status bf_sensitivity(const bf_model *model, const bf_options *options,
                                bf_summary **summary, bf_error *error);

/* ---- The multivariate Gaussian ------------------------------------------------------------- */

typedef struct bf_gaussian bf_gaussian;

/* Makes a Gaussian from copies of both arrays. The covariance must be symmetric and positive
 * semi-definite. This and the next two cost O(dimension^3). */
BF_API bf_status bf_gaussian_new(size_t dimension, const double *mean, const double *covariance,
                                 bf_gaussian **gaussian, bf_error *error);

/* Makes the distribution of the variables at `indices`, in that order. */
BF_API bf_status bf_gaussian_marginal(const bf_gaussian *gaussian, size_t count,
                                      const size_t *indices, bf_gaussian **marginal,
                                      bf_error *error);

/* Makes the distribution of the other variables, given `values` for those at `indices`. */
BF_API bf_status bf_gaussian_conditional(const bf_gaussian *gaussian, size_t count,
                                         const size_t *indices, const double *values,
                                         bf_gaussian **conditional, bf_error *error);

/* Computes the log density at x. With a singular covariance, that is the density within its
 * support, and -infinity outside it. */
BF_API bf_status bf_gaussian_log_density(const bf_gaussian *gaussian, const double *x,
                                         double *log_density, bf_error *error);

/* Draws from the Gaussian into `values`, dimension x draws. */
BF_API bf_status bf_gaussian_sample(const bf_gaussian *gaussian, uint64_t seed, size_t draws,
                                    double *values, bf_error *error);

/* Return the dimension, the mean and the covariance. The arrays are the Gaussian's own. */
BF_API size_t bf_gaussian_dimension(const bf_gaussian *gaussian);
BF_API const double *bf_gaussian_mean(const bf_gaussian *gaussian);
BF_API const double *bf_gaussian_covariance(const bf_gaussian *gaussian);

BF_API void bf_gaussian_free(bf_gaussian *gaussian);

#ifdef __cplusplus
}
#endif

#endif
