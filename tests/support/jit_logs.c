#include "support/jit_logs.h"

const char *jit_log_text(const char *arguments, const char *tty, const char *tasks) {
    return text_of("<?xml version='1.0' encoding='UTF-8'?>\n"
                   "<hotspot_log version='160 1' process='7' time_ms='1700000000000'>\n"
                   "<vm_version>\n<release>\n17.0.1+12\n</release>\n</vm_version>\n"
                   "<vm_arguments>\n<args>\n-XX:+LogCompilation %s </args>\n</vm_arguments>\n"
                   "<tty>\n%s</tty>\n"
                   "<compilation_log thread='9'>\n"
                   "<start_compile_thread name='C2 CompilerThread0' thread='9' stamp='0.010'/>\n"
                   "%s</compilation_log>\n"
                   "<hotspot_log_done stamp='60.000'/>\n</hotspot_log>\n",
                   arguments, tty, tasks);
}

const char *jit_log_file(const char *arguments, const char *tty, const char *tasks) {
    return scratch_file("jit.log", jit_log_text(arguments, tty, tasks));
}

const char *jit_repeated(int times, const char *text) {
    GString *all = g_string_new(NULL);
    for (int i = 1; i <= times; i++) {
        g_autoptr(GString) one = g_string_new(text);
        g_autofree char *number = g_strdup_printf("%d", i);
        g_string_replace(one, "#", number, 0);
        g_string_append(all, one->str);
    }
    return keep(g_string_free(all, FALSE));
}

json_t *jit_json_of(words arguments) {
    outcome result = run_words(concat_words(WORDS(INQUEST, "jit", "--json"), arguments));
    assert_status(result, 0);
    return outcome_json(result);
}

void assert_jit_value(const json_t *root, const char *path, const char *expected) {
    const json_t *value = json_at(root, path);
    const char *actual =
        json_is_string(value) ? json_string_value(value) : keep(json_dumps(value, JSON_ENCODE_ANY));
    if (g_strcmp0(actual, expected) != 0)
        g_error("%s is %s, not %s, in %.3000s", path, actual ? actual : "absent", expected,
                root ? (char *)keep(json_dumps(root, 0)) : "nothing");
}

json_t *jit_row(const json_t *root, const char *path, const char *key, const char *value) {
    const json_t *rows = json_at(root, path);
    g_assert_true(json_is_array(rows));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        if (g_strcmp0(json_string_value(json_object_get(row, key)), value) == 0)
            return row;
    }
    return NULL;
}
