#include "common/system.h"

#include "common/status.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    HUGE_PAGE = 2 << 20
};

/* OpenBLAS maps 128 MB for each calling thread, and retries for ever if a limit refuses that. */
static const double BLAS_BUFFERS = 300e6;

/* Reads the numbers that follow `key` at the start of a line of the file folder/name, and gives the
 * one at `index`. NaN if there is none. */
static double read_figure(const char *folder, const char *name, const char *key, int index) {
    char path[PATH_MAX];
    bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX;
    FILE *file = fits ? fopen(path, "re") : NULL;
    if (file == NULL) {
        return NAN;
    }
    char line[256];
    bool is_found = false;
    while (!is_found && fgets(line, sizeof line, file) != NULL) {
        is_found = strncmp(line, key, strlen(key)) == 0;
    }
    fclose(file);
    double figure = NAN;
    char *end = line + strlen(key);
    for (int k = 0; is_found && k <= index; k++) {
        const char *start = end;
        figure = bf_scan_number(start, &end);
        is_found = end != start;
    }
    return is_found ? figure : NAN;
}

/* ---- Control groups ------------------------------------------------------------------------ */

/* Reads a group's own limit from its folder, under either version's file names. NaN for none. */
typedef double (*limit_reader)(const char *folder);

static double read_bytes(const char *folder) {
    return fmin(read_figure(folder, "memory.max", "", 0),
                read_figure(folder, "memory.limit_in_bytes", "", 0));
}

static double read_cores(const char *folder) {
    double cores =
        fmin(read_figure(folder, "cpu.max", "", 0) / read_figure(folder, "cpu.max", "", 1),
             read_figure(folder, "cpu.cfs_quota_us", "", 0) /
                 read_figure(folder, "cpu.cfs_period_us", "", 0));
    return cores > 0 ? cores : NAN; /* version 1 writes -1 for no quota */
}

/* Gives the least limit of a group and of those that enclose it. A container may see only the
 * root, which then holds its own limit. */
static double least_limit(const char *hierarchy, const char *group, limit_reader read_limit) {
    char folder[PATH_MAX];
    int root_length = snprintf(NULL, 0, "/sys/fs/cgroup/%s", hierarchy);
    if (snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s/", hierarchy, group) >= PATH_MAX) {
        return INFINITY;
    }
    double least = INFINITY;
    for (char *slash = NULL; (slash = strrchr(folder + root_length, '/')) != NULL;) {
        *slash = '\0';
        least = fmin(least, read_limit(folder));
    }
    return least;
}

static bool lists(const char *controllers, const char *controller) {
    for (const char *item = controllers; *item != '\0'; item += *item == ',') {
        size_t length = strcspn(item, ",");
        if (length == strlen(controller) && strncmp(item, controller, length) == 0) {
            return true;
        }
        item += length;
    }
    return false;
}

/* A line of /proc/self/cgroup is "ID:CONTROLLERS:GROUP". Version 2 lists no controllers, and is
 * mounted at the root. Under version 1 the folder is named for the whole list, or for one of it. */
static double container_limit(const char *controller, limit_reader read_limit) {
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (file == NULL) {
        return INFINITY;
    }
    double least = INFINITY;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file) != NULL) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (group != NULL && *controllers == '\0') {
            least = fmin(least, least_limit("", group, read_limit));
        } else if (group != NULL && lists(controllers, controller)) {
            least = fmin(least, fmin(least_limit(controllers, group, read_limit),
                                     least_limit(controller, group, read_limit)));
        }
    }
    fclose(file);
    return least;
}

double bf_container_bytes(void) {
    return container_limit("memory", read_bytes);
}

double bf_container_cores(void) {
    return container_limit("cpu", read_cores);
}

/* ---- Threads ------------------------------------------------------------------------------- */

static double most_threads;

static void find_most_threads(void) {
    const char *chosen = getenv("OMP_NUM_THREADS");
    most_threads = chosen != NULL && *chosen != '\0' ? INFINITY : ceil(bf_container_cores());
}

/* OpenMP counts the machine's cores. Threads beyond a quota use it up while they wait for each
 * other, and the system then stops them all. The files are read once, since calls may be short. */
int bf_default_threads(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_most_threads);
    return (int)fmin(omp_get_max_threads(), most_threads);
}

/* ---- Memory -------------------------------------------------------------------------------- */

static double bytes_in_use(const char *key) {
    return 1024 * fmax(0, read_figure("/proc/self", "status", key, 0));
}

static double room_under(int resource, const char *usage_key) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return INFINITY;
    }
    return (double)limit.rlim_cur - BLAS_BUFFERS - bytes_in_use(usage_key);
}

double bf_available_bytes(void) {
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double machine = 1024 * read_figure("/proc", "meminfo", "MemAvailable:", 0);
    double container = bf_container_bytes() - bytes_in_use("VmRSS:");
    double process = fmin(room_under(RLIMIT_AS, "VmSize:"), room_under(RLIMIT_DATA, "VmData:"));
    return fmax(0, fmin(isnan(machine) ? installed : machine, fmin(container, process)));
}

void bf_ask_for_huge_pages(char *memory, size_t bytes) {
    if (bytes >= 2 * (size_t)HUGE_PAGE) {
        char *first_page = memory + (PAGE - (uintptr_t)memory % PAGE) % PAGE;
        madvise(first_page, (bytes - PAGE) / PAGE * PAGE, MADV_HUGEPAGE);
    }
}

/* ---- Files --------------------------------------------------------------------------------- */

bool bf_names_descriptor(const char *path, int *own) {
    if (fnmatch("/proc/[0-9]*/fd/[0-9]*", path, FNM_PATHNAME) != 0 &&
        fnmatch("/proc/[0-9]*/task/*/fd/[0-9]*", path, FNM_PATHNAME) != 0) {
        return false;
    }
    char *end = NULL;
    long descriptor = strtol(strrchr(path, '/') + 1, &end, 10);
    bool is_own = strtol(path + strlen("/proc/"), NULL, 10) == getpid();
    *own = is_own && *end == '\0' && descriptor <= INT_MAX ? (int)descriptor : -1;
    return true;
}

bool bf_copy_access_list(const char *path, int descriptor) {
    static const char NAME[] = "system.posix_acl_access";
    char list[PAGE];
    ssize_t size = getxattr(path, NAME, list, sizeof list);
    if (size >= 0) {
        return fsetxattr(descriptor, NAME, list, (size_t)size, 0) == 0;
    }
    bool has_none = errno == ENODATA || errno == ENOTSUP;
    fremovexattr(descriptor, NAME); /* a new file inherits its folder's default list */
    return has_none;
}
