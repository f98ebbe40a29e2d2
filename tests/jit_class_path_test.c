/* --classpath finds a class wherever the JVM, or the program's own launcher, would. */
#include "support/jit_logs.h"

#include <archive.h>
#include <archive_entry.h>

#define CLASS "shop/Cart.class"
#define MANIFEST "META-INF/MANIFEST.MF"

/* A class whose method `total` has only a return, on this line. */
static const char *class_on_line(char line) {
    static const char start[] = "\xCA\xFE\xBA\xBE\0\0\0\x34\0\x09"
                                "\1\0\x09shop/Cart\7\0\1\1\0\x10java/lang/Object\7\0\3"
                                "\1\0\5total\1\0\3()V\1\0\4Code\1\0\x0FLineNumberTable"
                                "\0\x21\0\2\0\4\0\0\0\0\0\1"
                                "\0\x09\0\5\0\6\0\1\0\7\0\0\0\x19\0\0\0\0\0\0\0\1\xB1\0\0\0\1"
                                "\0\x08\0\0\0\6\0\1\0\0\0";
    g_autoptr(GString) bytes = g_string_new_len(start, sizeof start - 1);
    g_string_append_len(bytes, (const char[]){line, 0, 0}, 3);
    const char *path = scratch_path("Cart.class");
    g_assert_true(g_file_set_contents(path, bytes->str, (gssize)bytes->len, NULL));
    return path;
}

/* `members` has a name, then the file with its contents, for each. */
static const char *jar_of(const char *name, words members) {
    const char *path = scratch_path(name);
    struct archive *jar = archive_write_new();
    archive_write_set_format_zip(jar);
    g_assert_cmpint(archive_write_open_filename(jar, path), ==, ARCHIVE_OK);
    for (; *members; members += 2) {
        g_autofree char *bytes = NULL;
        size_t size;
        g_assert_true(g_file_get_contents(members[1], &bytes, &size, NULL));
        struct archive_entry *member = archive_entry_new();
        archive_entry_set_pathname(member, members[0]);
        archive_entry_set_filetype(member, AE_IFREG);
        archive_write_header(jar, member);
        archive_write_data(jar, bytes, size);
        archive_entry_free(member);
    }
    archive_write_free(jar);
    return path;
}
#define JAR(...) jar_of("app.jar", WORDS(__VA_ARGS__))

static json_t *report_with(const char *class_path) {
    const char *log = jit_log_file("",
                                   "<uncommon_trap thread='1' compile_id='1'>\n"
                                   "<jvms bci='0' method='shop.Cart total ()V' bytes='1'/>\n"
                                   "</uncommon_trap>\n",
                                   "");
    return jit_json(log, "--classpath", class_path);
}

static void assert_line(const char *class_path, const char *line) {
    json_t *result = report_with(class_path);
    assert_jit_value(result, "traps.0.line", line);
    assert_jit_value(result, "notes", "[]");
}

static void test_layouts(void) {
    for (words root = WORDS("", "BOOT-INF/classes/", "WEB-INF/classes/", "classes/"); *root; root++)
        assert_line(JAR(text_of("%s" CLASS, *root), class_on_line(7)), "7");
    const char *library = jar_of("LIBRARY.JAR", WORDS(CLASS, class_on_line(8)));
    assert_line(text_of("%s/*", (char *)keep(g_path_get_dirname(library))), "8");
    assert_line(JAR("WEB-INF/lib/a.jar", library), "8");
    assert_line(JAR("BOOT-INF/lib/bad.jar", class_on_line(1), "BOOT-INF/lib/a.jar", library), "8");
    assert_line(JAR("BOOT-INF/lib/a.jar", library, "BOOT-INF/classes/" CLASS, class_on_line(7)),
                "7");
    assert_line(text_of("%s:%s", library, JAR(CLASS, class_on_line(7))), "8");
}

/* The log is of JDK 17. */
static void test_multi_release(void) {
    words classes = WORDS(CLASS, class_on_line(8), "META-INF/versions/11/" CLASS, class_on_line(11),
                          "META-INF/versions/21/" CLASS, class_on_line(21));
    const char *manifest = scratch_file("manifest", "Multi-Release: true\r\n");
    assert_line(jar_of("app.jar", concat_words(classes, WORDS(MANIFEST, manifest))), "11");
    assert_line(jar_of("app.jar", classes), "8");
}

static void test_manifest(void) {
    g_autofree char *directory =
        g_path_get_dirname(jar_of("a b.jar", WORDS(CLASS, class_on_line(9))));
    const char *manifest =
        text_of("Class-Path: app.jar gone.jar %s/a%%2\r\n 0b.jar\r\n", directory);
    assert_line(JAR(MANIFEST, scratch_file("manifest", manifest)), "9");
}

static void test_no_match(void) {
    json_t *result = report_with(JAR("other/Cart.class", class_on_line(7)));
    assert_jit_value(result, "traps.0.line", "null");
    assert_contains(json_string_value(json_at(result, "notes.0")), "no line for shop.Cart.total");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/jit/class-path/layouts", test_layouts);
    g_test_add_func("/jit/class-path/multi-release", test_multi_release);
    g_test_add_func("/jit/class-path/manifest", test_manifest);
    g_test_add_func("/jit/class-path/no-match", test_no_match);
    return g_test_run();
}
