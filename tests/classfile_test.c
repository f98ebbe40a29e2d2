/* The rewriter on real class files, whole and broken. Whether its output is right is for the tests
 * that run it in a JVM. */
#include "classfile/rewrite.h"
#include "support/rewriting.h"
#include "support/run.h"

#include <string.h>

enum {
    SEED = 17,
    CUTS = 100,              /* of each file */
    MUTATED_BYTES = 2 << 20, /* each file is mutated until so much has been rewritten */
    MOST_MUTANTS = 200,
};

/* Those that the rewriter treats specially, and some with switches, handlers and long methods. */
#define JDK_CLASSES                                                                                \
    "regex:/java.base/java/(lang/(Object|Class|ClassLoader|Thread|Throwable|ref/Reference|"        \
    "reflect/Array|invoke/MethodHandleNatives)|util/(HashMap|regex/Pattern|"                       \
    "concurrent/ConcurrentHashMap))\\.class"

static GPtrArray *class_files;

static rewritten rewrite_bytes(GBytes *bytes) {
    return rewrite(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static void read_class_files(void) {
    const char *directory = scratch_path("");
    assert_status(run_command("env", "-C", directory, BUILD_JDK "/bin/jar", "xf",
                              BUILD_DIR "/tests/programs.jar"),
                  0);
    assert_status(run_command(BUILD_JDK "/bin/jimage", "extract", "--dir", directory, "--include",
                              JDK_CLASSES, BUILD_JDK "/lib/modules"),
                  0);
    const char *found =
        run_command("sh", "-c", "find \"$0\" -name '*.class' | LC_ALL=C sort", directory).out;
    assert_contains(found, "java/lang/Object.class");
    assert_contains(found, "escapes/Construction.class");
    g_auto(GStrv) paths = g_strsplit(found, "\n", -1);
    class_files = g_ptr_array_new();
    for (char **path = paths; **path; path++) {
        char *bytes;
        size_t size;
        g_assert_true(g_file_get_contents(*path, &bytes, &size, NULL));
        g_ptr_array_add(class_files, g_bytes_new_take(bytes, size));
    }
}

static rewritten assert_final(GBytes *result) {
    rewritten again = rewrite_bytes(result);
    g_assert_null(again.result);
    return again;
}

static void test_rewriting_twice(void) {
    guint changed = 0;
    for (guint i = 0; i < 2 * class_files->len; i++) {
        is_all_application = i % 2;
        rewritten first = rewrite_bytes(class_files->pdata[i / 2]);
        g_assert_false(first.was_left_alone);
        if (!first.result)
            continue;
        changed++;
        g_assert_false(assert_final(first.result).was_left_alone);
        g_autoptr(GBytes) repeated = rewrite_bytes(class_files->pdata[i / 2]).result;
        g_assert_true(g_bytes_equal(repeated, first.result));
        g_bytes_unref(first.result);
    }
    g_assert_cmpuint(changed, >, class_files->len);
}

static void test_truncations(void) {
    for (guint i = 0; i < class_files->len; i++) {
        size_t size;
        const void *bytes = g_bytes_get_data(class_files->pdata[i], &size);
        size_t stride = size / CUTS + 1;
        for (size_t lost = 1; lost <= size; lost += lost < 16 ? 1 : stride)
            g_assert_true(rewrite(bytes, size - lost).was_left_alone);
    }
    g_assert_true(rewrite("", 0).was_left_alone);
}

/* Half of them fall in the file's second half, which is mostly code. */
static void mutate(GRand *random, uint8_t *bytes, size_t size) {
    static const uint8_t extremes[] = {0, 1, 0x7f, 0x80, 0xff};
    int32_t from = g_rand_boolean(random) ? (int32_t)size / 2 : 0;
    uint8_t *victim = &bytes[g_rand_int_range(random, from, (int32_t)size)];
    switch (g_rand_int_range(random, 0, 3)) {
    case 0:
        *victim = extremes[g_rand_int_range(random, 0, sizeof extremes)];
        break;
    case 1:
        *victim += g_rand_boolean(random) ? 1 : -1;
        break;
    default:
        *victim = (uint8_t)g_rand_int(random);
    }
}

/* `-m thorough` tries many more, from the seed that GLib prints and takes back with --seed. */
static void test_mutations(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(g_test_thorough() ? g_test_rand_int() : SEED);
    guint tried = 0, refused = 0, changed = 0;
    for (guint i = 0; i < class_files->len; i++) {
        size_t size;
        const void *bytes = g_bytes_get_data(class_files->pdata[i], &size);
        g_autoptr(GBytes) intact = rewrite(bytes, size).result;
        size_t count = MIN(MUTATED_BYTES / size, MOST_MUTANTS) * (g_test_thorough() ? 50 : 1);
        for (; intact && count > 0; count--, tried++) {
            g_autofree uint8_t *mutant = g_memdup2(bytes, size);
            for (int flaws = g_rand_int_range(random, 1, 4); flaws > 0; flaws--)
                mutate(random, mutant, size);
            is_all_application = count % 2;
            rewritten ending = rewrite(mutant, size);
            refused += ending.was_left_alone;
            changed += ending.result != NULL;
            if (ending.result) {
                assert_final(ending.result);
                g_bytes_unref(ending.result);
            }
        }
        is_all_application = false;
    }
    g_test_message("%u mutants: %u left alone, %u rewritten", tried, refused, changed);
    g_assert_cmpuint(refused, >, tried / 10);
    g_assert_cmpuint(changed, >, tried / 10);
    /* The rest have lost all that there was to report, such as the name "Code". */
    g_assert_cmpuint(tried - refused - changed, <, tried / 20);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    read_class_files();
    g_test_add_func("/classfile/rewriting-twice", test_rewriting_twice);
    g_test_add_func("/classfile/truncations", test_truncations);
    g_test_add_func("/classfile/mutations", test_mutations);
    return g_test_run();
}
