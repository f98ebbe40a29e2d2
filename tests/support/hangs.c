#include "support/hangs.h"

#include "support/jdks.h"

child hang(words java, words ways) {
    child jvm =
        child_start(concat_words(java, concat_words(WORDS("-cp", JAVA8_CLASSES, "Hangs"), ways)));
    child_await(&jvm, "ready");
    return jvm;
}

json_t *threads_report(words arguments) {
    outcome result = run_words(concat_words(WORDS(INQUEST, "threads", "--json"), arguments));
    assert_status(result, 0);
    return outcome_json(result);
}

json_t *report_dump(const json_t *report, size_t index) {
    json_t *dump = json_array_get(json_object_get(report, "dumps"), index);
    g_assert_nonnull(dump);
    return dump;
}

json_t *finding_about(const json_t *report, const char *kind, const char *thread) {
    size_t i, j;
    json_t *finding, *name;
    json_array_foreach(json_object_get(report, "findings"), i, finding) {
        if (!g_str_equal(json_string_value(json_object_get(finding, "kind")), kind))
            continue;
        if (!thread)
            return finding;
        json_array_foreach(json_object_get(finding, "threads"), j, name) {
            if (g_str_equal(json_string_value(name), thread))
                return finding;
        }
    }
    return NULL;
}

const char *expect_finding(const json_t *report, const char *kind, const char *thread) {
    const json_t *finding = finding_about(report, kind, thread);
    if (!finding)
        g_error("no %s about %s in %s", kind, thread ? thread : "anything",
                json_dumps(json_object_get(report, "findings"), JSON_INDENT(1)));
    return keep(json_dumps(finding, 0));
}

static const char *members_of(const json_t *rows, words keys) {
    GString *text = g_string_new(NULL);
    size_t i;
    json_t *row;
    json_array_foreach(rows, i, row) {
        for (words key = keys; *key; key++) {
            const char *value = keep(json_dumps(json_object_get(row, *key), JSON_ENCODE_ANY));
            g_string_append_printf(text, "%s%c", value ? value : "-", key[1] ? ' ' : '\n');
        }
    }
    return keep(g_string_free(text, FALSE));
}

const char *expect_same_when_redacted(const char *path) {
    const char *copy = scratch_path("redacted");
    assert_status(run_inquest("threads", path, "--redact", copy), 0);
    const json_t *before = threads_report(WORDS(path));
    const json_t *after = threads_report(WORDS(copy));
    words keys = WORDS("kind", "severity", "blocked", "site", "thread_count", "lock_cycles",
                       "deadlock_count", "virtual_thread_count", "complete");
    for (words table = WORDS("dumps", "findings"); *table; table++)
        g_assert_cmpstr(members_of(json_object_get(after, *table), keys), ==,
                        members_of(json_object_get(before, *table), keys));
    return file_text(copy);
}
