#include "common/atomic_file.h"

#include "common/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAME_ATTEMPTS = 1000,
    MOST_LINKS = 40 /* as many as Linux follows */
};

/* The length of a path's folder, with its last slash. */
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash == NULL ? 0 : (int)(slash - path) + 1;
}

/* Rewrites a path so that its folder is absolute and holds no links. Returns 0 or an errno. */
static int resolve_folder(const char *path, char resolved[PATH_MAX]) {
    char folder[PATH_MAX];
    if (snprintf(resolved, PATH_MAX, "%.*s.", folder_length(path), path) >= PATH_MAX) {
        return ENAMETOOLONG;
    }
    if (realpath(resolved, folder) == NULL) {
        return errno;
    }
    int length = snprintf(resolved, PATH_MAX, "%s/%s", folder, path + folder_length(path));
    return length < PATH_MAX ? 0 : ENAMETOOLONG;
}

/* Follows links to the one name of a file, which need not exist yet, or to the name of an open
 * descriptor. realpath would fail at the first, and pass the second. Returns 0 or an errno. */
static int resolve(const char *path, char destination[PATH_MAX]) {
    int cause = resolve_folder(path, destination);
    for (int links = 0; cause == 0 && links <= MOST_LINKS; links++) {
        char target[PATH_MAX];
        char next[2 * PATH_MAX];
        int descriptor = -1;
        ssize_t length = readlink(destination, target, sizeof target);
        if (length <= 0 || bf_names_descriptor(destination, &descriptor)) {
            return 0;
        }
        snprintf(next, sizeof next, "%.*s%.*s", *target == '/' ? 0 : folder_length(destination),
                 destination, (int)length, target);
        cause = resolve_folder(next, destination);
    }
    return cause != 0 ? cause : ELOOP;
}

/* Makes the file's stream of a descriptor, or of -1 with errno set. Returns 0 or an errno. */
static int adopt(bf_atomic_file *file, int descriptor, const char *mode) {
    file->stream = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    int cause = file->stream == NULL ? errno : 0;
    if (cause != 0 && descriptor >= 0) {
        close(descriptor);
    }
    return cause;
}

/* A copy of the process's own descriptor shares its position, so neither overwrites the other. */
static int open_directly(bf_atomic_file *file, const char *path, int own_descriptor) {
    file->destination[0] = '\0';
    if (own_descriptor < 0) {
        return adopt(file, open(path, O_WRONLY | O_APPEND | O_CLOEXEC), "wb");
    }
    if ((fcntl(own_descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) {
        return EBADF;
    }
    return adopt(file, fcntl(own_descriptor, F_DUPFD_CLOEXEC, 0), "wb");
}

/* Unlike mkstemp, this honours the umask. */
static int open_temporary(bf_atomic_file *file, mode_t mode) {
    int cause = EEXIST;
    for (int attempt = 0; cause == EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
        if (snprintf(file->temporary, PATH_MAX, "%.*s.bellfit-%ld-%d.tmp",
                     folder_length(file->destination), file->destination, (long)getpid(),
                     attempt) >= PATH_MAX) {
            cause = ENAMETOOLONG;
            break;
        }
        int descriptor = open(file->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        cause = adopt(file, descriptor, "w+b");
        if (descriptor >= 0) {
            return cause;
        }
    }
    file->temporary[0] = '\0';
    return cause;
}

static bool take_on_owner_and_rights(const bf_atomic_file *file, const struct stat *old) {
    int descriptor = fileno(file->stream);
    struct stat fresh;
    bool has_owner = fstat(descriptor, &fresh) == 0 && fresh.st_uid == old->st_uid &&
                     fresh.st_gid == old->st_gid;
    return (has_owner || fchown(descriptor, old->st_uid, old->st_gid) == 0) &&
           bf_copy_access_list(file->destination, descriptor) &&
           fchmod(descriptor, old->st_mode & 0777) == 0;
}

static int open_replacement(bf_atomic_file *file, const struct stat *old) {
    if (access(file->destination, W_OK) != 0) {
        return errno;
    }
    int cause = open_temporary(file, 0600);
    bool is_forbidden =
        cause == 0 ? !take_on_owner_and_rights(file, old) : cause == EACCES || cause == EROFS;
    if (!is_forbidden) {
        return cause;
    }
    bf_atomic_discard(file);
    file->stream = tmpfile();
    return file->stream == NULL ? errno : 0;
}

static int open_any(bf_atomic_file *file, const char *path) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && (errno != ENOENT || *path == '\0')) {
        return errno; /* also for a link that the system forbids to follow */
    }
    int cause = resolve(path, file->destination);
    if (cause != 0) {
        return cause;
    }
    int own_descriptor = -1;
    if (bf_names_descriptor(file->destination, &own_descriptor) ||
        (exists && !S_ISREG(old.st_mode))) {
        return open_directly(file, path, own_descriptor);
    }
    return exists ? open_replacement(file, &old) : open_temporary(file, 0666);
}

int bf_atomic_open(bf_atomic_file *file, const char *path) {
    file->stream = NULL;
    file->temporary[0] = '\0';
    int cause = open_any(file, path);
    if (cause != 0) {
        bf_atomic_discard(file);
    }
    return cause;
}

/* Flushes a stream, and if asked waits for the disk. Returns 0 or an errno. */
static int finish_writing(FILE *stream, bool syncs) {
    if (fflush(stream) != 0 || ferror(stream) || (syncs && fsync(fileno(stream)) != 0)) {
        return errno != 0 ? errno : EIO;
    }
    return 0;
}

/* Reserves the room first, so that a full disk leaves the old content as it was. */
static int overwrite(FILE *source, FILE *target) {
    struct stat old;
    off_t size = ftello(source);
    if (size < 0 || fstat(fileno(target), &old) != 0 || fseeko(source, 0, SEEK_SET) != 0) {
        return errno;
    }
    int cause =
        size > old.st_size ? posix_fallocate(fileno(target), old.st_size, size - old.st_size) : 0;
    if (ftruncate(fileno(target), cause == 0 ? size : old.st_size) != 0 || cause != 0) {
        return cause != 0 ? cause : errno;
    }
    char block[BUFSIZ];
    for (size_t count = 0; (count = fread(block, 1, sizeof block, source)) > 0;) {
        fwrite(block, 1, count, target);
    }
    return ferror(source) ? EIO : finish_writing(target, true);
}

static int put_in_place(bf_atomic_file *file) {
    if (file->temporary[0] != '\0') {
        if (rename(file->temporary, file->destination) == 0) {
            file->temporary[0] = '\0';
            return 0;
        }
        if (errno != EBUSY) { /* as for a single file that is mounted into a container */
            return errno;
        }
    }
    bf_atomic_file target = {0};
    int cause = adopt(&target, open(file->destination, O_WRONLY | O_CLOEXEC), "wb");
    cause = cause == 0 ? overwrite(file->stream, target.stream) : cause;
    bf_atomic_discard(&target);
    return cause;
}

int bf_atomic_commit(bf_atomic_file *file) {
    int cause = finish_writing(file->stream, file->temporary[0] != '\0');
    if (cause == 0 && file->destination[0] != '\0') {
        cause = put_in_place(file);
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
