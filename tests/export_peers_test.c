/* Exports of a real program's trace, read by the tools that they are for. */
#include "support/digest.h"
#include "support/jvm.h"

#include <stdlib.h>
#include <string.h>

#define VISUALVM "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"

static const char *attic(void) {
    static const char *trace;
    if (!trace)
        trace = record_java("level=frames", WORDS("-Xmx256m", "Attic")).trace;
    return trace;
}

static json_int_t live_objects(void) {
    return json_count(outcome_json(run_inquest("summary", "--json", attic())), "live_objects");
}

static const char *exported(const char *format, const char *name, words options) {
    const char *path = scratch_path(name);
    assert_status(run_words(concat_words(
                      WORDS(INQUEST, "export", attic(), "--to", format, "-o", path), options)),
                  0);
    return path;
}

static void test_visualvm(void) {
    if (!g_file_test(VISUALVM, G_FILE_TEST_EXISTS)) {
        g_test_skip("visualvm is not installed");
        return;
    }
    outcome seen = run_command(jdk_tool("java"), "-XX:TieredStopAtLevel=1", "-cp", VISUALVM,
                               SOURCE_DIR "/tests/visualvm/DescribeDump.java",
                               exported("hprof", "attic.hprof", NULL));
    assert_status(seen, 0);
    assert_contains(seen.out, text_of("objects %lld\n", live_objects()));
    assert_contains(seen.out, "loader jdk.internal.loader.ClassLoaders$AppClassLoader\n"
                              "boxes 100 of Attic$Labelled\n"
                              "box java.lang.StringBuilder long[] 0\n"
                              "retains its boxes true\n"
                              "sizes 32 456\n");
    for (words line = WORDS("root thread object", "root sticky class", "stranded 0"); *line; line++)
        assert_contains(seen.out, *line);
    g_assert_null(strstr(seen.out, "dangling"));
}

static const char *pprof(const char *profile, words options) {
    outcome seen = run_words(concat_words(
        concat_words(WORDS("go", "tool", "pprof", "-nodefraction=0"), options), WORDS(profile)));
    assert_status(seen, 0);
    g_assert_cmpstr(seen.err, ==, "");
    return seen.out;
}

static void test_pprof(void) {
    if (!keep(g_find_program_in_path("go"))) {
        g_test_skip("Go, which has pprof, is not installed");
        return;
    }
    const char *profile = exported("pprof", "attic.pb.gz", NULL);
    const char *line = strrchr(marked_site("java/Attic.java", "box"), ':');
    const char *boxes =
        pprof(profile, WORDS("-top", "-lines", "-alloc_objects", "-tagfocus=class=Attic.Box"));
    assert_contains(boxes, "accounting for 1000,");
    assert_contains(boxes, text_of("Attic.pack Attic.java%s\n", line));
    assert_contains(
        pprof(profile, WORDS("-top", "-unit=B", "-focus=Attic.Box.<init>", "-tagfocus=class=long")),
        "accounting for 801600B,");
    assert_contains(pprof(profile, WORDS("-top", "-inuse_objects")),
                    text_of(" of %lld total", live_objects()));
    g_assert_true(g_regex_match_simple("java.util.Arrays.copyOf\n +Attic.pack\n",
                                       pprof(profile, WORDS("-traces")), 0, 0));
}

/* Set INQUEST_TRACEFILESIM to a build of github.com/GarCoSim/TraceFileSim. */
static void test_tracefilesim(void) {
    const char *simulator = g_getenv("INQUEST_TRACEFILESIM");
    if (!simulator) {
        g_test_skip("INQUEST_TRACEFILESIM is not set");
        return;
    }
    g_autofree char *directory = g_path_get_dirname(exported("tracefilesim", "attic.trace", NULL));
    outcome seen = run_command("env", "-C", directory, simulator, "attic.trace", "--heapsize", "5M",
                               "--collector", "markSweep", "--finalGC", "enabled");
    g_assert_null(strstr(seen.err, "Line"));
    const char *log = file_text(text_of("%s/attic.log", directory));
    /* The exit status says nothing: version 5.0.0 ends every run by closing a null file. */
    assert_contains(log, "Execution finished successfully");
    assert_contains(log, "Failed Alloc");
    g_assert_true(g_regex_match_simple(
        text_of("Forced \\|.{12}\\|.{16}\\| +%lld \\|", live_objects()), log, 0, 0));
}

typedef struct object {
    GHashTable *slots;
    unsigned roots, mark;
} object;

static void free_object(void *data) {
    g_hash_table_unref(((object *)data)->slots);
    g_free(data);
}

static object *add_object(GHashTable *heap, unsigned long id) {
    object *made = g_new0(object, 1);
    made->slots = g_hash_table_new(NULL, NULL);
    g_assert_true(g_hash_table_insert(heap, GSIZE_TO_POINTER(id), made));
    return made;
}

/* Aborts if a line names an object that is not there. */
static object *named(GHashTable *heap, unsigned long id) {
    object *found = g_hash_table_lookup(heap, GSIZE_TO_POINTER(id));
    g_assert_true(found || id == 0);
    return found;
}

static char **lines_of(const char *text) {
    GPtrArray *lines = g_ptr_array_new();
    char *rest = keep(g_strdup(text));
    for (char *line; (line = strsep(&rest, "\n")) && *line;)
        g_ptr_array_add(lines, line);
    g_ptr_array_add(lines, NULL);
    return keep(g_ptr_array_free(lines, FALSE));
}

/* Reads the numbers after a line's letter, in the order in which they stand. */
static void read_numbers(const char *line, int base, unsigned long numbers[5]) {
    for (size_t i = 0; i < 5; i++) {
        line = strchrnul(line, ' ');
        line += *line ? 1 + (base == 10) : 0;
        numbers[i] = strtoul(line, NULL, base);
    }
}

static void follow_call(GHashTable *stacks, char letter, const unsigned long *numbers) {
    void *thread = GSIZE_TO_POINTER(numbers[letter == 'X' ? 3 : 2]);
    GSList *stack = g_hash_table_lookup(stacks, thread);
    g_hash_table_steal(stacks, thread);
    if (letter != 'M')
        g_assert_cmpuint(GPOINTER_TO_SIZE(stack->data), ==, numbers[0]);
    g_hash_table_insert(stacks, thread,
                        letter == 'M' ? g_slist_prepend(stack, GSIZE_TO_POINTER(numbers[0]))
                                      : g_slist_delete_link(stack, stack));
}

/* How many objects are alive before each allocation, and at the end. */
static GArray *follow_elephant_tracks(char **lines) {
    g_autoptr(GHashTable) heap = g_hash_table_new_full(NULL, NULL, NULL, free_object);
    g_autoptr(GHashTable) stacks =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free);
    GArray *alive = g_array_new(FALSE, FALSE, sizeof(guint));
    object *statics = add_object(heap, 0);
    for (; *lines; lines++) {
        unsigned long n[5];
        read_numbers(*lines, 16, n);
        if (strchr("NAIP", **lines)) {
            g_array_append_vals(alive, &(guint){g_hash_table_size(heap) - 1}, 1);
            add_object(heap, n[0]);
        } else if (**lines == 'D') {
            g_assert_true(g_hash_table_remove(heap, GSIZE_TO_POINTER(n[0])));
        } else if (**lines == 'U') {
            GHashTable *slots = (n[1] ? named(heap, n[1]) : statics)->slots;
            g_assert_cmpuint(GPOINTER_TO_SIZE(g_hash_table_lookup(slots, GSIZE_TO_POINTER(n[3]))),
                             ==, n[0]);
            g_assert_true(named(heap, n[0]) && named(heap, n[2]));
            g_hash_table_insert(slots, GSIZE_TO_POINTER(n[3]), GSIZE_TO_POINTER(n[2]));
        } else {
            g_assert_nonnull(named(heap, n[1]));
            follow_call(stacks, **lines, n);
        }
    }
    return g_array_append_vals(alive, &(guint){g_hash_table_size(heap) - 1}, 1);
}

static void mark(GHashTable *heap, object *reached, unsigned round) {
    if (!reached || reached->mark == round)
        return;
    reached->mark = round;
    GHashTableIter slots;
    void *target;
    for (g_hash_table_iter_init(&slots, reached->slots);
         g_hash_table_iter_next(&slots, NULL, &target);)
        mark(heap, named(heap, GPOINTER_TO_SIZE(target)), round);
}

static guint collect(GHashTable *heap, unsigned round) {
    GHashTableIter all;
    void *each;
    for (g_hash_table_iter_init(&all, heap); g_hash_table_iter_next(&all, NULL, &each);)
        mark(heap, ((object *)each)->roots ? each : NULL, round);
    for (g_hash_table_iter_init(&all, heap); g_hash_table_iter_next(&all, NULL, &each);) {
        if (((object *)each)->mark != round)
            g_hash_table_iter_remove(&all);
    }
    return g_hash_table_size(heap);
}

/* One format states deaths, and the other leaves them to a collector: they must agree. */
static void test_deaths_agree(void) {
    g_autoptr(GArray) alive =
        follow_elephant_tracks(lines_of(file_text(exported("elephant-tracks", "attic.et", NULL))));
    g_autoptr(GHashTable) heap = g_hash_table_new_full(NULL, NULL, NULL, free_object);
    guint born = 0;
    for (char **line = lines_of(file_text(exported("tracefilesim", "attic.trace", NULL)));
         **line != '%'; line++) {
        unsigned long n[5];
        read_numbers(*line, 10, n);
        if (**line == 'a') {
            if (g_test_rand_int_range(0, 300) == 0)
                g_assert_cmpuint(collect(heap, born + 1), ==, g_array_index(alive, guint, born));
            add_object(heap, n[1]);
            born++;
        } else if (**line == 'w') {
            named(heap, n[3]);
            g_hash_table_insert(named(heap, n[1])->slots, GSIZE_TO_POINTER(n[2]),
                                GSIZE_TO_POINTER(n[3]));
        } else {
            g_assert_cmpuint(named(heap, n[1])->roots, ==, **line == '-');
            named(heap, n[1])->roots = **line == '+';
        }
    }
    g_assert_cmpuint(born + 1, ==, alive->len);
    g_assert_cmpuint(collect(heap, born + 1), ==, g_array_index(alive, guint, born));
    g_assert_cmpint(g_hash_table_size(heap), ==, live_objects());
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/export-peers/visualvm", test_visualvm);
    g_test_add_func("/export-peers/pprof", test_pprof);
    g_test_add_func("/export-peers/tracefilesim", test_tracefilesim);
    g_test_add_func("/export-peers/deaths-agree", test_deaths_agree);
    return g_test_run();
}
