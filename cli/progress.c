#include "cli/progress.h"

#include <omp.h>
#include <stdio.h>
#include <unistd.h>

/* In seconds. */
static const double FIRST_DELAY = 1;
static const double REFRESH = 0.25;

enum {
    WIDTH = 72
};

static bool show(const char *stage, void *context) {
    progress_line *line = context;
    double now = omp_get_wtime();
    if (now - line->started >= FIRST_DELAY && now - line->shown_at >= REFRESH) {
        char text[WIDTH + 1];
        char share[WIDTH / 2] = "";
        if (bf_progress_share() >= 0) {
            snprintf(share, sizeof share, "about %.0f%% in ", 100 * bf_progress_share());
        }
        snprintf(text, sizeof text, "bellfit: %s, %s%.0f s", stage, share, now - line->started);
        fprintf(stderr, "\r%-*s", WIDTH, text);
        line->shown_at = now;
    }
    return true;
}

void progress_attach(progress_line *line, bf_options *options) {
    if (isatty(STDERR_FILENO)) {
        line->started = omp_get_wtime();
        bf_options_set_progress(options, show, line);
    }
}

void progress_clear(progress_line *line) {
    if (line->shown_at != 0) {
        fprintf(stderr, "\r%*s\r", WIDTH, "");
        line->shown_at = 0;
    }
}
