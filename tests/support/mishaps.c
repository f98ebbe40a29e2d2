#include "support/mishaps.h"

#include "input/slice.h"

#include <glib/gstdio.h>
#include <unistd.h>

unsigned line_with(const char *path, const char *text) {
    const char *source = file_text(path);
    assert_contains(source, text);
    return 1 + (unsigned)slice_count(slice_between(source, strstr(source, text)), '\n');
}

const char *mishap_place(const char *function, const char *comment) {
    return text_of("%s (mishaps.c:%u)", function,
                   line_with(SOURCE_DIR "/tests/mishaps/mishaps.c", text_of("/* %s */", comment)));
}

const char *unwrapped(const char *text) {
    g_autoptr(GRegex) spaces = g_regex_new("\\s+", 0, 0, NULL);
    return keep(g_regex_replace_literal(spaces, text, -1, 0, " ", 0, NULL));
}

json_t *stress_json(words prefix, words arguments, int status) {
    const char *temporary = scratch_path("");
    g_assert_cmpint(g_chmod(temporary, 0777), ==, 0);
    words start = WORDS("env", "-C", temporary, text_of("TMPDIR=%s", temporary));
    words command = concat_words(WORDS(INQUEST, "stress", "--json"), arguments);
    outcome result = run_words(concat_words(start, concat_words(prefix, command)));
    assert_status(result, status);
    return outcome_json(result);
}

json_t *only_failure(const json_t *report) {
    json_t *found = NULL, *each;
    size_t i;
    json_array_foreach(json_object_get(report, "findings"), i, each) {
        if (!json_object_get(each, "signature"))
            continue;
        if (found)
            g_error("both %s and %s", json_text(found, "title"), json_text(each, "title"));
        found = each;
    }
    g_assert_nonnull(found);
    return found;
}

/* The build may be in root's own directories. */
words as_ordinary_user(void) {
    static const char *const prefix[] = {"setpriv",
                                         "--reuid=54321",
                                         "--regid=54321",
                                         "--clear-groups",
                                         "--securebits=+no_setuid_fixup",
                                         "--inh-caps=+dac_read_search",
                                         "--ambient-caps=+dac_read_search",
                                         NULL};
    return geteuid() == 0 ? prefix : NULL;
}
