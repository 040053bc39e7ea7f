#include "common/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAME_ATTEMPTS = 1000
};

/* Returns a descriptor, or -1 with errno set. Unlike mkstemp, this honours the umask. */
static int create_temporary(bf_atomic_file *file) {
    const char *slash = strrchr(file->destination, '/');
    int folder_length = slash == NULL ? 0 : (int)(slash - file->destination) + 1;
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        if (snprintf(file->temporary, PATH_MAX, "%.*s.bellfit-%ld-%d.tmp", folder_length,
                     file->destination, (long)getpid(), attempt) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            break;
        }
        int descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            return descriptor;
        }
        if (errno != EEXIST) {
            break;
        }
    }
    file->temporary[0] = '\0';
    return -1;
}

/* The one name of a file that may not exist yet. Through a symbolic link that is the file, so
 * that the link is kept. False, with errno set, if its folder cannot be found. */
static bool resolve(const char *path, char destination[PATH_MAX]) {
    if (realpath(path, destination) != NULL) {
        return true;
    }
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
    char folder[PATH_MAX];
    if (snprintf(destination, PATH_MAX, "%.*s.", (int)(name - path), path) >= PATH_MAX ||
        realpath(destination, folder) == NULL) {
        return false;
    }
    errno = ENAMETOOLONG;
    return snprintf(destination, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

int bf_atomic_open(bf_atomic_file *file, const char *path) {
    file->stream = NULL;
    file->temporary[0] = '\0';
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (*path == '\0' || (exists && !S_ISREG(existing.st_mode))) {
        file->stream = fopen(path, "wb");
        return file->stream == NULL ? errno : 0;
    }
    if (!resolve(path, file->destination) || (exists && access(file->destination, W_OK) != 0)) {
        return errno;
    }
    int descriptor = create_temporary(file);
    if (descriptor < 0) {
        return errno;
    }
    if (exists) {
        fchmod(descriptor, existing.st_mode & 0777);
    }
    file->stream = fdopen(descriptor, "wb");
    if (file->stream == NULL) {
        int cause = errno;
        close(descriptor);
        bf_atomic_discard(file);
        return cause;
    }
    return 0;
}

int bf_atomic_commit(bf_atomic_file *file) {
    bool replaces = file->temporary[0] != '\0';
    int cause = 0;
    if (fflush(file->stream) != 0 || ferror(file->stream) ||
        (replaces && fsync(fileno(file->stream)) != 0)) {
        cause = errno != 0 ? errno : EIO;
    }
    if (fclose(file->stream) != 0 && cause == 0) {
        cause = errno;
    }
    file->stream = NULL;
    if (cause == 0 && replaces && rename(file->temporary, file->destination) != 0) {
        cause = errno;
    }
    if (cause == 0) {
        file->temporary[0] = '\0';
    }
    bf_atomic_discard(file);
    return cause;
}

void bf_atomic_discard(bf_atomic_file *file) {
    if (file->stream != NULL) {
        fclose(file->stream);
        file->stream = NULL;
    }
    if (file->temporary[0] != '\0') {
        unlink(file->temporary);
        file->temporary[0] = '\0';
    }
}
