#include "agent/failure.h"

#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static char cause[PATH_MAX + 256];
static atomic_flag is_claimed = ATOMIC_FLAG_INIT;
static _Atomic(const char *) published;
static atomic_bool is_expected;

void say(const char *format, ...) {
    char text[sizeof cause + 64];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "inquest: %s\n", text);
}

void fail(const char *format, ...) {
    if (atomic_flag_test_and_set(&is_claimed))
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    published = cause;
    if (!is_expected)
        say("recording stopped: %s", cause);
}

void fail_for_memory(void) {
    fail("memory ran out");
}

const char *failure(void) {
    return published;
}

void expect_failures(void) {
    is_expected = true;
}
