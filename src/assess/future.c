/* Holds out the future: the members are fitted again to the rows before each of a few origins, and
 * predict the next ones. */
#include "assess/folds.h"
#include "assess/held_out.h"
#include "base/sort.h"
#include "model/components.h"
#include "model/kept_table.h"

enum {
    ORIGINS = 3,
    /* The steps ahead are the shortest cycle's, within these shares of the rows. */
    USUAL_STEPS = 12,
    LEAST_SHARE = 100,
    MOST_SHARE = 8,
    /* So many rows, or two of the longest cycles, say nearly all that the past can. */
    RECENT_ROWS = 2000
};

typedef struct {
    bf_call *call;
    bf_model reader;
    bf_table masked;
    const double *times; /* by row */
    const double *targets;

    double *shown; /* the targets that the table has for now */
    size_t noise_column;
    double baseline; /* rows, whose squared errors under the mean of the past are the next */
    double baseline_squares;
    bf_held_rows held;
} rehearsal;

/* Returns the shortest and the longest period of the member's kernel and basis, or else 0 twice. */
static bf_range periods_of(const bf_member *member) {
    const bf_kernel *kernel = &member->gp->kernel;
    bf_range periods = {INFINITY, 0};
    for (size_t k = 0; k < kernel->summands + member->resolved.basis.shape_count; k++) {
        double period = k < kernel->summands
                            ? bf_period_of_term(member, k)
                            : bf_period_of_shape(&member->resolved.basis, k - kernel->summands);
        periods = bf_range_merge(periods, (bf_range){period, period});
    }
    return (bf_range){fmin(periods.low, periods.high), periods.high};
}

/* Keeps the targets of the times within the range, and returns their moments. */
static bf_moments show(const rehearsal *r, bf_range times) {
    bf_moments moments = {0};
    for (size_t i = 0; i < r->masked.rows; i++) {
        bool is_shown = r->times[i] >= times.low && r->times[i] <= times.high;
        r->shown[i] = is_shown ? r->targets[i] : NAN;
        moments = bf_moments_merge(moments, (bf_moments){is_shown, r->targets[i], 0});
    }
    return moments;
}

/* An outlier's own doubt is for the fit alone, since no forecast knows of it. */
static bf_status rehearse(rehearsal *r, const bf_model *model, bf_range past, bf_range future) {
    bf_call *call = r->call;
    bf_model *earlier = NULL;
    bf_column *noise = &r->masked.columns[r->noise_column];
    bf_column doubts = *noise;
    double mean = show(r, past).mean;
    bf_status status = bf_fit_members_to_part(call, &r->reader, model, &r->masked, &earlier);
    if (status == BF_OK) {
        bf_moments next = show(r, future);
        bf_outcome_pass pass = {
            .model = earlier, .data = &r->masked, .visit = bf_keep_held_row, .context = &r->held};
        bf_call own = bf_call_begin(call->options, call->error);
        r->baseline_squares += next.squares + next.count * pow(next.mean - mean, 2);
        r->baseline += next.count;
        *noise = model->filled > 0 ? doubts : (bf_column){.values = &(double){0}};
        status = bf_call_end(&own, bf_visit_new_rows(&own, &pass), NULL);
        *noise = doubts;
    }
    bf_model_free(earlier);
    return status;
}

static bf_status open_rehearsal(rehearsal *r, const bf_model *model) {
    bf_call *call = r->call;
    const bf_roles *roles = &r->reader.roles;
    size_t target = 0;
    size_t time = 0;
    BF_TRY(bf_make_table_of_kept_rows(call, model, &r->reader));
    r->masked = *call->table;
    BF_TRY(bf_table_find(&r->masked, roles->columns[BF_TARGET], &target, call->error));
    BF_TRY(bf_table_find(&r->masked, roles->columns[BF_NOISE], &r->noise_column, call->error));
    BF_TRY(bf_table_find(&r->masked, roles->inputs.items[bf_time_input(&roles->inputs)].name, &time,
                         call->error));
    BF_TRY(BF_NEW(&call->scratch, r->shown, r->masked.rows, call->error));
    r->times = r->masked.columns[time].values;
    r->targets = r->masked.columns[target].values;
    r->masked.columns[target].values = r->shown;
    r->held.count = r->masked.rows;
    return BF_NEW(&call->scratch, r->held.items, r->held.count, call->error);
}

static bf_status hold_out_future(rehearsal *r, const bf_model *model, bf_held_out *scores) {
    bf_call *call = r->call;
    double *times = NULL;
    BF_TRY(open_rehearsal(r, model));
    size_t count = r->masked.rows;
    BF_TRY(BF_COPY(&call->scratch, times, r->times, count, call->error));
    bf_sort_numbers(times, count);
    bf_range periods = periods_of(bf_lead(model));
    double cycle = round(periods.low * (double)(count - 1) / (times[count - 1] - *times));
    size_t steps =
        bf_max(bf_max(USUAL_STEPS, count / LEAST_SHARE), (size_t)fmin(cycle, (double)count));
    steps = bf_max(1, bf_min(steps, count / MOST_SHARE));
    for (size_t k = 1; k <= ORIGINS; k++) {
        size_t first = count - k * steps;
        double start =
            fmin(times[first - bf_min(first, RECENT_ROWS)], times[first] - 2 * periods.high);
        BF_TRY(bf_options_report(call->options, "holding out the future", call->error));
        BF_TRY(rehearse(r, model, (bf_range){start, nextafter(times[first], -INFINITY)},
                        (bf_range){times[first], times[first + steps - 1]}));
    }
    *scores = bf_held_out_scores(&r->held);
    scores->spread = sqrt(r->baseline_squares / r->baseline);
    scores->steps = (double)steps;
    return BF_OK;
}

bf_status bf_hold_out_future(const bf_call *call, const bf_model *model, bf_held_out *scores) {
    bf_call own = bf_call_begin(call->options, call->error); /* the caller's keeps its table */
    return bf_call_end(&own, hold_out_future(&(rehearsal){.call = &own}, model, scores), NULL);
}
