/* `crash` and `threads` on files of extreme shapes: each is read in linear time, or refused. */
#include "support/capped.h"
#include "support/hs_err.h"

#define BANNER "Full thread dump OpenJDK (21):\n\n"
#define AT "\tat a.B.m(B.java:1)\n"
#define DUMP_END "JNI global refs: 1\n"
#define RUNNING "\"a\" #1 tid=0x1 nid=0x1\n   java.lang.Thread.State: RUNNABLE\n"
#define BLOCKED(id, wanted)                                                                        \
    "\"t\" #" id " tid=0x1 nid=0x1\n   java.lang.Thread.State: BLOCKED\n" AT                       \
    "\t- waiting to lock <0x" wanted "> (a a.B)\n\t- locked <0x" id "> (a a.B)\n\n"
#define CRASH SEGV JVM FRAME("C  [libshop.so+0x10]") JAVA_THREAD("native")

/* A file is `head`, `count` times `piece`, and `tail`. Each @ in a piece is its number, and each %
 * the next one's. */
typedef struct shape {
    const char *name, *command, *head, *piece, *tail;
    unsigned count;
    const char *said;
} shape;

static const shape large[] = {
    {"lock-chain", "threads", BANNER, BLOCKED("@", "%"), DUMP_END, 50000, "49,999"},
    {"locks-of-one-thread", "threads", BANNER RUNNING, AT "\t- locked <0x@> (a a.B)\n",
     "\n" BLOCKED("999999", "7") DUMP_END, 100000, "blocks 1 thread"},
    {"locks-alike-below", "threads", BANNER, BLOCKED("@00000000", "1"), DUMP_END, 50000, "50,000"},
    {"passing-deadlocks", "threads", "",
     BANNER RUNNING BLOCKED("2", "3") BLOCKED("3", "2") DUMP_END BANNER RUNNING BLOCKED("2", "4")
         BLOCKED("3", "2") DUMP_END,
     "", 9000, "Of 9000 dumps with deadlocks"},
    {"long-name", "threads", BANNER "\"", "abcdef-", "\" #1 tid=0x1 nid=0x1\n" DUMP_END, 200000,
     "abcdef"},
    {"libraries", "crash", CRASH PROCESS "Dynamic libraries:\n",
     "@000-%000 r-xp 00000000 08:01 5 /opt/lib@.so\n", END, 80000, "libshop.so"},
    {"long-method", "crash", CRASH "Java frames:\nj  ", "a.", "m()V\n", 500000, "libshop.so"},
};

static const shape too_large[] = {
    {"dumps", "threads", "", BANNER RUNNING, "", 20001,
     "line 80001: cannot read from here on: the "
     "file has over 20,000 thread dumps"},
    {"frames", "threads", BANNER RUNNING, "\tat a.b()\n", "", 1000001, "over 1,000,000 frames"},
    {"frames-in-json", "threads", "{\"threadDump\":{\"threads\":[{\"stack\":[", "\"a.b()\",", "",
     1000001, "over 1,000,000 frames"},
    {"lines", "crash", CRASH, "#\n", "", 2000001, "over 2,000,000 lines"},
    {"reports", "crash", "", FATAL, "", 20001, "over 20,000 crash reports"},
};

static const char *file_of(const shape *wanted) {
    g_autoptr(GString) text = g_string_new(wanted->head);
    for (unsigned i = 1; i <= wanted->count; i++) {
        for (const char *at = wanted->piece; *at; at++) {
            if (*at == '@' || *at == '%')
                g_string_append_printf(text, "%u", i + (*at == '%'));
            else
                g_string_append_c(text, *at);
        }
    }
    return scratch_file(wanted->name, g_string_append(text, wanted->tail)->str);
}

static void test_large(gconstpointer data) {
    const shape *wanted = data;
    const char *path = file_of(wanted);
    outcome result = run_capped(MODEST_CAPS, wanted->command, path);
    assert_status(result, 0);
    assert_contains(result.out, wanted->said);
    assert_status(run_capped(MODEST_CAPS, wanted->command, "--redact", scratch_path("copy"), path),
                  0);
}

/* What came before the limit is still reported. */
static void test_too_large(gconstpointer data) {
    const shape *wanted = data;
    outcome result = run_capped(((caps){512, 10}), wanted->command, file_of(wanted));
    assert_status(result, 2);
    assert_contains(result.err, wanted->said);
    assert_contains(result.out, wanted->name);
}

static void test_too_many_threads(void) {
    if (!g_test_slow()) {
        g_test_skip("it takes 2 GB");
        return;
    }
    const char *path =
        file_of(&(shape){"threads", "threads", BANNER, "\"a\" tid=0x1\n", "", 10000001, NULL});
    outcome result = run_capped(((caps){4096, 60}), "threads", path);
    assert_status(result, 2);
    assert_contains(result.err, "over 10,000,000 threads");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(large); i++)
        g_test_add_data_func(text_of("/log-limits/large/%s", large[i].name), &large[i], test_large);
    for (size_t i = 0; i < G_N_ELEMENTS(too_large); i++)
        g_test_add_data_func(text_of("/log-limits/too-many/%s", too_large[i].name), &too_large[i],
                             test_too_large);
    g_test_add_func("/log-limits/too-many/threads", test_too_many_threads);
    return g_test_run();
}
