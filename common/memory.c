#include "common/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    LONGEST_GROUP = 1024
};

/* Below this, asking the system costs more than the work. */
static const double ALWAYS_FITS = 64e6;

/* OpenBLAS maps 128 MB for each calling thread, and retries for ever if a limit refuses that. */
static const double BLAS_BUFFERS = 300e6;

/* The number that follows `key` at the start of a line, or `fallback`. */
static double read_figure(const char *path, const char *key, double fallback) {
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return fallback;
    }
    double figure = fallback;
    char line[256];
    while (fgets(line, sizeof line, file) != NULL) {
        if (strncmp(line, key, strlen(key)) == 0) {
            char *end = NULL;
            double value = bf_scan_number(line + strlen(key), &end);
            figure = end == line + strlen(key) ? fallback : value;
            break;
        }
    }
    fclose(file);
    return figure;
}

static double process_limit(int resource, const char *usage_key) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return INFINITY;
    }
    return (double)limit.rlim_cur - BLAS_BUFFERS -
           1024 * read_figure("/proc/self/status", usage_key, 0);
}

/* The least limit in the files `name` from the folder root + group up to the root. */
static double least_limit(const char *root, char *group, const char *name) {
    double least = INFINITY;
    for (char *end = group + strlen(group); end != NULL; end = strrchr(group, '/')) {
        char path[2 * LONGEST_GROUP];
        *end = '\0';
        snprintf(path, sizeof path, "%s%s/%s", root, group, name);
        least = fmin(least, read_figure(path, "", INFINITY));
    }
    return least;
}

/* A line is "0::GROUP" under version 2 of control groups, and "N:memory:GROUP" under version 1. */
double bf_container_limit(const char *membership, const char *root) {
    FILE *file = fopen(membership, "re");
    if (file == NULL) {
        return INFINITY;
    }
    double least = INFINITY;
    char line[LONGEST_GROUP];
    char old_root[LONGEST_GROUP / 2];
    snprintf(old_root, sizeof old_root, "%s/memory", root);
    while (fgets(line, sizeof line, file) != NULL) {
        char *old = strstr(line, ":memory:");
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, "0::", strlen("0::")) == 0) {
            least = fmin(least, least_limit(root, line + strlen("0::"), "memory.max"));
        } else if (old != NULL) {
            least = fmin(least,
                         least_limit(old_root, old + strlen(":memory:"), "memory.limit_in_bytes"));
        }
    }
    fclose(file);
    return least;
}

static double available_bytes(void) {
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double machine = 1024 * read_figure("/proc/meminfo", "MemAvailable:", installed / 1024);
    double container = bf_container_limit("/proc/self/cgroup", "/sys/fs/cgroup") -
                       1024 * read_figure("/proc/self/status", "VmRSS:", 0);
    double process =
        fmin(process_limit(RLIMIT_AS, "VmSize:"), process_limit(RLIMIT_DATA, "VmData:"));
    return fmax(0, fmin(machine, fmin(container, process)));
}

bf_status bf_require_memory(double doubles, bf_error *error, const char *what, ...) {
    double needed = doubles * sizeof(double);
    if (needed < ALWAYS_FITS) {
        return BF_OK;
    }
    double available = available_bytes();
    if (needed <= available) {
        return BF_OK;
    }
    char subject[256];
    va_list arguments;
    va_start(arguments, what);
    bf_format_list(subject, sizeof subject, what, arguments);
    va_end(arguments);
    return BF_FAIL(error, BF_ERROR_MEMORY, "%s needs %.2f GB of memory, but %.2f GB is available",
                   subject, needed / 1e9, available / 1e9);
}
