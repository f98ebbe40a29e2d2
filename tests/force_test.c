/* What `inquest record --force` deletes, and what it keeps. */
#include "handmade_trace.h"

#include <unistd.h>

static const char *directory;

static const char *path_of(const char *name) {
    return text_of("%s%s", directory, name);
}

static trace_writer *create(const char *name) {
    return trace_writer_new(open(path_of(name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
}

static void add_trace(const char *name, int number) {
    trace_writer *to = create(name);
    EMIT(to, PROPERTY, .name = "number", .text = text_of("%d", number));
    end_trace(to);
}

static void add_text(const char *name, const char *text) {
    g_assert_true(g_file_set_contents(path_of(name), text, -1, NULL));
}

/* The recorded command lists the directory. */
static outcome record(words options) {
    words record = concat_words(WORDS(INQUEST, "record", "-o", path_of("app.inq")), options);
    return run_words(
        concat_words(record, WORDS("--", "env", "LC_ALL=C", "ls", "-m", "-w0", directory)));
}

static outcome assert_force_keeps(const char *names) {
    outcome result = record(WORDS("--force"));
    assert_status(result, 0);
    g_assert_cmpstr(result.out, ==, *names ? text_of("%s\n", names) : "");
    return result;
}

static void assert_refused(outcome result, const char *cause) {
    assert_status(result, 2);
    assert_contains(result.err, cause);
    g_assert_cmpstr(result.out, ==, "");
}

static void test_jvms_and_windows(void) {
    directory = scratch_path("");
    add_trace("app.inq", 1);
    add_trace("app.2.inq", 2);
    add_trace("app.3.inq", 3);
    for (words name = WORDS("app.02.inq", "app.old.inq", "app2.inq"); *name; name++)
        add_trace(*name, 2);
    assert_refused(record(NULL), "app.inq exists: replace it with --force");
    assert_force_keeps("app.02.inq, app.old.inq, app2.inq");
    assert_status(record(NULL), 0);
}

static void test_first_numbers_deleted_by_max_size(void) {
    directory = scratch_path("");
    add_trace("app.2024.inq", 2024);
    assert_refused(record(NULL), "app.2024.inq exists");
    assert_force_keeps("");
}

static void test_copies_and_renamed_traces(void) {
    directory = scratch_path("");
    add_trace("app.inq", 1);
    add_trace("app.2.inq", 1); /* a copy, or recorded with -o app.2.inq */
    add_trace("app.2024.inq", 3);
    end_trace(begin_trace(path_of("app.5.inq"))); /* imported */
    outcome result = assert_force_keeps("app.2.inq, app.2024.inq, app.5.inq");
    assert_contains(result.err, text_of("keeping %s,", path_of("app.2024.inq")));
}

static void test_other_files(void) {
    directory = scratch_path("");
    add_trace("app.inq", 1);
    add_text("app.2.inq", "notes, long enough to have a header");
    add_trace("kept.inq", 3);
    g_assert_no_errno(symlink("kept.inq", path_of("app.3.inq")));
    add_trace("app.4.inq", 4);
    assert_force_keeps("app.2.inq, app.3.inq, kept.inq");

    add_text("app.inq", "precious");
    assert_refused(record(WORDS("--force")), "app.inq exists and is not a trace");
    g_assert_cmpstr(file_text(path_of("app.inq")), ==, "precious");

    add_text("app.inq", ""); /* as mktemp leaves it */
    assert_force_keeps("app.2.inq, app.3.inq, kept.inq");
}

static void test_mistyped_command(void) {
    directory = scratch_path("");
    add_trace("app.inq", 1);
    assert_status(run_inquest("record", "--force", "-o", path_of("app.inq"), path_of("jaav")), 127);
    g_assert_true(g_file_test(path_of("app.inq"), G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/force/jvms-and-windows", test_jvms_and_windows);
    g_test_add_func("/force/max-size", test_first_numbers_deleted_by_max_size);
    g_test_add_func("/force/copies", test_copies_and_renamed_traces);
    g_test_add_func("/force/other-files", test_other_files);
    g_test_add_func("/force/mistyped-command", test_mistyped_command);
    return g_test_run();
}
