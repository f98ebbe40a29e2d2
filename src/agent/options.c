#include "agent/options.h"

#include "agent/failure.h"
#include "classfile/rewrite.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEWEST_ID_BITS = 18,
    MOST_ID_BITS = 30
};

agent_options options = {
    .output = "inquest.inq",
    .verify_every = NEVER,
    .duration = NEVER,
    .every = NEVER,
    .max_pause = NEVER,
    .max_size = NEVER,
    .id_bits = MOST_ID_BITS,
};

/* Ends the option that starts at `*rest`, removes its backslashes, and moves to the next. */
static char *take_option(char **rest) {
    char *start = *rest;
    char *in = start;
    char *out = start;
    for (; *in && *in != ','; in++) {
        in += *in == '\\' && in[1];
        *out++ = *in;
    }
    *rest = *in ? in + 1 : in;
    *out = 0;
    return start;
}

static bool read_number(const char *text, uint64_t unit, uint64_t *number) {
    char *end;
    errno = 0;
    uint64_t count = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && !errno &&
           !__builtin_mul_overflow(count, unit, number) && *number <= INT64_MAX;
}

static bool leave_out(const char *name) {
#define ROUTE_NAME(NAME, name) [ROUTE_##NAME] = (name),
    static const char *const names[] = {ROUTES(ROUTE_NAME)};
    for (size_t way = 1; way < COUNT_OF(names); way++) {
        if (strcmp(name, names[way]) == 0) {
            options.routes_left_out |= 1U << way;
            return true;
        }
    }
    return false;
}

static bool read_valued(const char *name, const char *value) {
    static const struct {
        const char *name;
        uint64_t unit, *number;
    } numbers[] = {
        {"verify", MILLISECOND, &options.verify_every},
        {"delay", MILLISECOND, &options.delay},
        {"duration", MILLISECOND, &options.duration},
        {"every", MILLISECOND, &options.every},
        {"max-pause", MILLISECOND, &options.max_pause},
        {"max-size", 1, &options.max_size},
        {"id-bits", 1, &options.id_bits},
    };
    options.verifies |= strcmp(name, "verify") == 0;
    if (strcmp(name, "delay") == 0 && strcmp(value, "never") == 0)
        return (options.delay = NEVER);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (strcmp(name, numbers[i].name) == 0)
            return read_number(value, numbers[i].unit, numbers[i].number) &&
                   options.id_bits >= FEWEST_ID_BITS && options.id_bits <= MOST_ID_BITS;
    }
    options.has_frames |= strcmp(name, "frames") == 0;
    if (strcmp(name, "level") == 0)
        return strcmp(value, "heap") == 0 ||
               (strcmp(value, "frames") == 0 && (options.has_frames = true));
    if (strcmp(name, "without") == 0)
        return leave_out(value);
    const char **text = strcmp(name, "output") == 0   ? &options.output
                        : strcmp(name, "notify") == 0 ? &options.notify
                        : strcmp(name, "frames") == 0
                            ? LIST_ADD(&options.frame_packages, const char *)
                        : strcmp(name, "app") == 0 ? LIST_ADD(&options.packages, const char *)
                                                   : NULL;
    return text && *(*text = value);
}

static bool read_flag(const char *name) {
    bool *flag = strcmp(name, "strict") == 0   ? &options.is_strict
                 : strcmp(name, "verify") == 0 ? &options.verifies
                                               : NULL;
    return flag && (*flag = true);
}

bool options_read(const char *text) {
    static char *kept; /* the options point into it */
    kept = strdup(text ? text : "");
    bool are_good = kept != NULL;
    for (char *rest = kept; rest && *rest;) {
        char *value = take_option(&rest);
        char *name = strsep(&value, "=");
        if (value ? read_valued(name, value) : !*name || read_flag(name))
            continue;
        say("bad agent option \"%s%s%s\": the options are output=FILE, app=PACKAGE, verify, "
            "level=frames, frames=PACKAGE, strict, "
            "max-size=BYTES, and delay=, duration=, every= and max-pause= in milliseconds",
            name, value ? "=" : "", value ? value : "");
        are_good = false;
    }
    return are_good;
}
