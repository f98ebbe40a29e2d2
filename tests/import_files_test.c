/* The same log gives the same trace however it was saved, and a wrong file is told from it. */
#include "handmade_trace.h"
#include "support/capped.h"

#include <zstd.h>

#define ID "0x000000000000000"

static const char *const lines[] = {
    "New H:" ID "1, S:3, C:shop/Café, T:pool, 1, M:shop/Shop.run ()V",
    "NewM C:[[I, D:1 2 , T:pool, 1, M:shop/Shop.run ()V",
    "NewL H:" ID "2, C:[[I, R:2, S:1, T:pool, 1",
    "NewL H:" ID "3, C:[I, R:1, S:2, T:pool, 1",
    "PutA H1:" ID "2, C1:[[I, H2:" ID "3, C2:[I, O:0, T:pool, 1, M:shop/Shop.run ()V",
    "Put H1:" ID "1, C1:shop/Café, IS:false, H2:" ID "2, C2:[[I, F:f, T:pool, 1, M:a/B.c ([J)[LA;",
    "Add LR H:" ID "1, C:shop/Café, T:pool, 1, R: NULL, M:shop/Shop.run ()V",
    "Return H:" ID "1, C:shop/Café, T:pool, 1",
    "Add Class root H:" ID "1, D:" ID "0, S:3, C:shop/Café",
    "Add Set root H:" ID "1 Set:VM Global Size:3 C:shop/Café, A:0x00007f0000000000",
};
enum {
    LINE_COUNT = G_N_ELEMENTS(lines)
};

static const char *joined(size_t from, size_t to, const char *before, const char *after) {
    GString *text = g_string_new(NULL);
    for (size_t i = from; i < to; i++)
        g_string_append_printf(text, "%s%s%s", before, lines[i], after);
    return keep(g_string_free(text, FALSE));
}

static const char *clean(void) {
    return joined(0, LINE_COUNT, "", "\n");
}

static const char *save(const char *path, const char *bytes, gssize size) {
    g_assert_true(g_file_set_contents(path, bytes, size, NULL));
    return path;
}

/* Returns the report. */
static outcome expect_import(const char *path, int status, const char *expected) {
    const char *trace = scratch_path("app.inq");
    outcome result = run_inquest("import", path, "-o", trace);
    assert_status(result, status);
    g_assert_cmpstr(run_inquest("export", trace, "--to", "text").out, ==, expected);
    return result;
}

static void test_forms_of_text(void) {
    static const char *const forms[][3] = {
        {"", "", "\n"},
        {"\xEF\xBB\xBF", "", "\r\n"},
        {"", "", "\r"},
        {"", "\033[32m", "\033[0m\n"},
        {"", "\xEF\xBB\xBF", "\n"},
        {"", "\033[36mshop-1  | \033[0m[5.000s][info][gc] ", "\n"},
        {"", "2026-01-04T14:26:56.123456789Z stdout F ", "\n"},
        {"\n\n", "    ", " \t\n\n"},
        {"[0.003s][info][gc] Using G1\n", "[2024-03-01T12:00:05.000+0200][5.000s][info][gc,heap ] ",
         "\n[5.000s][info][gc,heap ] New generation: 3 regions\n"},
        {"Using G1\nCPUs: 2 total, 2 available\n", "",
         "\nGC(3) Eden regions: 1->0(9)\nHeap\n garbage-first heap   total 2K\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        const char *text = joined(0, LINE_COUNT, forms[i][1], forms[i][2]);
        expect_import(scratch_file("trace.txt", text_of("%s%s", forms[i][0], text)), 0, clean());
    }
}

/* Long enough for lines and characters to straddle the blocks in which a file is read. */
static const char *long_log(void) {
    GString *text = g_string_new(NULL);
    for (unsigned id = 1; id <= 20000; id++)
        g_string_append_printf(text, "New H:0x%016x, S:2, C:𝔸𝔹ℂ, T:𝕋%u, M:a/B.c ()V\n", id,
                               id % 77);
    return keep(g_string_free(text, FALSE));
}

static void test_encodings(void) {
    const char *text = long_log();
    for (words encoding = WORDS("UTF-16LE", "UTF-16BE"); *encoding; encoding++) {
        gsize size;
        g_autofree char *bytes =
            g_convert(text_of("\uFEFF%s", text), -1, *encoding, "UTF-8", NULL, &size, NULL);
        expect_import(save(scratch_path("trace.txt"), bytes, (gssize)size), 0, text);
    }
    size_t room = ZSTD_compressBound(strlen(text));
    g_autofree char *frame = g_malloc(room);
    size_t size = ZSTD_compress(frame, room, text, strlen(text), 1);
    expect_import(save(scratch_path("trace.txt.zst"), frame, (gssize)size), 0, text);

    const char *path = scratch_file("trace.txt", text);
    assert_status(run_command("gzip", path), 0);
    expect_import(text_of("%s.gz", path), 0, text);
}

static void test_one_hash_for_all(void) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < 100000; i++)
        g_string_append_printf(text, "New H:0x1, S:2, C:C%u, T:main, M:a/B.c ()V\n", i);
    outcome result = run_capped(MODEST_CAPS, "import", scratch_file("trace.txt", text->str), "-o",
                                scratch_path("app.inq"), "--json");
    assert_status(result, 0);
    g_assert_cmpint(json_count(outcome_json(result), "repeated_hashes"), ==, 99999);
}

static void test_cut_archive(void) {
    const char *text = long_log();
    const char *trace = scratch_path("app.inq");
    outcome result =
        run_command("sh", "-c", "gzip <\"$1\" | head -c 40000 | \"$0\" import - -o \"$2\"", INQUEST,
                    scratch_file("trace.txt", text), trace);
    assert_status(result, 2);
    assert_contains(result.err, "standard input, line ");
    outcome saved = run_inquest("export", trace, "--to", "text");
    assert_contains(saved.err, "cannot read from here on");
    g_assert_cmpuint(strlen(saved.out), >, strlen(text) / 4);
    g_assert_true(g_str_has_prefix(text, saved.out));
}

/* Wherever the file ends, the trace has the whole lines and nothing of a part of one. */
static void test_cut_last_line(void) {
    for (size_t last = 5; last < LINE_COUNT; last++) {
        const char *before = joined(0, last, "", "\n");
        size_t length = strlen(lines[last]);
        for (size_t kept = 1; kept < length; kept += kept + 20 < length ? 7 : 1) {
            const char *path =
                scratch_file("trace.txt", text_of("%s%.*s", before, (int)kept, lines[last]));
            assert_contains(expect_import(path, 0, before).out, "ends in the middle of line");
        }
        expect_import(scratch_file("trace.txt", text_of("%s%s", before, lines[last])), 0,
                      joined(0, last + 1, "", "\n"));
    }
}

static void save_part(const char *log, const char *suffix, size_t from, size_t to,
                      const char *decorations) {
    save(text_of("%s%s", log, suffix), joined(from, to, decorations, "\n"), -1);
}

static void test_rotated_parts(void) {
    const char *log = scratch_path("trace.txt");
    save_part(log, ".9", 0, 3, "");
    save_part(log, ".10", 3, 6, "");
    save_part(log, ".bak", 0, 3, "");
    expect_import(log, 0, joined(0, 6, "", "\n"));
    save_part(log, "", 6, LINE_COUNT, "");
    assert_status(run_command("gzip", "-k", text_of("%s.9", log)), 0);
    assert_status(run_command("gzip", text_of("%s.10", log)), 0);
    expect_import(log, 0, clean());

    outcome alone = run_inquest("import", log, "--alone", "--json", "-o", scratch_path("app.inq"));
    g_assert_cmpint(json_count(outcome_json(alone), "lines"), ==, LINE_COUNT - 6);
    save_part(log, ".12", 0, 0, "");
    assert_contains(expect_import(log, 0, clean()).out, "trace.txt.11 is missing");
    const char *trace = scratch_path("app.inq");
    assert_status(run_inquest("import", log, "-o", trace), 0);
    assert_contains(run_inquest("summary", trace, "--json").out, "trace.txt.11 is missing");
}

static void test_parts_named_by_the_shell(void) {
    const char *log = scratch_path("trace.txt");
    const char *first = text_of("%s.00", log), *second = text_of("%s.01", log);
    save_part(log, ".00", 0, 3, "");
    save_part(log, ".01", 3, 6, "");
    save_part(log, "", 6, LINE_COUNT, "");
    outcome all = run_inquest("import", log, first, second, "--json", "-o", scratch_path("a.inq"));
    g_assert_cmpint(json_count(outcome_json(all), "lines"), ==, LINE_COUNT);

    outcome some = run_inquest("import", log, first, "-o", scratch_path("b.inq"));
    assert_status(some, 2);
    assert_contains(some.err, "not all the parts of one log");
    const char *stranger = scratch_file("other.txt", "");
    assert_status(run_inquest("import", log, first, second, stranger, "-o", scratch_path("c.inq")),
                  2);
}

static void test_wrapped_numbers(void) {
    const char *log = scratch_path("trace.txt");
    save_part(log, ".01", 0, 3, "[2024-03-01T12:00:09.000+0200][9.000s] ");
    save_part(log, ".00", 3, 6, "[2024-03-01T12:00:10.000+0200][10.000s] ");
    save_part(log, "", 6, LINE_COUNT, "[2024-03-01T12:00:11.000+0200][11.000s] ");
    save_part(log, ".02", 0, 3, "[2024-03-01T11:00:09.500+0200][9.500s] ");
    assert_contains(expect_import(log, 0, clean()).out, "another run");
}

static void test_doubtful_order(void) {
    const char *log = scratch_path("trace.txt");
    save_part(log, ".00", 0, 5, "");
    save_part(log, ".01", 5, LINE_COUNT, "");
    g_assert_null(strstr(expect_import(log, 0, clean()).out, "dates disagree"));
    assert_status(run_command("touch", "-d", "1 hour ago", text_of("%s.01", log)), 0);
    assert_contains(expect_import(log, 0, clean()).out, "dates disagree");
}

static void test_earlier_run(void) {
    const char *log = scratch_path("trace.txt");
    save_part(log, ".0", 0, 3, "[0.400s] ");
    save_part(log, "", 0, LINE_COUNT, "[0.010s] ");
    outcome refused = run_inquest("import", log, "-o", scratch_path("app.inq"));
    assert_status(refused, 2);
    assert_contains(refused.err, "different runs");

    save(log, text_of("Using G1\n%s", clean()), -1);
    assert_contains(expect_import(log, 0, clean()).out, "another run");
}

static void test_wrong_files(void) {
    const char *trace = scratch_path("app.inq");
    end_trace(begin_trace(trace));
    g_autofree char *endless = g_strnfill(2 << 20, 'x');
    const char *const cases[][2] = {
        {trace, "an Inquest trace"},
        {INQUEST, "a program"},
        {scratch_file("a", "Class A{\n     I x;\n}\n"), "--classes class.txt"},
        {scratch_file("b", "4711:\nFull thread dump OpenJDK 64-Bit Server VM:\n"), "a thread dump"},
        {scratch_file("c", "[0.003s][info][gc] Using G1\n"), "a GC log"},
        {scratch_file("d", "dear diary\n"), "line 1"},
        {scratch_file("e", ""), "no such lines"},
        {scratch_file("f", endless), "longer than 1 MiB"},
        {scratch_path("g"), "No such file"},
        {SOURCE_DIR, "Is a directory"},
    };
    const char *output = scratch_file("out", "precious");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome result = run_inquest("import", cases[i][0], "-o", output, "--force");
        assert_status(result, 2);
        assert_contains(result.err, cases[i][1]);
    }
    const char *log = scratch_file("trace.txt", clean());
    assert_contains(run_inquest("import", log, "--classes", log, "-fo", output).err,
                    "it is the recorder JDK's trace.txt");
    g_assert_cmpstr(file_text(output), ==, "precious");
}

static void test_outputs(void) {
    const char *log = scratch_file("trace.txt", clean());
    const char *part = save(text_of("%s.0", log), "\n", -1);
    const char *const cases[][3] = {
        {"-o", scratch_file("out", "precious"), "--force"},
        {"-fo", log, "is the input"},
        {"-fo", part, "is the input"},
        {"-o", "-", "name a file"},
        {"-o", "/dev/full", "No space left"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome result = run_inquest("import", log, cases[i][0], cases[i][1]);
        assert_status(result, 2);
        assert_contains(result.err, cases[i][2]);
    }
    g_assert_cmpstr(file_text(cases[0][1]), ==, "precious");
    g_assert_cmpstr(file_text(log), ==, clean());

    const char *page = scratch_file("page.html", "old");
    assert_status(run_inquest("import", log, "-o", cases[0][1], "--html", page, "--force"), 0);
    assert_contains(file_text(page), "Imported to");
}

/* Whatever becomes of a line, each is accounted for and the trace is sound. */
static void test_mangled_lines(void) {
    static const char bytes[] = " ,:;[]()\0\xff"
                                "0x9HTMRL.";
    g_autoptr(GString) text = g_string_new(clean());
    for (int i = 0; i < 50000; i++) {
        g_autoptr(GString) line = g_string_new(lines[i % LINE_COUNT]);
        gssize place = g_test_rand_int_range(0, (gint32)line->len);
        g_string_erase(line, place,
                       g_test_rand_int_range(0, i % 7 ? 2 : (gint32)(line->len - place)));
        if (g_test_rand_bit())
            g_string_insert_c(line, place, bytes[g_test_rand_int_range(0, sizeof bytes)]);
        g_string_append_c(g_string_append_len(text, line->str, (gssize)line->len), '\n');
    }
    const char *trace = scratch_path("app.inq");
    const char *path = save(scratch_path("trace.txt"), text->str, (gssize)text->len);
    outcome result = run_inquest("import", path, "-o", trace, "--json");
    assert_status(result, 2);
    json_t *report = outcome_json(result);
    g_assert_cmpint(json_count(report, "event_lines") + json_count(report, "log_lines") +
                        json_count(report, "unreadable_lines"),
                    ==, 50000 + LINE_COUNT);
    assert_status(run_inquest("summary", trace), 0);
    for (words format = WORDS("text", "classes"); *format; format++)
        assert_status(run_inquest("export", trace, "--to", *format, "-o", "/dev/null"), 0);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/import-files/forms-of-text", test_forms_of_text);
    g_test_add_func("/import-files/encodings", test_encodings);
    g_test_add_func("/import-files/cut-archive", test_cut_archive);
    g_test_add_func("/import-files/one-hash-for-all", test_one_hash_for_all);
    g_test_add_func("/import-files/cut-last-line", test_cut_last_line);
    g_test_add_func("/import-files/rotated-parts", test_rotated_parts);
    g_test_add_func("/import-files/named-by-the-shell", test_parts_named_by_the_shell);
    g_test_add_func("/import-files/wrapped-numbers", test_wrapped_numbers);
    g_test_add_func("/import-files/doubtful-order", test_doubtful_order);
    g_test_add_func("/import-files/earlier-run", test_earlier_run);
    g_test_add_func("/import-files/wrong-files", test_wrong_files);
    g_test_add_func("/import-files/outputs", test_outputs);
    g_test_add_func("/import-files/mangled-lines", test_mangled_lines);
    return g_test_run();
}
