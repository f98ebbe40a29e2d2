#include "agent/output.h"

#include "agent/application.h"
#include "agent/failure.h"
#include "agent/hotspot.h"
#include "agent/java.h"
#include "agent/options.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const uint64_t largest_reserve = 256 << 20;

static char absolute[PATH_MAX];
static char *java_version, *vm_name;
static uint32_t last_number;
static list paths; /* of char *: the traces that we made, of which the first `deleted` are gone */
static size_t deleted;

bool output_start(void) {
    (*jvmti)->GetSystemProperty(jvmti, "java.vm.version", &java_version);
    (*jvmti)->GetSystemProperty(jvmti, "java.vm.name", &vm_name);
    char directory[PATH_MAX] = "";
    bool is_relative = *options.output != '/';
    errno = ENAMETOOLONG;
    if ((!is_relative || getcwd(directory, sizeof directory)) &&
        (size_t)snprintf(absolute, sizeof absolute, "%s%s%s", directory, is_relative ? "/" : "",
                         options.output) < sizeof absolute &&
        access(dirname(memcpy(directory, absolute, sizeof directory)), W_OK | X_OK) == 0)
        return true;
    fail("cannot write %s: %s", options.output, strerror(errno));
    return false;
}

/* app.inq, app.2.inq, app.3.inq and so on. */
static char *numbered_path(uint32_t number) {
    size_t stem = strlen(absolute);
    if (stem > 4 && strcmp(absolute + stem - 4, ".inq") == 0)
        stem -= 4;
    char *path;
    if (number == 1)
        return strdup(absolute);
    return asprintf(&path, "%.*s.%u%s", (int)stem, absolute, number, absolute + stem) < 0 ? NULL
                                                                                          : path;
}

static void notify(const char *path) {
    int fd =
        options.notify ? open(options.notify, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW) : -1;
    if (fd >= 0) {
        dprintf(fd, "%s\n", path);
        close(fd);
    }
}

int output_create(const char **path) {
    for (char *name; (name = numbered_path(++last_number)); free(name)) {
        int fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd < 0 && errno == EEXIST)
            continue;
        char **kept = fd >= 0 ? LIST_ADD(&paths, char *) : NULL;
        if (kept) {
            notify(name);
            *path = *kept = name;
            return fd;
        }
        fail("cannot write %s: %s", name, strerror(errno));
        free(name);
        break;
    }
    return -1;
}

void output_write_properties(trace_writer *writer, uint32_t window) {
    char numbers[4][16];
    const uint32_t values[] = {(uint32_t)getpid(), window, last_number,
                               (uint32_t)hotspot.alignment};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        (void)snprintf(numbers[i], sizeof numbers[i], "%u", values[i]);
    char started[32];
    struct tm parts;
    (void)strftime(started, sizeof started, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    const char *const properties[][2] = {
        {"level", options.has_frames ? "frames" : "heap"},
        {"frames", options.frame_packages.count ? "some"
                   : options.has_frames         ? "all"
                                                : "none"},
        {"recorder", "Inquest " INQUEST_VERSION},
        {"java.version", java_version},
        {"vm.name", vm_name},
        {"collector", hotspot.collector},
        {"main", application_main()},
        {"app", application_packages()},
        {"pid", numbers[0]},
        {"window", numbers[1]},
        {"number", numbers[2]},
        {"alignment", numbers[3]},
        {"started", started},
    };
    for (size_t i = 0; i < COUNT_OF(properties); i++)
        trace_write_property(writer,
                             &(inq_event){.name = properties[i][0], .text = properties[i][1]});
}

/* stat() would need glibc 2.33. */
static uint64_t size_of(const char *path) {
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return 0;
    off_t size = lseek(fd, 0, SEEK_END);
    close(fd);
    return size > 0 ? (uint64_t)size : 0;
}

static uint64_t closed_size(void) {
    uint64_t total = 0;
    for (size_t i = deleted; i + 1 < paths.count; i++)
        total += size_of(LIST_AT(&paths, char *, i));
    return total;
}

/* A twentieth of a small disk. */
static bool is_into_reserve(const char *path) {
    struct statvfs disk;
    if (statvfs(path, &disk) != 0)
        return false;
    uint64_t available = (uint64_t)disk.f_bavail * disk.f_frsize;
    return available < largest_reserve && disk.f_bavail < disk.f_blocks / 20;
}

void output_make_room(uint64_t open_size) {
    const char *current = LIST_AT(&paths, char *, paths.count - 1);
    for (;; deleted++) {
        bool is_too_large = closed_size() + open_size > options.max_size;
        if (!is_too_large && !is_into_reserve(current))
            return;
        if (deleted + 1 == paths.count) {
            fail(is_too_large ? "%s alone has outgrown max-size: allow more for a heap of this size"
                              : "the disk under %s is down to its reserve",
                 current);
            return;
        }
        unlink(LIST_AT(&paths, char *, deleted));
    }
}
