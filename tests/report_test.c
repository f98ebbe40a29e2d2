#include "handmade_trace.h"
#include "report/render.h"
#include "report/unicode.h"

#include <math.h>
#include <stdlib.h>

static const report_text_style plain = {.rows = REPORT_DEFAULT_ROWS};

/* As text in this style, or as JSON if there is none. */
static const char *render(const report *shown, const report_text_style *style) {
    g_autofree char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (style)
        report_render_text(shown, *style, out);
    else
        report_render_json(shown, out);
    fclose(out);
    return text_of("%s", text);
}

static json_t *json_of(const report *shown) {
    return outcome_json((outcome){.out = render(shown, NULL), .err = ""});
}

static report *example(void) {
    static const report_column columns[] = {{"bytes", "Bytes", REPORT_BYTES},
                                            {"id", NULL, REPORT_ID},
                                            {"stored_by", "Stored by", REPORT_PLACE},
                                            {0}};
    static const report_column lines[] = {
        {"nanos", "Time", REPORT_NANOS}, {"live", "Live", REPORT_COUNT}, {0}};
    report *made = report_new("Leaks in %s", "app.inq");
    report_add_note(made, "Mind the gap.");
    report_add_fact(made, "heap.objects", "Objects", report_count(1234567));
    report_add_fact(made, "heap.limit", "Limit", report_none());
    report_add_fact(made, NULL, "Fine", report_flag(false));
    report_add_finding(made, REPORT_INFO, "aside", "By the way");
    report_finding *leak = report_add_finding(made, REPORT_ERROR, "leak", "%d leaks", 2);
    report_add_evidence(leak, "It grows.");
    report_add_advice(leak, "Stop it.");
    report_add_detail(leak, "", report_place("a.B.m", 0));
    report_table *table = report_add_table(made, "suspects", "Suspects", columns);
    REPORT_ROW(table, report_bytes(1536), report_id(7), report_place("a.B.m", 12));
    REPORT_ROW(table, report_bytes(8), report_id(8), report_none());
    report_add_table(made, "empty", "Empty", columns);
    report_table *series = report_add_series(made, "growth", "Growth", lines);
    REPORT_ROW(series, report_nanos(1), report_count(70));
    REPORT_ROW(series, report_nanos(2), report_count(10));
    return made;
}

static void test_text(void) {
    g_autoptr(report) made = example();
    g_assert_cmpstr(render(made, &plain), ==,
                    "Leaks in app.inq\n"
                    "  Objects  1,234,567\n"
                    "  Fine     no\n"
                    "\n"
                    "error: 2 leaks\n"
                    "  - It grows.\n"
                    "  Try: Stop it.\n"
                    "\n"
                    "info: By the way\n"
                    "\n"
                    "Suspects\n"
                    "    Bytes  Stored by\n"
                    "  1.5 KiB  a.B.m:12\n"
                    "      8 B  -\n"
                    "\n"
                    "Growth\n"
                    "  Live  peak 70  last 10  █▂\n"
                    "\n"
                    "Notes\n"
                    "  - Mind the gap.\n");
    assert_contains(render(made, &(report_text_style){.colour = true}), "\033[1;31merror:\033[0m");
}

static void test_json(void) {
    g_autoptr(report) made = example();
    assert_json(json_of(made),
                "{'title': 'Leaks in app.inq', 'heap': {'objects': 1234567, 'limit': null},"
                " 'findings': ["
                "  {'kind': 'leak', 'severity': 'error', 'title': '2 leaks', 'method': 'a.B.m',"
                "   'line': null, 'evidence': ['It grows.'], 'advice': ['Stop it.']},"
                "  {'kind': 'aside', 'severity': 'info', 'title': 'By the way',"
                "   'evidence': [], 'advice': []}],"
                " 'suspects': ["
                "  {'bytes': 1536, 'id': 7, 'stored_by': {'method': 'a.B.m', 'line': 12}},"
                "  {'bytes': 8, 'id': 8, 'stored_by': null}],"
                " 'empty': [], 'growth': [{'nanos': 1, 'live': 70}, {'nanos': 2, 'live': 10}],"
                " 'notes': ['Mind the gap.']}");
}

static void test_values(void) {
    const struct {
        report_value value;
        const char *text;
    } cases[] = {
        {report_count(999), "999"},
        {report_count(UINT64_MAX), "18,446,744,073,709,551,615"},
        {report_id(1234567), "1234567"},
        {report_bytes(1023), "1023 B"},
        {report_bytes(1024), "1.0 KiB"},
        {report_bytes((1 << 20) - 1), "1.0 MiB"},
        {report_nanos(999), "999 ns"},
        {report_nanos(1500000), "1.5 ms"},
        {report_nanos(999999999), "1.0 s"},
        {report_nanos(125000000000), "2 min 5 s"},
        {report_nanos(7260000000000), "2 h 1 min"},
        {report_share(1, 8), "12.5%"},
        {report_share(0, 0), "-"},
        {report_real(3.14159), "3.14"},
        {report_real(-1234.6), "-1,235"},
        {report_real(INFINITY), "-"},
        {report_count_change(1234), "+1,234"},
        {report_count_change(INT64_MIN), "-9,223,372,036,854,775,808"},
        {report_bytes_change(-1536), "-1.5 KiB"},
        {report_bytes_change(0), "0 B"},
        {report_list(WORDS("a", "b")), "a, b"},
        {report_list(NULL), "-"},
        {report_place("a.B.m", 0), "a.B.m"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = report_format(cases[i].value);
        g_assert_cmpstr(text, ==, cases[i].text);
    }
}

static void test_long_table(void) {
    static const report_column columns[] = {{"n", "N", REPORT_COUNT}, {0}};
    g_autoptr(report) made = report_new("Long");
    report_table *table = report_add_table(made, "rows", "Rows", columns);
    for (uint64_t i = 1; i <= 25; i++)
        REPORT_ROW(table, report_count(i));
    g_assert_true(g_str_has_suffix(render(made, &plain),
                                   "  10\n  and 15 more\n\n--top 0 shows every row.\n"));
    g_assert_true(g_str_has_suffix(render(made, &(report_text_style){0}), "  25\n"));
    g_assert_cmpuint(json_array_size(json_object_get(json_of(made), "rows")), ==, 25);
}

static void test_odd_names(void) {
    g_autoptr(report) made = report_new("Names");
    report_add_fact(made, "name", "Name", report_name("a\033[2J\n\xff\xed\xa0\xbd\xed\xb8\x80\"z"));
    g_assert_cmpstr(json_string_value(json_object_get(json_of(made), "name")), ==,
                    "a\033[2J\n\uFFFD\U0001F600\"z");
    g_assert_cmpstr(render(made, &plain), ==, "Names\n  Name  a[2J \uFFFD\U0001F600\"z\n");
}

static const char *random_text(void) {
    static const char *const pieces[] = {"a", "java.util.", " ", "漢", "e\u0301", "\033", "\xc3"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (int left = g_test_rand_int_range(0, 120); left > 0; left--)
        g_string_append(text, pieces[g_test_rand_int_range(0, G_N_ELEMENTS(pieces))]);
    return text_of("%s", text->str);
}

static void test_any_text_fits(void) {
    static const report_column columns[] = {
        {"n", "N", REPORT_COUNT}, {"text", "Text", REPORT_TEXT}, {"at", "At", REPORT_PLACE}, {0}};
    for (int round = 0; round < 200; round++) {
        g_autoptr(report) made = report_new("%s", random_text());
        report_add_fact(made, "fact", "Fact", report_text(random_text()));
        report_add_advice(report_add_finding(made, REPORT_WARNING, "kind", "%s", random_text()),
                          "%s", random_text());
        REPORT_ROW(report_add_table(made, "rows", "Rows", columns), report_count(123456789),
                   report_text(random_text()), report_place(random_text(), 4321));
        const char *text = render(made, &plain);
        g_assert_true(g_utf8_validate(text, -1, NULL));
        g_assert_null(strchr(text, '\033'));
        assert_contains(text, "123,456,789");
        assert_contains(text, ":4321\n");
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (char **line = lines; *line; line++)
            g_assert_cmpuint(unicode_width(*line), <=, REPORT_WIDTH);
        g_assert_true(json_is_string(json_object_get(json_of(made), "fact")));
    }
}

static const report_column sized[] = {
    {"bytes", "Bytes", REPORT_BYTES}, {"name", "Name", REPORT_NAME}, {0}};

static void test_tree(void) {
    g_autoptr(report) made = report_new("Tree");
    report_table *tree = report_add_tree(made, "tree", "Holders", sized);
    const size_t depths[] = {0, 1, 2, 1, 1, 1, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(depths); i++)
        REPORT_BRANCH(tree, depths[i], report_bytes(i), report_name(text_of("%c", (int)('a' + i))));
    assert_contains(render(made, &(report_text_style){.rows = 2}), "  Bytes  Name\n"
                                                                   "    0 B  a\n"
                                                                   "    1 B    b\n"
                                                                   "    2 B      c\n"
                                                                   "    6 B  g\n"
                                                                   "  and 3 more\n");
    json_t *roots = json_object_get(json_of(made), "tree");
    json_t *children = json_object_get(json_array_get(roots, 0), "children");
    g_assert_cmpuint(json_array_size(children), ==, 4);
    assert_json(
        json_array_get(children, 0),
        "{'bytes': 1, 'name': 'b', 'children': [{'bytes': 2, 'name': 'c', 'children': []}]}");
    assert_json(json_array_get(roots, 1), "{'bytes': 6, 'name': 'g', 'children': []}");
}

static void test_deep_tree(void) {
    g_autoptr(report) made = report_new("Deep");
    report_table *tree = report_add_tree(made, "tree", "Chain", sized);
    for (size_t depth = 0; depth < 1000; depth++)
        REPORT_BRANCH(tree, depth, report_bytes(depth), report_name("java.util.LinkedList$Node"));
    assert_contains(render(made, &(report_text_style){0}), "  java.util.LinkedList$Node\n");
    json_t *rows = json_object_get(json_of(made), "tree");
    for (size_t depth = 0; depth < 80; depth++)
        rows = json_object_get(json_array_get(rows, 0), "children");
    g_assert_cmpuint(json_array_size(rows), ==, 920);
    g_assert_cmpint(json_count(json_array_get(rows, 919), "depth"), ==, 999);
}

static void test_nesting(void) {
    g_autoptr(report) made = report_new("Nesting");
    report_finding *leak = report_add_finding(made, REPORT_WARNING, "leak", "It leaks");
    report_add_command(leak, "inquest why X");
    report_table *chain = report_add_table(report_under_finding(leak), "chain", "Chain", sized);
    REPORT_ROW(chain, report_bytes(1), report_name("a"));
    report_add_listing(report_under_row(chain), "stack", "", "at\tm\r\n  at n\n");
    report_add_fact(report_under_row(chain), "tags", NULL, report_list(WORDS("x", "y")));
    REPORT_ROW(chain, report_bytes(2), report_name("b"));
    g_assert_cmpstr(render(made, &(report_text_style){.rows = 1}), ==,
                    "Nesting\n"
                    "\n"
                    "warning: It leaks\n"
                    "  Chain\n"
                    "    Bytes  Name\n"
                    "      1 B  a\n"
                    "        at  m\n"
                    "          at n\n"
                    "      2 B  b\n"
                    "  Try: inquest why X\n");
    assert_json(
        json_object_get(json_array_get(json_object_get(json_of(made), "findings"), 0), "chain"),
        "[{'bytes': 1, 'name': 'a', 'tags': ['x', 'y'], 'stack': ['at\\tm', '  at n']},"
        " {'bytes': 2, 'name': 'b'}]");

    g_assert_true(report_has_finding(made, "leak") && report_has_finding(made, "warning"));
    g_assert_false(report_has_finding(made, "error") || report_has_finding(made, "deep"));
    report_add_finding(report_under_row(chain), REPORT_ERROR, "deep", "Under a row");
    g_assert_true(report_has_finding(made, "error") && report_has_finding(made, "deep"));
}

static void test_graph(void) {
    g_autoptr(report) made = report_new("Graph");
    report_graph *graph = report_add_graph(made, "witness", "Witness");
    size_t node = report_add_node(graph, "a", REPORT_WHITE);
    size_t edge = report_add_edge(graph, node, node, NULL, REPORT_ABSENT);
    g_assert_cmpstr(render(made, &plain), ==, "Graph\n");
    report_add_step(graph, "It is scanned");
    report_paint_node(graph, node, REPORT_BLACK);
    report_paint_edge(graph, edge, REPORT_ALARM);
    g_assert_cmpstr(render(made, &plain), ==, "Graph\n\nWitness\n  1. It is scanned\n");
    assert_json(json_object_get(json_of(made), "witness"),
                "{'nodes': [{'label': 'a', 'colour': 'white'}],"
                " 'edges': [{'from': 0, 'to': 0, 'label': null, 'colour': 'absent'}],"
                " 'steps': [{'caption': 'It is scanned', 'changes':"
                "  [{'node': 0, 'colour': 'black'}, {'edge': 0, 'colour': 'alarm'}]}]}");
}

static void test_commands_stay_whole(void) {
    g_autoptr(GString) command = g_string_new("inquest");
    for (int words_left = 30; words_left > 0; words_left--) {
        g_string_append(command, " --flag");
        g_autoptr(report) made = report_new("Advice");
        report_finding *finding = report_add_finding(made, REPORT_INFO, "kind", "Title");
        report_add_advice(finding, "With `one` or another, run `%s`, and wait.", command->str);
        report_add_command(finding, "%s", command->str);
        assert_contains(render(made, &plain), text_of("`%s`,", command->str));
        assert_contains(render(made, &plain), text_of("\n       %s\n", command->str));
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/report/text", test_text);
    g_test_add_func("/report/json", test_json);
    g_test_add_func("/report/values", test_values);
    g_test_add_func("/report/long-table", test_long_table);
    g_test_add_func("/report/odd-names", test_odd_names);
    g_test_add_func("/report/any-text-fits", test_any_text_fits);
    g_test_add_func("/report/tree", test_tree);
    g_test_add_func("/report/deep-tree", test_deep_tree);
    g_test_add_func("/report/nesting", test_nesting);
    g_test_add_func("/report/graph", test_graph);
    g_test_add_func("/report/commands-stay-whole", test_commands_stay_whole);
    return g_test_run();
}
