/* Bellfit: Bayesian linear regression and Gaussian-process regression.
 *
 * Conventions
 * - A call that can fail returns a bf_status and, if `error` is not NULL, describes the failure
 *   there. It then leaves its objects as they were, though numeric outputs may be partly written.
 *   The library never prints, exits or aborts.
 * - `options` may be NULL, which means every default.
 * - Callers allocate numeric outputs. Matrices are row-major; strides count doubles.
 * - NaN marks a missing value, in and out.
 * - Models, summaries and Gaussians never change once made, so threads may share them.
 * - Every *_free function accepts NULL.
 * - Costs are in N rows, P coefficients and M points to predict.
 */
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

/* One line of UTF-8. Options are spelt in it as flags: --prior-sd is the option prior_sd. */
typedef struct bf_error {
    char message[1024];
} bf_error;

/* Gives the errno behind a BF_ERROR_FILE, or 0 if there is none.
 *
 * An error's details lie in its buffer, beyond the end of the text. A copy of the struct keeps
 * them, and a message that the caller or a callback wrote has none. */
BF_API int bf_error_errno(const bf_error *error);

/* A place where a message names an option, so that a binding can spell it in its own way. */
typedef struct bf_option_mention {
    char name[32]; /* such as "prior_sd" */
    size_t start;  /* the flag is these bytes of the message */
    size_t length;
} bf_option_mention;

/* Find the options that an error or a warning names, in order, and return false past the last.
 * The user's own text is no option, even a column that is called --noise. */
BF_API bool bf_error_option(const bf_error *error, size_t index, bf_option_mention *mention);
BF_API bool bf_warning_option(const char *warning, size_t index, bf_option_mention *mention);

/* Returns the version of the library that is running, which may be newer than BF_VERSION. */
BF_API const char *bf_version(void);

/* Describes the build, by the key "blas", "blas_core", "vector_path" (in use) or "vector_paths"
 * (all that this CPU can run). Returns NULL for any other key. */
BF_API const char *bf_build_info(const char *key);

/* Releases text or bytes that the library allocated for the caller. */
BF_API void bf_free(void *memory);

/* ---- Options ------------------------------------------------------------------------------- */

typedef struct bf_options bf_options;

/* Makes a set of options, all at their defaults. */
BF_API bf_status bf_options_new(bf_options **options, bf_error *error);
BF_API void bf_options_free(bf_options *options);

/* Sets an option from text, as on the command line: ("prior_sd", "2.5"). A flag takes "true" or
 * "false". NULL restores the default. Each call reads only the options that concern it. */
BF_API bf_status bf_options_set(bf_options *options, const char *name, const char *value,
                                bf_error *error);
BF_API bf_status bf_options_set_number(bf_options *options, const char *name, double value,
                                       bf_error *error);

/* Sets the prior N(mean, covariance) on the `count` coefficients, intercept first, in the data's
 * units. The covariance may be singular. Both arrays are copied. */
BF_API bf_status bf_options_set_prior(bf_options *options, size_t count, const double *mean,
                                      const double *covariance, bf_error *error);

/* Sets the option `zone`: from the instant starts[k] on, its clock is offsets[k] ahead of UTC. Both
 * are in days, the starts rise, and the first offset also holds before them. The arrays are copied.
 * bf_io_set_zone makes them from a name. */
BF_API bf_status bf_options_set_zone(bf_options *options, const char *name, size_t count,
                                     const double *starts, const double *offsets, bf_error *error);

/* Functions of the caller's. They may be called from several threads at once unless the option
 * `threads` is 1, and `context` must outlive every model that uses them. Such a model cannot be
 * saved. */
typedef double (*bf_kernel_function)(const double *x, const double *z, size_t dimensions,
                                     void *context);
typedef double (*bf_mean_function)(const double *x, size_t dimensions, void *context);

/* Makes `name` a kernel in expressions, like any other: "name(a, b) + se(c)". It is sd^2 times
 * the function, which must be symmetric and positive semi-definite. */
BF_API bf_status bf_options_add_kernel_function(bf_options *options, const char *name,
                                                bf_kernel_function function, void *context,
                                                bf_error *error);

/* Adds a known mean to the model, as a function of all its inputs. */
BF_API void bf_options_set_mean_function(bf_options *options, bf_mean_function function,
                                         void *context);

/* Sets a function that is called on the caller's thread between the steps of a long call. It
 * returns false to cancel. */
typedef bool (*bf_progress_function)(const char *stage, void *context);
BF_API void bf_options_set_progress(bf_options *options, bf_progress_function function,
                                    void *context);

/* Within such a function: about what share of the call's work is done, from 0 to 1; NaN where that
 * is not known. */
BF_API double bf_progress_share(void);

/* The table of options, for help texts and bindings. */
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

/* Makes a table of so many rows, and no columns yet. */
BF_API bf_status bf_table_new(size_t rows, bf_table **table, bf_error *error);
BF_API void bf_table_free(bf_table *table);

/* Adds a column of numbers. Row i is values[i * stride]. The name is copied; the values must
 * outlive the table's use. */
BF_API bf_status bf_table_add_numbers(bf_table *table, const char *name, const double *values,
                                      ptrdiff_t stride, bf_error *error);

/* Adds a column of dates, as days since 1970-01-01 00:00 UTC, with the time of day as the fraction.
 * Expressions then take durations and dates for this column, and a slope is per day. */
BF_API bf_status bf_table_add_dates(bf_table *table, const char *name, const double *days,
                                    ptrdiff_t stride, bf_error *error);

/* Adds a column of categories. Each value is an index into `levels`, which are borrowed too. Models
 * match levels by their text, so each table may number them in its own way. */
BF_API bf_status bf_table_add_categories(bf_table *table, const char *name, const double *indices,
                                         ptrdiff_t stride, const char *const *levels,
                                         size_t level_count, bf_error *error);

/* Adds columns x1, x2, ...: row i of column j is values[i * row_stride + j * column_stride]. */
BF_API bf_status bf_table_add_matrix(bf_table *table, size_t columns, const double *values,
                                     ptrdiff_t row_stride, ptrdiff_t column_stride,
                                     bf_error *error);

/* Marks cells of a column of numbers as limits. sides[i], which is borrowed, is -1 where the true
 * value is below the cell, as in "<0.5", 1 where it is above, and 0 where the cell is exact. Only a
 * target may have such cells. A stream sets them in each batch that has any. */
BF_API bf_status bf_table_set_censoring(bf_table *table, size_t column, const double *sides,
                                        bf_error *error);

/* Sets each row's line in a file, borrowed, so that messages can name lines instead of rows. */
BF_API void bf_table_set_lines(bf_table *table, const size_t *lines);

/* Attach what the code that read the rows has to say; a stream may call these until its end. A
 * model or a score of the rows repeats each warning once. A model keeps the latest reading, which
 * may be any text, for bf_model_reading, so that later files can be read the same way. Its lines
 * "unit=UNIT COLUMN" keep rows in different units from being used together, and one
 * "offsets=COLUMN" says that those times were written with offsets from UTC. */
BF_API bf_status bf_table_add_warning(bf_table *table, const char *text, bf_error *error);
BF_API bf_status bf_table_set_reading(bf_table *table, const char *text, bf_error *error);

/* Says where the rows came from, in any text, for bf_model_origin. */
BF_API bf_status bf_table_set_origin(bf_table *table, const char *text, bf_error *error);

/* Sets *batch to the next rows, or to NULL at the end. A batch has the streaming table's columns
 * in the same order, though those not `wanted` are never read. It stays the callback's own, and
 * must stay valid until the next call. */
typedef bf_status (*bf_next_function)(const bool *wanted, const bf_table **batch, void *context,
                                      bf_error *error);

/* Goes to the first row. It is called before every pass, the first one too. */
typedef bf_status (*bf_rewind_function)(void *context, bf_error *error);

/* Turns a table into a stream, for bf_fit, bf_update and bf_score. Its own rows, if any, are then
 * only a preview, by which bf_fit knows the columns to leave out. `rewind` is NULL if the rows can
 * be read only once. */
BF_API void bf_table_set_stream(bf_table *table, bf_next_function next, bf_rewind_function rewind,
                                void *context);

/* These read a table back. Past the last column, level or warning, a text or an array is NULL. A
 * stream's rows are only its preview. */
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

/* Fits the model that the options define. A linear model costs O(N P^2) time and O(P^2) memory; a
 * GP, O(N^3) and O(N^2). */
BF_API bf_status bf_fit(const bf_table *data, const bf_options *options, bf_model **model,
                        bf_error *error);

/* Calls bf_fit on a matrix of inputs, named x1, x2, ..., and a contiguous target, named y. */
BF_API bf_status bf_fit_arrays(size_t rows, size_t inputs, const double *x, ptrdiff_t row_stride,
                               ptrdiff_t column_stride, const double *y, const bf_options *options,
                               bf_model **model, bf_error *error);

/* Fits with the columns, resolved basis and settings of `like`, so that the two can be merged. That
 * is a linear model, or a sparse GP, whose kernel, noise and inducing points are kept too. */
BF_API bf_status bf_fit_like(const bf_model *like, const bf_table *data, const bf_options *options,
                             bf_model **model, bf_error *error);

/* Makes a model that has seen no rows, to predict or draw from its prior. Every value must be fixed
 * by the options. `points` supplies the column names, and the range for centres given by number. */
BF_API bf_status bf_prior_model(const bf_table *points, const bf_options *options, bf_model **model,
                                bf_error *error);

/* Makes a new model of the old rows and `data`. A linear model reads only `data`. A GP that has its
 * factor, as one has that was fitted or has given an sd, extends it in O(N^2) per row. */
BF_API bf_status bf_update(const bf_model *model, const bf_table *data, const bf_options *options,
                           bf_model **updated, bf_error *error);

/* Makes the linear model or sparse GP of all the rows of `models`. O(count P^2 + P^3), where P
 * counts the terms and inducing points. */
BF_API bf_status bf_merge(const bf_model *const *models, size_t count, const bf_options *options,
                          bf_model **merged, bf_error *error);

/* Makes the linear model of the same rows, with `estimate`, `prior`, `prior_sd` and `intercept_sd`
 * as in `options`. So parts can be fitted under the default prior, which takes any rows, and merged
 * first. O(P^3). */
BF_API bf_status bf_change_prior(const bf_model *model, const bf_options *options,
                                 bf_model **changed, bf_error *error);

/* Fit a linear model whose family is not normal, or that has censored rows, to parts that are held
 * elsewhere. `outline` is a normal linear model of all the rows, as bf_merge gives, with any target
 * of words as 0 and 1; `classes` then has those two words, and is otherwise NULL. `options` are
 * those of the whole fit; under normal noise, the parts are taken to have limits. For each step,
 * `pass` must add to `count` zeros the sums that bf_add_pass_sums gives for the trial model on
 * every part. That model can be sent as bytes, and lasts until `pass` returns. */
typedef bf_status (*bf_pass_function)(const bf_model *trial, size_t count, double *sums,
                                      void *context, bf_error *error);

BF_API bf_status bf_fit_in_passes(const bf_model *outline, const bf_options *options,
                                  const char *const *classes, bf_pass_function pass, void *context,
                                  bf_model **model, bf_error *error);
BF_API bf_status bf_add_pass_sums(const bf_model *trial, const bf_table *part,
                                  const bf_options *options, size_t count, double *sums,
                                  bf_error *error);

BF_API void bf_model_free(bf_model *model);

/* Write and read a model file. Saving replaces `path` whole or not at all. */
BF_API bf_status bf_model_save(const bf_model *model, const char *path, bf_error *error);
BF_API bf_status bf_model_load(const char *path, bf_model **model, bf_error *error);

/* Writes the model as one C99 file that needs only libm and allocates nothing. It defines
 * void NAME_predict(const double *x, double *mean, double *sd), after the option `name`. A model
 * that cannot be exported is a BF_ERROR_DATA that says why. Release *code with bf_free. */
BF_API bf_status bf_export(const bf_model *model, const bf_options *options, char **code,
                           bf_error *error);

/* Write and read the bytes of a model file in memory. Release *bytes with bf_free. */
BF_API bf_status bf_model_to_bytes(const bf_model *model, void **bytes, size_t *size,
                                   bf_error *error);
BF_API bf_status bf_model_from_bytes(const void *bytes, size_t size, bf_model **model,
                                     bf_error *error);

/* ---- Reading models ------------------------------------------------------------------------ */

/* Count and name the inputs and the coefficients. Names are the model's own, and NULL past the last
 * one. */
BF_API size_t bf_model_input_count(const bf_model *model);
BF_API const char *bf_model_input_name(const bf_model *model, size_t index);
BF_API size_t bf_model_coefficient_count(const bf_model *model);
BF_API const char *bf_model_coefficient_name(const bf_model *model, size_t index);

/* Return an input's type, and a category's levels in sorted order. */
BF_API bf_column_type bf_model_input_type(const bf_model *model, size_t index);
BF_API const char *bf_model_input_level(const bf_model *model, size_t index, size_t level);

/* Returns the name of a column that the option `group` gave, or NULL past the last. A group is no
 * input: a point without one, as every point of bf_predict_point is, belongs to a new group. */
BF_API const char *bf_model_group(const bf_model *model, size_t index);

/* A fit with the option `by` makes a model for each level of that column. Predicting, scoring,
 * drawing and updating send each row to its own, and bf_merge joins models of different levels. The
 * functions that describe a model describe the first level's, but for its summary and its warnings.
 *
 * These count and name the levels, in sorted order, and say why a level's fit failed, or NULL. */
BF_API size_t bf_model_level_count(const bf_model *model);
BF_API const char *bf_model_level(const bf_model *model, size_t index);
BF_API const char *bf_model_level_failure(const bf_model *model, size_t index);

/* Makes one level's own model, for the functions that need one. */
BF_API bf_status bf_model_of_level(const bf_model *model, const char *level, bf_model **own,
                                   bf_error *error);

/* Returns what bf_table_set_reading gave the first rows that it was fitted to, or "". */
BF_API const char *bf_model_reading(const bf_model *model);

/* Fails if this reading has a column in another unit than the model's reading has. Predicting,
 * scoring and updating check a table's reading themselves. */
BF_API bf_status bf_model_check_reading(const bf_model *model, const char *reading,
                                        bf_error *error);

/* Returns the origin of each table whose rows it has, in order; "" where none was set. Only the
 * first BF_MOST_ORIGINS are kept. */
#define BF_MOST_ORIGINS 100
BF_API const char *bf_model_origin(const bf_model *model, size_t index);

/* Returns one of the summary's warnings, without the cost of the rest; NULL past the last. */
BF_API const char *bf_model_warning(const bf_model *model, size_t index);

/* Tells whether `data` has the target values and the ranges of inputs that it was fitted to, in any
 * order. `kept`, which may be NULL, counts the rows that are among bf_model_kept_rows. */
BF_API bf_status bf_model_was_fitted_to(const bf_model *model, const bf_table *data, bool *answer,
                                        size_t *kept, bf_error *error);

/* Gives an input's least value among the rows, a central one, and its greatest. NaN for a category,
 * and in a prior. */
BF_API void bf_model_input_range(const bf_model *model, size_t index, double range[3]);

/* Count and copy the distinct rows that it keeps: none if it is linear, and a sample if it is a
 * large sparse GP. `inputs` has a row for each, with a category as the index of its level. Any may
 * be NULL. */
BF_API size_t bf_model_kept_row_count(const bf_model *model);
BF_API void bf_model_kept_rows(const bf_model *model, double *inputs, double *targets,
                               double *offsets, double *noise_sds, double *counts);

/* Copies the same rows' exposures or trials (else 1), and their sides as bf_table_set_censoring has
 * them. Either may be NULL. */
BF_API void bf_model_kept_details(const bf_model *model, double *sizes, double *sides);

/* Returns the value that an option of the fit had, as bf_options_set takes it; NULL if it had
 * none. */
BF_API const char *bf_model_option(const bf_model *model, const char *name);

/* Counts its additive parts. Its summary's "components" describe them. */
BF_API size_t bf_model_component_count(const bf_model *model);

/* Names the column of a role: "target", "offset", "noise_column", "count_column", "exposure",
 * "trials", "censored" or "by". NULL if none. */
BF_API const char *bf_model_column(const bf_model *model, const char *role);

/* Returns the word that stands for 0 or for 1 in a target of two words; else NULL. */
BF_API const char *bf_model_class(const bf_model *model, size_t index);

/* Names the family, as the option `family` does; never "auto". */
BF_API const char *bf_model_family(const bf_model *model);

/* Names the scale on which the model's parts add up, and on which its coefficients and components
 * are given: "log", "logit" or "probit", or "" for the target's own. An automatic fit that chose a
 * link has "" too, since it scales the link to the target's units. */
BF_API const char *bf_model_scale(const bf_model *model);

/* Converts a value of the target to that scale, or one on that scale back; through a scaled link
 * too. The result is not finite where the scale has no such value. */
BF_API double bf_model_to_scale(const bf_model *model, double target);
BF_API double bf_model_from_scale(const bf_model *model, double value);

/* Gives the coefficients' means (P) and covariance (P x P), in the data's units. Either may be
 * NULL. */
BF_API void bf_model_coefficients(const bf_model *model, double *mean, double *covariance);

/* Gives the distribution of the coefficients from one `source` alone: "prior", "posterior", or a
 * linear model's "likelihood" at its noise sd. This is a Student-t with a center (P), a scale
 * matrix (P x P) and degrees of freedom, or where those are infinite a normal. They are 0 for a
 * likelihood that has a ridge and no single peak, which is then given as a normal that is very long
 * along the ridge. */
BF_API bf_status bf_model_coefficients_from(const bf_model *model, const char *source,
                                            double *center, double *scale, double *degrees,
                                            bf_error *error);

/* Sets used[j] for each column j of `points`: whether predicting reads it. */
BF_API bf_status bf_model_columns_used(const bf_model *model, const bf_table *points, bool *used,
                                       bf_error *error);

/* Returns the index of the input that is time: the one that the option `time` names, else the only
 * date, the only number, or the only one with a name such as "year". SIZE_MAX if there is none. */
BF_API size_t bf_model_time(const bf_model *model);

/* Returns the days by which the clock of the model's zone is ahead of UTC at an instant; NaN if it
 * has no zone. */
BF_API double bf_model_zone_offset(const bf_model *model, double instant);

/* Gives the `count` values that follow the latest time. `step` is a number or a duration such as
 * "6h" or "1mo", or NULL for the data's own. Dates keep to the calendar and the clock where the
 * data do: to working days, to days of the month, or to a time of day in the model's zone. */
BF_API bf_status bf_model_ahead(const bf_model *model, const char *step, size_t count,
                                double *values, bf_error *error);

/* ---- Predicting ---------------------------------------------------------------------------- */

/* Fills outputs[k], one value per point, with the result called names[k]:
 * - "mean", "median", and "sd", "lower" and "upper" for a new observation;
 * - "q0.1" and the like for its quantiles;
 * - "latent_sd", "latent_lower" and "latent_upper" for the function without noise, which under a
 *   link is a probability, or a rate per unit of exposure;
 * - "probability" and "latent_probability" of lying strictly beyond the options `above` and
 * `below`;
 * - "component_1", "component_1_sd", ... for its additive parts, and "component_1+3" and
 *   "component_1+3_sd" for a sum of some of the first 64;
 * - "slope_COL" and "slope_COL_sd" for its derivative by an input, or "slope:1" and
 *   "slope:1_sd" by its number, which no column's name can confuse;
 * - "unseen", which is 0, or 1 plus the index of the first input whose level is new to the model.
 *   The groups count on from the last input;
 * - likewise "outside", for an input far outside the model's rows; "between", for one between the
 *   only two values that a GP's rows have; and "rough", for one by which a slope leaves out a part
 *   of a chosen kernel that has no derivative. These three cost no prediction.
 * For a GP the means alone cost O(M N), unless there is a log, a link or a bound. The rest cost O(M
 * N^2), after one O(N^3) factorisation per loaded model. Averaging multiplies both by its number of
 * nodes. */
BF_API bf_status bf_predict(const bf_model *model, const bf_table *points,
                            const bf_options *options, size_t count, const char *const *names,
                            double *const *outputs, bf_error *error);

/* Predicts the mean, and the sd of a new observation (`sd` may be NULL), at a matrix laid out as
 * for bf_fit_arrays. If the model's inputs are not among x1, x2, ..., the columns must be exactly
 * its inputs, in its order. A category is given as the index of one of the model's levels. */
BF_API bf_status bf_predict_arrays(const bf_model *model, size_t rows, size_t inputs,
                                   const double *x, ptrdiff_t row_stride, ptrdiff_t column_stride,
                                   double *mean, double *sd, bf_error *error);

/* Gives the M x M covariance of the function; under the option `noisy`, of new observations. */
BF_API bf_status bf_predict_covariance(const bf_model *model, const bf_table *points,
                                       const bf_options *options, double *covariance,
                                       bf_error *error);

/* Scratch memory for one thread's bf_predict_point calls, whose points have `inputs` values as a
 * row of bf_predict_arrays does. The model must outlive it. */
typedef struct bf_workspace bf_workspace;

BF_API bf_status bf_workspace_new(const bf_model *model, size_t inputs, bf_workspace **workspace,
                                  bf_error *error);
BF_API void bf_workspace_free(bf_workspace *workspace);

/* Predicts at x, and allocates nothing. A model's offset and noise column count as 0. Any output
 * may be NULL. */
BF_API bf_status bf_predict_point(bf_workspace *workspace, const double *x, double *mean,
                                  double *sd, double *latent_sd, bf_error *error);

/* Draws the function jointly at the points, M x draws. O(M^3) for a GP. */
BF_API bf_status bf_sample(const bf_model *model, const bf_table *points, const bf_options *options,
                           size_t draws, double *values, bf_error *error);

/* Gives the coefficients, P x draws, of the draws that bf_sample makes with the same options. */
BF_API bf_status bf_sample_weights(const bf_model *model, const bf_options *options, size_t draws,
                                   double *weights, bf_error *error);

/* Computes K(X, Z), rows of x by rows of z, for an expression with every value fixed. `z` may be
 * NULL for K(X, X). */
BF_API bf_status bf_kernel_matrix(const char *expression, const bf_table *x, const bf_table *z,
                                  const bf_options *options, double *matrix, bf_error *error);

/* Sets used[j] for each column j of `points`: whether bf_kernel_matrix or bf_prior_model reads it.
 * `expression` is NULL for the kernel and basis in `options`. */
BF_API bf_status bf_expression_columns_used(const char *expression, const bf_table *points,
                                            const bf_options *options, bool *used, bf_error *error);

/* ---- The evidence as a function, for callers who steer the search -------------------------- */

/* The log evidence of the exact GP that the options define, with a given kernel. Its coordinates
 * are the kernel's free parameters, term by term as the summary prints them, and then the noise sd
 * unless that is fixed. Each is a log, except `center` and `at`, which are plain, and
 * `correlation`, which is a logit. The kernel's starts, bounds and priors play no part. It holds
 * N^2 doubles, and serves one thread at a time. */
typedef struct bf_surface bf_surface;

BF_API bf_status bf_surface_new(const bf_table *data, const bf_options *options,
                                bf_surface **surface, bf_error *error);
BF_API void bf_surface_free(bf_surface *surface);
BF_API size_t bf_surface_dimension(const bf_surface *surface);

/* Computes the log evidence at `theta`, and its gradient unless that is NULL. Where the matrix is
 * singular, the results are -infinity and 0. O(N^3). */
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

/* Scores predictions of `data`, which may be NULL for a GP under the option `loo` or `loo_by`. */
BF_API bf_status bf_score(const bf_model *model, const bf_table *data, const bf_options *options,
                          bf_summary **summary, bf_error *error);

/* Scores row by row. Fills outputs[k] with the result called names[k]: "mean", "sd", "lower" and
 * "upper" for a new observation; the target's "log_density"; and its "z_score", which is standard
 * normal if the model is right. Under `loo` a GP needs no data; its results then follow
 * bf_model_kept_rows. A row that was not scored has NaN. */
BF_API bf_status bf_score_rows(const bf_model *model, const bf_table *data,
                               const bf_options *options, size_t count, const char *const *names,
                               double *const *outputs, bf_error *error);

/* Fits a series anew at each of several origins, as the options of bf_fit define it, and scores its
 * forecasts of the next `ahead` times. With the option `by` it does so for each level. `forecasts`
 * may be NULL, or gets a table of them that owns its values. */
BF_API bf_status bf_backtest(const bf_table *data, const bf_options *options, bf_summary **summary,
                             bf_table **forecasts, bf_error *error);

/* Gives the posterior probabilities of models of the same target values. `names` may be NULL. */
BF_API bf_status bf_compare(const bf_model *const *models, const char *const *names, size_t count,
                            const bf_options *options, bf_summary **summary, bf_error *error);

/* Read one value of a summary. A path is JSON keys and indices joined by dots: "noise_sd",
 * "coefficients.0.mean". Where there is no such value these give NaN, NULL and 0. True and false
 * read as 1 and 0. */
BF_API double bf_summary_number(const bf_summary *summary, const char *path);
BF_API const char *bf_summary_string(const bf_summary *summary, const char *path);
BF_API size_t bf_summary_length(const bf_summary *summary, const char *path);

/* Returns lines for people to read, without the warnings. The summary owns them. */
BF_API const char *bf_summary_text(const bf_summary *summary);

/* Writes the summary as JSON. Release *json with bf_free. */
BF_API bf_status bf_summary_json(const bf_summary *summary, char **json, bf_error *error);

BF_API void bf_summary_free(bf_summary *summary);

/* ---- Decisions ------------------------------------------------------------------------------
 *
 * Each needs one model, so not one with `by`. A summary has the call's "warnings", and under the
 * option `curves` what bf_io_plot_summary draws. A table that is returned owns its values. */

/* Fills outputs[k] with the result called names[k]. Under the option `versus`, each point has
 * - "difference", "difference_sd", "difference_lower" and "difference_upper": the mean of an
 *   observation there, per unit of exposure or trial, less that with the named inputs changed;
 * - "probability_greater", that the difference is above 0.
 * Under the option `averaged` each output has one value, for the average over the points. The names
 * of bf_predict, "mean", "sd", "lower", "upper" and "latent_...", then describe that average. */
BF_API bf_status bf_contrast(const bf_model *model, const bf_table *points,
                             const bf_options *options, size_t count, const char *const *names,
                             double *const *outputs, bf_error *error);

/* Chooses the runs to make next, for the goal in the options; or with a NULL model, a first design.
 * *runs has the inputs, the target with every cell missing, and "mean", "sd", "lower", "upper" and
 * "expected_improvement". `candidates` are the only settings allowed, and the summary's
 * "candidate_rows" counts from 1 which were taken. `pending` are runs without a result yet. Both
 * may be NULL, and so may `summary`. */
BF_API bf_status bf_suggest(const bf_model *model, const bf_table *candidates,
                            const bf_table *pending, const bf_options *options,
                            bf_summary **summary, bf_table **runs, bf_error *error);

/* Finds the input that gave each reading. Those are the column "observed", the target's, or the
 * only one; further columns give other inputs. *estimates has "observed", "estimate", "lower",
 * "upper" and the category "in_range". An unbounded end is NaN, as is the estimate of a reading
 * that the curve never reaches, or reaches twice. `summary` may be NULL. */
BF_API bf_status bf_invert(const bf_model *model, const bf_table *readings,
                           const bf_options *options, bf_summary **summary, bf_table **estimates,
                           bf_error *error);

/* Gives each input's share of the function's variance, and the spread of its output, where the
 * inputs vary independently as the option `vary` says. */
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
