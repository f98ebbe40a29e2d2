/* The trace is exact under each collector and object layout. With `-m thorough`, each of them also
 * runs the benchmark's programs. */
#include "support/digest.h"
#include "support/jvm.h"
#include "workloads.h"

typedef struct configuration {
    const char *name;
    const char *flags[3];
    int only_on; /* a JDK version; 0 for any that takes the flags */
} configuration;

static const configuration configurations[] = {
    {"serial", {"-XX:+UseSerialGC"}, 0},
    {"parallel", {"-XX:+UseParallelGC"}, 0},
    {"g1", {"-XX:+UseG1GC", "-XX:+UseStringDeduplication"}, 0},
    {"shenandoah", {"-XX:+UseShenandoahGC"}, 0},
    {"generational-shenandoah", {"-XX:+UseShenandoahGC", "-XX:ShenandoahGCMode=generational"}, 0},
    {"z", {"-XX:+UseZGC"}, 0},
    {"generational-z", {"-XX:+UseZGC", "-XX:+ZGenerational"}, 21},
    {"compact-headers", {"-XX:+UseCompactObjectHeaders"}, 0},
    {"wide-references", {"-XX:-UseCompressedOops"}, 0},
};

static void test_configuration(gconstpointer data) {
    const configuration *chosen = data;
    if (chosen->only_on && chosen->only_on != jdk_version()) {
        g_test_skip_printf("only JDK %d has this choice", chosen->only_on);
        return;
    }
    if (!require_jvm_flags(chosen->flags))
        return;

    words routes = WORDS(g_test_thorough() ? "-Drounds=10000" : "-Drounds=1000", "escapes.Route");
    static const char *plain;
    if (!plain)
        plain = plain_output(routes);
    recording run = record_java("verify", concat_words(chosen->flags, routes));
    g_assert_cmpstr(run.out, ==, plain);
    expect_exact(run.trace);
    g_assert_cmpuint(count_events(digest_trace(run.trace), INQ_GC_END), >, 0);

    if (g_str_has_suffix(chosen->name, "z"))
        g_assert_cmpstr(record_java("", concat_words(chosen->flags, WORDS("Weaklings"))).out, ==,
                        "done\n");

    for (size_t i = 0; g_test_thorough() && i < G_N_ELEMENTS(workloads); i++) {
        words program = WORDS("-Xmx1g", "-cp", WORKLOADS, workloads[i].main_class, "10");
        expect_faithful("", concat_words(chosen->flags, program));
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(configurations); i++)
        g_test_add_data_func(text_of("/collectors/%s", configurations[i].name), &configurations[i],
                             test_configuration);
    return g_test_run();
}
