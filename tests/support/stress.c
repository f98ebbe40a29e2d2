#include "support/stress.h"

#include "stress/sites/modules.h"
#include "support/mishaps.h"

#include <string.h>

json_t *stress_through(words launcher, words arguments) {
    words start = concat_words(launcher, WORDS("stress", "--json", "--logs", scratch_path("logs")));
    child inquest = child_start(concat_words(start, arguments));
    if (g_test_slow()) /* hundreds of runs of a JVM, on a busy machine */
        inquest.deadline += 30 * G_TIME_SPAN_MINUTE;
    outcome result = child_finish(&inquest);
    g_assert_cmpstr(result.err, ==, "");
    json_t *report = outcome_json(result);
    assert_status(result, json_count(report, "failures") > 0);
    return report;
}

void assert_says(json_t *report, const char *part) {
    if (!strstr(keep(json_dumps(report, 0)), part))
        g_error("no `%s` in %s", part, json_dumps(report, JSON_INDENT(1)));
}

const char *build_program(const char *source, words flags) {
    const char *program = scratch_path("program");
    words command = WORDS("cc", "-O2", "-g", "-pthread", "-D_GNU_SOURCE", "-o", program, source);
    assert_status(run_words(concat_words(command, flags)), 0);
    return program;
}

const char *place_with(const char *source, const char *part) {
    return text_of("%s:%u", strrchr(source, '/') + 1, line_with(source, part));
}

bool require_breakpoints(void) {
    if (modules_problem())
        g_test_skip(modules_problem());
    return !modules_problem();
}
