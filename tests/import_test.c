/* What the lines of a text trace mean. An import is read back by exporting it, which numbers the
 * objects in order. import_files_test.c has the ways in which the lines can arrive. */
#include "handmade_trace.h"
#include "support/digest.h"

#define BY "T:main, M:shop/Shop.run ()V\n"
#define FOUND "T:main, M:VM.<found> ()V\n"

typedef struct imported {
    const char *trace;
    json_t *report;
} imported;

/* In these tests, @ stands for the first 14 digits of an id. */
static const char *replaced(const char *text, const char *old, const char *new) {
    GString *result = g_string_new(text);
    g_string_replace(result, old, new, 0);
    return keep(g_string_free(result, FALSE));
}

static outcome import_to(const char *trace, const char *text, const char *classes) {
    const char *path = scratch_file("trace.txt", replaced(text, "@", "0x00000000000000"));
    return run_inquest("import", path, "--classes", scratch_file("class.txt", classes), "-o", trace,
                       "--json");
}

static imported import(const char *text, const char *classes) {
    const char *trace = scratch_path("app.inq");
    outcome result = import_to(trace, text, classes);
    assert_status(result, 0);
    return (imported){trace, outcome_json(result)};
}

static const char *exported(const char *trace, const char *format) {
    outcome result = run_inquest("export", trace, "--to", format);
    assert_status(result, 0);
    return replaced(result.out, "0x00000000000000", "@");
}

static json_t *summary_of(const char *trace) {
    outcome result = run_inquest("summary", trace, "--json");
    assert_status(result, 0);
    return outcome_json(result);
}

static void test_repeated_hashes(void) {
    imported it =
        import("New H:@77, S:2, C:A, " BY "New H:@77, S:2, C:B, " BY
               "Put H1:@77, C1:A, IS:false, H2:@77, C2:B, F:f, " BY "New H:@77, S:2, C:A, " BY
               "Put H1:@77, C1:A, IS:false, H2:NULL, C2:NULL, F:f, " BY,
               "");
    g_assert_cmpint(json_count(it.report, "repeated_hashes"), ==, 2);
    g_assert_cmpstr(exported(it.trace, "text"), ==,
                    "New H:@01, S:2, C:A, " BY "New H:@02, S:2, C:B, " BY
                    "Put H1:@01, C1:A, IS:false, H2:@02, C2:B, F:f, " BY "New H:@03, S:2, C:A, " BY
                    "Put H1:@03, C1:A, IS:false, H2:@00, C2:NULL, F:f, " BY);
}

/* Their lengths, sizes and even classes come to light later. */
static void test_never_allocated(void) {
    imported it = import("Rep Set root H:NULL A:@10to H:@55\n"
                         "PutA H1:@66, C1:[LA;, H2:@55, C2:A, O:1, " BY
                         "PutA H1:@66, C1:[LA;, H2:@55, C2:A, O:4, " BY "New H:@88, S:9, C:A, " BY
                         "New H:@99, S:5, C:[LA;, D:3, " BY,
                         "");
    g_assert_cmpint(json_count(it.report, "adopted"), ==, 2);
    g_assert_cmpint(json_count(summary_of(it.trace), "allocated"), ==, 2);
    const char *text = exported(it.trace, "text");
    assert_contains(text, "New H:@01, S:9, C:A, T:VM Thread, M:VM.<found> ()V\n");
    assert_contains(text, "New H:@02, S:7, C:[LA;, D:5, " FOUND);
}

static void test_spellings_of_ids(void) {
    imported it =
        import("New H:0x0000000a0bcdef19, S:2, C:A, " BY
               "Put H1:0xA0BCDEF19, C1:A, IS:false, H2:0x0000000A0bcdef19, C2:A, F:f, " BY
               "Put H1:0xa0bcdef19, C1:A, IS:false, H2:0x1000000a0bcdef19, C2:A, F:f, " BY,
               "");
    g_assert_cmpint(json_count(it.report, "adopted"), ==, 1);
}

static void test_cut_class_name(void) {
    imported it = import("New H:@05, S:4, C:[Lshop/Ord, D:3, " BY
                         "PutA H1:@05, C1:[Lshop/Order;, H2:NULL, C2:NULL, O:1, " BY,
                         "");
    g_assert_cmpint(json_count(it.report, "adopted"), ==, 0);
}

static void test_roots(void) {
    imported it = import("Add Class root H:@05, D:unknown, S:3, C:[LA;\n"
                         "Add Class root H:@05, D:'app', S:3, C:[LA;;\n"
                         "Add Class root H:@06, D:unknown, S:2, C:[I;\n"
                         "Del Class root H:@05, D:unknown;\n"
                         "Add Set root H:@06, Set:JNI Global, Size:2, C:[I, A:@10\n"
                         "Rep Set root H:@06 A:@10to H:@05\n"
                         "Del Set root H:@05 Set:JNI Global A:@10\n"
                         "Add Set root H:@06 Set:Old, StringTable Weak Size:2 C:[I, A:@18\n"
                         "Del Set root H:@06 Set:Old, StringTable Weak A:@18\n"
                         "Del Set root H:@06 Set:VM Global A:@20\n",
                         "");
    g_assert_cmpint(json_count(it.report, "weak_roots"), ==, 1);
    g_assert_cmpint(json_count(it.report, "unmatched_drops"), ==, 1);
    g_assert_cmpstr(exported(it.trace, "text"), ==,
                    "New H:@01, S:3, C:[LA;, D:0, T:VM Thread, M:VM.<found> ()V\n"
                    "Add Class root H:@01, D:@00, S:3, C:[LA;\n"
                    "Add Class root H:@01, D:@00, S:3, C:[LA;\n"
                    "New H:@02, S:2, C:[I, D:0, T:VM Thread, M:VM.<found> ()V\n"
                    "Add Class root H:@02, D:@00, S:2, C:[I\n"
                    "Del Class root H:@01, D:@00;\n"
                    "Add Set root H:@02 Set:JNI Global Size:2 C:[I, A:0x00007f0000000000\n"
                    "Del Set root H:@02 Set:JNI Global A:0x00007f0000000000\n"
                    "Add Set root H:@01 Set:JNI Global Size:3 C:[LA;, A:0x00007f0000000008\n"
                    "Del Set root H:@01 Set:JNI Global A:0x00007f0000000008\n");
}

static void test_frame_left_without_a_line(void) {
    const char *text =
        exported(import("Add PR H:@01, C:A, " BY "Add PR H:@02, C:A, T:main, M:B.fail (LA;)V\n"
                        "Del LR H:@01, C:A, " BY,
                        "")
                     .trace,
                 "text");
    g_assert_cmpstr(strstr(text, "Del"), ==,
                    "Del LR H:@02, C:A, T:main, M:B.fail (LA;)V\nDel LR H:@01, C:A, " BY);
}

static void test_application_frames(void) {
    const char *log = scratch_file(
        "trace.txt", "Add PR H:0x1, C:A, " BY "Add PR H:0x1, C:A, T:main, M:shopping/Bag.add ()V\n"
                     "New H:0x2, S:2, C:A, T:main, M:java/util/List.of ()V\n");
    const char *trace = scratch_path("app.inq");
    assert_status(run_inquest("import", log, "-o", trace), 0);
    expect_events(digest_trace(trace), 1, INQ_ALLOC, .context = "shopping.Bag.add*");
    assert_status(run_inquest("import", log, "-fo", trace, "--app", "shop"), 0);
    expect_events(digest_trace(trace), 1, INQ_ALLOC, .context = "shop.Shop.run*");
}

static void test_class_list(void) {
    imported it = import("Put H1:@01, C1:A, IS:false, H2:NULL, C2:NULL, F:unlisted, " BY,
                         "Class A{\r\n     J id;\r\n    static [LA; all;\r\n}\r\n\r\n"
                         "Class A{\n     J id;\n    static [LA; all;\n     LB; extra;\n}\n"
                         "Class B{\n     Ljava/la");
    const char *classes = exported(it.trace, "classes");
    assert_contains(classes, "Class A{\n     J id;\n    static [LA; all;\n     LB; extra;\n"
                             "     Ljava/lang/Object; unlisted;\n}\nClass B{\n}\n");
    assert_contains(exported(it.trace, "text"), "New H:@01, S:4, C:A, " FOUND);

    outcome result = import_to(scratch_path("app.inq"), "New H:@01, S:2, C:A, " BY,
                               "Class A{\n     J id;\n     what;\n}\n");
    assert_status(result, 2);
    assert_contains(result.err, "class.txt, line 3: expected");
}

static void test_weak_references(void) {
    imported it = import(
        "Put H1:@01, C1:Weak, IS:false, H2:@09, C2:A, F:referent, T:main, "
        "M:java/lang/ref/Reference.<init> (Ljava/lang/Object;)V\n"
        "Put H1:@02, C1:Strong, IS:false, H2:@09, C2:A, F:referent, " BY,
        "Class Soft{\n    static J clock;\n     J timestamp;\n     Ljava/lang/Object; referent;\n"
        "     Ljava/lang/ref/Reference; discovered;\n}\n");
    const inq_trace *trace = digest_trace(it.trace)->trace;
    g_autoptr(GString) referents = g_string_new(NULL);
    for (inq_field_id id = 1; inq_trace_field(trace, id)->class_id; id++) {
        const inq_class *holder = inq_trace_class(trace, inq_trace_field(trace, id)->class_id);
        if (inq_trace_field(trace, id)->flags & INQ_REFERENT)
            g_string_append_printf(referents, "%s:%s ", holder->name,
                                   inq_strength_name(holder->strength));
    }
    g_assert_cmpstr(referents->str, ==, "Soft:soft Weak:weak ");
}

static void test_times(void) {
    static const struct {
        const char *first, *last;
        json_int_t millis;
        const char *started;
    } cases[] = {
        {"[2024-03-01T12:00:05.000+0200][5.000s][info][gc,heap ]",
         "[2024-03-01T12:00:06.250+0200][6.250s][info][gc      ]", 6250, "2024-03-01T10:00:00Z"},
        {"[2024-03-01T23:59:59.900+0000]", "[2024-03-02T00:00:00.100+0000]", 200,
         "2024-03-01T23:59:59Z"},
        {"[0,500s]", "[12,125s]", 12125, NULL},
        {"[ 7ms][4711]", "[90ms][4711]", 90, NULL},
        {"[1709287200000ms]", "[1709287200040ms]", 40, "2024-03-01T10:00:00Z"},
        {"[81000000000ns]", "[81030000000ns]", 30, NULL},
        {"[info][gc]", "[99999999999999999999999s]", 0, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *text = text_of("%s New H:@01, S:2, C:A, " BY "%s GC(0) Pause Full (Test)\n"
                                   "%s GC(0) Pause Full (Test) 9M->1M(10M) 2.100ms\n",
                                   cases[i].first, cases[i].last, cases[i].last);
        json_t *summary = summary_of(import(text, "").trace);
        g_assert_cmpint(json_count(summary, "duration_nanos"), ==, cases[i].millis * 1000000);
        g_assert_cmpint(json_count(summary, "collections"), ==, 1);
        g_assert_cmpstr(json_string_value(json_object_get(summary, "started")), ==,
                        cases[i].started);
    }
}

static void test_unreadable_lines(void) {
    static const char *const cases[][2] = {
        {"New H:0xZZ, S:2, C:A, " BY, "expected an id"},
        {"New H:0x000000000000000g, S:2, C:A, " BY, "expected S:"},
        {"New H:0x10000000000000000, S:2, C:A, " BY, "at most 16"},
        {"New H:@02, S:2, C:[I, " BY, "expected D:"},
        {"New H:@02, S:2, C:[I, D:99999999999999999999999, " BY, "too large"},
        {"New H:@02, S:2, C:A, X:1, " BY, "expected T:"},
        {"New H:@00, S:2, C:A, " BY, "null"},
        {"New H:@02, S:2, C:A, T:main, M:shop/Shop.run (Ljava/la\n", "after M:"},
        {"New H:@02, S:2, C:A, T:mainNew H:@03, S:2, C:A, " BY, "two lines"},
        {"New H:@02, S:2, C:A, T:main, M:shop/ShNew H:@03, S:2, C:A, " BY, "two lines"},
        {"Put H1:@01, C1:A, IS:maybe, H2:@01, C2:A, F:f, " BY, "true or false"},
        {"PutA H1:@01, C1:A, H2:@01, C2:A, O:0, " BY, "not an array"},
        {"Del Set root H:@01 Set:VM Global A:@10 and more\n", "follows"},
        {"[1.000s][info][gc,heap ] Mov H:@01, C:A\n", "no known kind"},
        {"[1.000s][info][gc,heap ] Put\n", "no known kind"},
        {"this is not a trace line\n", "neither"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *trace = scratch_path("app.inq");
        outcome result = import_to(
            trace, text_of("New H:@01, S:2, C:A, " BY "\n%sNew H:@09, S:2, C:A, " BY, cases[i][0]),
            "");
        assert_status(result, 2);
        assert_contains(result.err, "trace.txt, line 3: ");
        assert_contains(result.err, cases[i][1]);
        json_t *lost = json_object_get(outcome_json(result), "unreadable");
        g_assert_cmpint(json_count(json_array_get(lost, 0), "line"), ==, 3);
        g_assert_cmpstr(exported(trace, "text"), ==,
                        "New H:@01, S:2, C:A, " BY "New H:@02, S:2, C:A, " BY);
        assert_contains(run_inquest("summary", trace).out, "line 3");
    }
}

static void test_nothing_to_verify(void) {
    outcome result = run_inquest("verify", import("New H:@01, S:2, C:A, " BY, "").trace);
    assert_status(result, 2);
    assert_contains(result.err, "checkpoint");
}

/* Lines that the recorder JDK's authors published, which cannot be kept here. */
static void test_published_lines(void) {
    const char *directory = require_samples("text-trace");
    if (!directory)
        return;
    const char *all = file_text(text_of("%s/published-lines.txt", directory));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(keep(g_strdup(all))), "\n", -1);
    imported whole = import(all, "");
    g_assert_cmpint(json_count(whole.report, "event_lines"), ==, g_strv_length(lines));
    g_assert_cmpint(json_count(summary_of(whole.trace), "allocated"), ==, 4);
    for (char **line = lines; *line; line++) {
        imported one = import(*line, "");
        g_assert_cmpint(json_count(one.report, "event_lines"), ==, 1);
        g_assert_true(json_is_true(json_object_get(summary_of(one.trace), "complete")));
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/import/repeated-hashes", test_repeated_hashes);
    g_test_add_func("/import/never-allocated", test_never_allocated);
    g_test_add_func("/import/spellings-of-ids", test_spellings_of_ids);
    g_test_add_func("/import/cut-class-name", test_cut_class_name);
    g_test_add_func("/import/roots", test_roots);
    g_test_add_func("/import/frame-left-without-a-line", test_frame_left_without_a_line);
    g_test_add_func("/import/application-frames", test_application_frames);
    g_test_add_func("/import/class-list", test_class_list);
    g_test_add_func("/import/weak-references", test_weak_references);
    g_test_add_func("/import/times", test_times);
    g_test_add_func("/import/unreadable-lines", test_unreadable_lines);
    g_test_add_func("/import/nothing-to-verify", test_nothing_to_verify);
    g_test_add_func("/import/published-lines", test_published_lines);
    return g_test_run();
}
