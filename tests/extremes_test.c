/* A program at the JVM's limits behaves as it does unrecorded, and its trace is exact. With
 * `-m slow` it goes all the way. */
#include "support/digest.h"
#include "support/jvm.h"

typedef struct extreme {
    const char *name, *flag;
    int count, slow_count;
    int status;
    bool counts_links; /* it makes `count` of them */
} extreme;

static const extreme extremes[] = {
    {"heap", .flag = "-Xmx10m"},
    {"array", .flag = "-Xmx24m"},
    {"direct", .flag = "-XX:MaxDirectMemorySize=4m"},
    {"metaspace", .flag = "-XX:MaxMetaspaceSize=24m"},
    {"overflow", "-Xss400k", 5, .slow_count = 500},
    {"die-of-overflow", "-Xss400k", .status = 1},
    {"halt", "-ea", 10000, 10000, .status = 7, .counts_links = true},
    {"platform", "-Xss256k", 200, .slow_count = 10000},
    {"virtual", "-Xmx4g", 1000, .slow_count = 1000000},
    {"redefine", NULL, 2, .slow_count = 40},
    {"unload", "-ea", 2000, .slow_count = 200000},
};

static void test_extreme(gconstpointer data) {
    const extreme *chosen = data;
    bool is_virtual = g_str_equal(chosen->name, "virtual");
    if (is_virtual && jdk_version() < 21) {
        g_test_skip("virtual threads need JDK 21");
        return;
    }
    int count = g_test_slow() ? chosen->slow_count : chosen->count;
    const char *flag = chosen->flag ? chosen->flag : java_agent_option("Extremes", "");
    words program =
        WORDS(flag, SHORT_BACKTRACES, text_of("-Dcount=%d", count), "Extremes", chosen->name);
    const char *trace = scratch_path("app.inq");
    outcome plain = run_words(java_command(program));
    outcome recorded = run_words(agent_command(trace, "strict,verify", program));
    assert_status(plain, chosen->status);
    assert_status(recorded, chosen->status);
    g_assert_cmpstr(recorded.out, ==, plain.out);
    /* Where a stack overflows differs from run to run. */
    g_assert_cmpmem(recorded.err, strcspn(recorded.err, "\n"), plain.err, strcspn(plain.err, "\n"));
    g_assert_null(strstr(recorded.err, "nquest"));

    json_t *verdict = expect_exact_while_parked(trace, is_virtual ? count : 0);
    g_assert_true(json_is_true(json_object_get(verdict, "complete")));
    if (chosen->counts_links)
        expect_events(digest_trace(trace), count, INQ_ALLOC, "Extremes$Link");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(extremes); i++)
        g_test_add_data_func(text_of("/extremes/%s", extremes[i].name), &extremes[i], test_extreme);
    return g_test_run();
}
