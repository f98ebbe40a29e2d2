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

static bool is(const char *text, const char *word) {
    return strcmp(text, word) == 0;
}

/* False if the value is wrong, or no option of this name takes a number. */
static bool read_numbered(const char *name, const char *value) {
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
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (is(name, numbers[i].name))
            return read_number(value, numbers[i].unit, numbers[i].number) &&
                   options.id_bits >= FEWEST_ID_BITS && options.id_bits <= MOST_ID_BITS;
    }
    return false;
}

static bool read_valued(const char *name, const char *value) {
    options.verifies |= is(name, "verify");
    options.has_frames |= is(name, "frames") || (is(name, "level") && is(value, "frames"));
    if (is(name, "output"))
        options.output = value;
    else if (is(name, "notify"))
        options.notify = value;
    else if (is(name, "app"))
        LIST_APPEND(&options.packages, const char *, value);
    else if (is(name, "frames"))
        LIST_APPEND(&options.frame_packages, const char *, value);
    else if (is(name, "delay") && is(value, "never"))
        options.delay = NEVER;
    else if (is(name, "level"))
        return is(value, "heap") || is(value, "frames");
    else
        return is(name, "without") ? leave_out(value) : read_numbered(name, value);
    return *value != 0;
}

static bool read_flag(const char *name) {
    options.is_strict |= is(name, "strict");
    options.verifies |= is(name, "verify");
    return is(name, "strict") || is(name, "verify");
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
