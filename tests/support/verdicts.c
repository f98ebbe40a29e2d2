#include "support/verdicts.h"

#include <stdbool.h>

json_t *triage_files(words paths) {
    outcome result = run_words(concat_words(WORDS(INQUEST, "crash", "--json"), paths));
    assert_status(result, 0);
    return outcome_json(result);
}

json_t *triage_file(const char *path) {
    json_t *logs = json_object_get(triage_files(WORDS(path)), "logs");
    g_assert_cmpuint(json_array_size(logs), ==, 1);
    return json_array_get(logs, 0);
}

static const char *text_of_value(const json_t *value) {
    switch (json_typeof(value)) {
    case JSON_STRING:
        return json_string_value(value);
    case JSON_INTEGER:
        return text_of("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    case JSON_ARRAY: {
        const char *items = "";
        for (size_t i = 0; i < json_array_size(value); i++)
            items =
                text_of("%s%s%s", items, i ? "\n" : "", text_of_value(json_array_get(value, i)));
        return items;
    }
    case JSON_OBJECT:
        return keep(json_dumps(value, JSON_COMPACT));
    default:
        return json_is_null(value) ? "-" : json_is_true(value) ? "yes" : "no";
    }
}

const char *member_text(const json_t *object, const char *path) {
    const json_t *member = json_at(object, path);
    return member ? text_of_value(member) : "(missing)";
}

void expect_members(const json_t *object, words claims) {
    for (; claims && *claims; claims++) {
        size_t length = strcspn(*claims, "=~!");
        const char *actual = member_text(object, text_of("%.*s", (int)length, *claims));
        const char *expected = *claims + length + 1;
        char test = (*claims)[length];
        bool holds = test == '=' ? g_str_equal(actual, expected)
                                 : !g_str_equal(actual, "(missing)") &&
                                       (strstr(actual, expected) != NULL) == (test == '~');
        if (!holds) {
            g_test_message("%s (%s): wanted %s, got: %s", member_text(object, "file"),
                           member_text(object, "verdict.title"), *claims, actual);
            g_test_fail();
        }
    }
}
