/* Lines and blocks however a file was saved, and a program's output out of its wrappings. */
#include "input/console.h"
#include "input/kind.h"
#include "support/capped.h"

static const char *lines_in(const char *path) {
    g_autoptr(input) in = input_open(path);
    g_autoptr(console) output = console_new(in);
    GString *lines = g_string_new(NULL);
    for (slice line; console_next_line(output, &line);)
        g_string_append_printf(lines, "%.*s\n", (int)line.length, line.start);
    g_assert_null(input_problem(in));
    return keep(g_string_free(lines, FALSE));
}

static const char *lines_of(const char *text) {
    return lines_in(scratch_file("log", text));
}

static const char *numbered_lines(const char *ending) {
    GString *text = g_string_new(NULL);
    for (int i = 0; i < 50000; i++)
        g_string_append_printf(text, "line %d%s", i, ending);
    return keep(g_string_free(text, FALSE));
}

static void test_line_endings(void) {
    for (words ending = WORDS("\r\n", "\r", "\r\r\n"); *ending; ending++)
        g_assert_cmpstr(lines_of(numbered_lines(*ending)), ==, numbered_lines("\n"));
    g_assert_cmpstr(lines_of("a\n1%\r2%\nb\n"), ==, "a\n1%\r2%\nb\n");
}

static void test_utf16(void) {
    const char *text = text_of("7:\nh\u00E9 \U0001F600\n%s", numbered_lines("\n"));
    for (words encoding = WORDS("UTF-16LE", "UTF-16BE"); *encoding; encoding++) {
        gsize size;
        g_autofree char *bytes = g_convert(text_of(INPUT_BYTE_ORDER_MARK "%s", text), -1, *encoding,
                                           "UTF-8", NULL, &size, NULL);
        const char *path = scratch_path("wide");
        g_assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
        g_assert_true(g_str_equal(lines_in(path), text));
    }
}

static void test_blocks(void) {
    const char *text = text_of("%scut", numbered_lines("\n"));
    const char *plain = scratch_file("log", text);
    assert_status(run_command("gzip", "-k", plain), 0);
    for (words path = WORDS(plain, text_of("%s.gz", plain)); *path; path++) {
        g_autoptr(input) in = input_open(*path);
        g_autoptr(GString) all = g_string_new(NULL);
        for (slice block; input_next_block(in, &block);) {
            g_assert_true(slice_ends(block, "\n"));
            g_assert_true(input_line_is_unended(in) == slice_is(block, "cut\n"));
            g_string_append_len(all, block.start, (gssize)block.length);
        }
        g_assert_cmpstr(all->str, ==, text_of("%s\n", text));
        g_assert_cmpuint(input_line_number(in), ==, 50001);
    }
}

static void test_long_line(void) {
    const char *text = text_of("%s\n", (char *)keep(g_strnfill(3 * INPUT_LINE_LIMIT, 'x')));
    g_assert_true(g_str_equal(lines_of(text), text));
}

static const char *made_by(const char *script, const char *argument) {
    const char *path = scratch_path("made");
    assert_status(run_command("sh", "-c", text_of("{ %s; } >\"$0\"", script), path, argument), 0);
    return path;
}

static const char *lines_before(const char *path, const char *problem) {
    g_autoptr(input) in = input_open(path);
    GString *lines = g_string_new(NULL);
    for (slice block; input_next_block(in, &block);)
        g_string_append_len(lines, block.start, (gssize)block.length);
    assert_contains(input_problem(in), problem);
    return keep(g_string_free(lines, FALSE));
}

static void test_packed(void) {
    const char *text = numbered_lines("\n"), *plain = scratch_file("log", text);
    for (words tool = WORDS("gzip", "zstd"); *tool; tool++) {
        const char *joined = made_by(text_of("%s <$1; %s <$1", *tool, *tool), plain);
        g_assert_true(g_str_equal(lines_in(joined), text_of("%s%s", text, text)));
        const char *cut = made_by(text_of("%s <$1 | head -c -2", *tool), plain);
        g_assert_true(g_str_equal(lines_before(cut, "cut short"), text));
        lines_before(made_by(text_of("gzip <$1 | %s", *tool), plain), "compressed twice");
    }
    const char *small = made_by("head -n 900 $1 | gzip | head -c 1000", plain);
    const char *kept = lines_before(small, "cut short");
    g_assert_true(g_str_has_prefix(text, kept));
    assert_contains(kept, "line 400\n");
    lines_before(made_by("gzip <$1 | head -c -8; echo checksum", plain), "is damaged");
    g_assert_cmpstr(lines_in(made_by("echo a | gzip; head -c 512 /dev/zero", NULL)), ==, "a\n");
}

/* What `source` prints is packed, and follows the start of a log again and again. */
static void expect_refusal(const char *source, const char *packer, const char *problem) {
    const char *part = made_by(text_of("%s | head -c 8M | %s", source, packer), NULL);
    const char *script = text_of(
        "{ echo '<hotspot_log>' | %s; while cat \"$1\"; do :; done; } | \"$0\" jit -", packer);
    outcome result =
        run_words(concat_words(capping(MODEST_CAPS), WORDS("sh", "-c", script, INQUEST, part)));
    assert_status(result, 2);
    assert_contains(result.err, problem);
}

static void test_bombs(void) {
    expect_refusal("yes ''", "cat", "blank space");
    expect_refusal("yes x | tr '\\n' x", "cat", "longer than 64 MiB");
    expect_refusal("yes x", "gzip", "over 500 times its size");
    expect_refusal("yes x", "zstd", "over 5000 times its size");
    if (g_test_slow())
        expect_refusal("cat /dev/zero", "cat", "NUL bytes");
}

static void test_hole(void) {
    const char *path = made_by("truncate -s 20M $0; printf '\\n<nmethod/>\\n' >>$0", NULL);
    g_autoptr(input) in = input_open(path);
    slice line;
    g_assert_true(input_next_line(in, &line) && input_next_line(in, &line));
    g_assert_true(slice_is(line, "<nmethod/>"));
}

static const char printed[] = "2025-11-12 23:09:05\n#\n#  SIGSEGV (0xb) at pc=0x1\n\n"
                              "\"main\" #1\n\tat a.B.m(B.java:1)\n#3 \"main\"\n"
                              "elapsed time: 3 seconds\n"
                              "[error occurred during error reporting]\n|   0|0x1| E|\n"
                              "2025-04-22T07:47:09.198298561Z\n";

static void test_prefixes(void) {
    g_assert_cmpstr(lines_of(printed), ==, printed);
    g_auto(GStrv) lines = g_strsplit(printed, "\n", -1);
    for (words prefix = WORDS(
             "2026-01-04T14:26:56.123456789Z stdout F ", "2026-01-04T14:26:56.1234567Z ",
             "Jan  4 14:26:56 host java[12]: ", "Jan  4 14:26:56 host java: ",
             "2026-01-04T14:26:56+0100 host run.sh[12]: ", "[  123.456789] host java[12]: ",
             "\033[36mweb-1  | \033[0m", "web_1 | 2026-01-04T14:26:56.1Z ",
             "[2026-01-04T14:26:56.123Z] ", "14:26:56 ", "[14:26:56]W:\t [Step 1/2] ",
             "[pod/shop-7f/app] ", "[ERROR] ", "    [junit] ", "#12 3.456 ",
             "2026-01-04T14:26:56.1+00:00 app[web.1]: ",
             "2026-01-04T14:26:56.12+0000 [APP/PROC/WEB/0] OUT ", "2026-01-04T14:26:56.1Z 01O ",
             "INFO   | jvm 1    | 2026/01/04 14:26:56 | ", "14:26:56,123 INFO  [stdout] (main) ",
             "build (17)\tRun tests\t2026-01-04T14:26:56.1Z ");
         *prefix; prefix++) {
        g_autoptr(GString) wrapped = g_string_new(NULL);
        for (char **line = lines; line[1]; line++)
            g_string_append_printf(wrapped, "%s%s\n", *prefix, *line);
        g_assert_cmpstr(lines_of(wrapped->str), ==, printed);
    }
}

static void test_partial_lines_and_sources(void) {
    g_assert_cmpstr(lines_of("{\"log\":\"a\\u003c\",\"stream\":\"stdout\",\"time\":\"t\"}\n"
                             "{\"log\":\"noise\\n\",\"stream\":\"stderr\",\"time\":\"t\"}\n"
                             "{\"log\":\"b\\r\\n\",\"stream\":\"stdout\",\"time\":\"t\"}\n"),
                    ==, "a<b\nnoise\n");
    g_assert_cmpstr(lines_of("2026-01-04T14:26:56Z stdout P a \n2026-01-04T14:26:56Z stderr F x\n"
                             "2026-01-04T14:26:56Z stdout F b\n2026-01-04T14:26:56Z stdout P c\n"),
                    ==, "a b\nc\nx\n");
    g_assert_cmpstr(lines_of("db  | 1\nweb | a\nmq  | x\ndb  | 2\nweb | b\n"), ==,
                    "1\n2\na\nb\nx\n");
    g_assert_cmpstr(lines_of("{\"message\":\"a\\n\\tb\"}\n{\"MESSAGE\":\"c\"}\n{\"other\":1}\n"),
                    ==, "a\n\tb\nc\n{\"other\":1}\n");
    g_assert_cmpstr(lines_of("Jan  4 14:26:56 h j[1]: #011at a\n                         b\n"), ==,
                    "\tat a\n b\n");
    g_assert_cmpstr(lines_of("\033[1m\u00A0 at\u00A0a\n"), ==, "  at a\n");
}

/* The text is long enough for codes to straddle the blocks in which it is read. */
static void test_colours(void) {
    const char *coloured = numbered_lines("\033[8mha:AAAA/x==\033[0m\033[1;31m\n\033[K");
    g_assert_true(g_str_equal(lines_of(coloured), numbered_lines("\n")));
    g_assert_cmpstr(lines_of("a\033[\nb\033[0m"), ==, "a\nb\n");
    g_assert_cmpstr(lines_of("{\"message\":\"\\u001b[1ma\"}\n"), ==, "a\n");
}

static void test_wide_text_without_mark(void) {
    const char *path = made_by("echo Full thread dump OpenJDK | iconv -t UTF-16LE", NULL);
    assert_contains(run_inquest("threads", path).err, "UTF-16 with no byte order mark");
}

static void test_kinds_of_thread_dump(void) {
    for (words text = WORDS("{\n  \"threadDump\": {", "12\ntime\n25\n\n#3 \"main\" RUNNABLE\n",
                            "\"main\" Id=1 RUNNABLE\n", "\"main\" - Thread t@1\n",
                            "web | Full thread dump OpenJDK\n");
         *text; text++) {
        g_autoptr(input) in = input_open(scratch_file("dump", *text));
        g_assert_cmpint(input_kind_of(in), ==, INPUT_THREAD_DUMP);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/input/line-endings", test_line_endings);
    g_test_add_func("/input/utf-16", test_utf16);
    g_test_add_func("/input/blocks", test_blocks);
    g_test_add_func("/input/long-line", test_long_line);
    g_test_add_func("/input/packed", test_packed);
    g_test_add_func("/input/bombs", test_bombs);
    g_test_add_func("/input/colours", test_colours);
    g_test_add_func("/input/wide-text-without-mark", test_wide_text_without_mark);
    g_test_add_func("/input/hole", test_hole);
    g_test_add_func("/input/prefixes", test_prefixes);
    g_test_add_func("/input/partial-lines-and-sources", test_partial_lines_and_sources);
    g_test_add_func("/input/kinds-of-thread-dump", test_kinds_of_thread_dump);
    return g_test_run();
}
