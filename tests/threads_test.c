/* `inquest threads` on dumps in each dialect, whole and damaged. */
#include "support/hangs.h"
#include "threads/reader.h"
#include "threads/threads.h"

#include <unistd.h>

#define BANNER "Full thread dump OpenJDK 64-Bit Server VM (21.0.1+12-29 mixed mode, sharing):\n\n"
#define END "JNI global refs: 15, weak refs: 0\n\n"
#define THREAD(name, id, state)                                                                    \
    "\"" name "\" #" #id " [9" #id "] prio=5 os_prio=31 cpu=1,50ms elapsed=2.00s tid=0x7f0" #id    \
    " nid=9" #id " runnable  [0x0]\n   java.lang.Thread.State: " state "\n"
#define WAITS "\tat java.lang.Object.wait(java.base@21/Native Method)\n"
#define PARKS "\tat jdk.internal.misc.Unsafe.park(java.base@21/Native Method)\n"
#define AT "\tat a.B.m(B.java:1)\n"
#define LOCK(verb, address) "\t- " verb " <0x0" #address "> (a a.B)\n"

/* clang-format off */
/* In each, "a" and "b" are deadlocked. */
static const struct {
    const char *format, *text;
} deadlocks[] = {
    {"hotspot_text",
     "77:\n2025-11-12 23:09:05\n" BANNER "Threads class SMR info:\n0x01, 0x02,\n}\n\n"
     THREAD("a", 1, "BLOCKED") AT LOCK("waiting to lock", 1) LOCK("locked", 2) "\n"
     THREAD("b", 2, "BLOCKED") AT LOCK("waiting to lock", 2) LOCK("locked", 1) "\n" END},
    {"hotspot_text",
     "\"a\" prio=5 tid=0x01 nid=0x1 waiting for monitor entry\n"
     " - a.B.m(int) @bci=3, line=1 (Interpreted frame)\n" LOCK("waiting to lock", 1) LOCK("locked", 2)
     "\"b\" prio=5 tid=0x02 nid=0x2 waiting for monitor entry\n" AT LOCK("waiting to lock", 2) LOCK("locked", 1)},
    {"visualvm_jmx",
     "\"a\" - Thread t@1\n   java.lang.Thread.State: BLOCKED\n" AT
     "\t- waiting to lock <1f> (a a.B) owned by \"b\" t@2\n\t- locked a.B@2f\n\n"
     "\"b\" - Thread t@2\n   java.lang.Thread.State: BLOCKED on a.B@2f owned by: a\n" AT},
    {"jconsole_jmx",
     "\"a\" id=1 in BLOCKED on lock=a.B@1f\n     owned by b id=2\n" AT "\n"
     "\"b\" id=2 state=BLOCKED\n    - waiting to lock <0x2f> (a a.B)\n     owned by a id=1\n" AT},
    {"thread_info",
     "12:00:01 WARN a.Watchdog - \"a\" prio=5 Id=1 BLOCKED on a.B@1f owned by \"b\" Id=2\n"
     "\tat app//a.B.m(B.java:1)\n\t-  blocked on a.B@1f\n\n"
     "\"b\" daemon prio=5 Id=2 WAITING on a.Sync@2f owned by \"a\" Id=1\n" PARKS
     "\t-  waiting on a.Sync@2f\n" AT},
    {"dump_to_file_text",
     "77\n2026-01-25T15:46:04.439828Z\n26+1\n\n#1 \"a\" virtual WAITING 2026-01-25T15:46:04Z\n" PARKS
     "    - parking to wait for <a.Sync@1f>, owner #2\n" AT "    - locked <a.B@2f>\n\n"
     "#2 \"b\" virtual BLOCKED 2026-01-25T15:46:04Z\n" AT "    - waiting to lock <a.B@2f>\n\n"},
    {"json",
     "{\"threadDump\":{\"processId\":77,\"threadContainers\":[{\"owner\":null,\"threads\":["
     "{\"tid\":1,\"name\":\"\\u0061\",\"state\":\"WAITING\",\"parkBlocker\":{\"object\":\"a.Sync@1f\","
     "\"owner\":2},\"stack\":[\"java.base\\/jdk.internal.misc.Unsafe.park(Native Method)\"],"
     "\"monitorsOwned\":[{\"depth\":0,\"locks\":[null,\"a.B@2f\"]}]},{\"tid\":\"2\",\"name\":\"b\","
     "\"state\":\"BLOCKED\",\"blockedOn\":\"a.B@2f\",\"stack\":[\"a.B.m(B.java:1)\"]}]}]}}"},
    {"actuator_json",
     "{\n\"threads\": [{\"threadName\":\"a\",\"threadId\":1,\"lockName\":\"a.B@1f\",\"lockOwnerId\":2,"
     "\"threadState\":\"BLOCKED\",\"stackTrace\":[{\"methodName\":\"m\",\"fileName\":\"B.java\","
     "\"lineNumber\":1,\"className\":\"a.B\"}],\"lockedMonitors\":[{\"className\":\"a.B\","
     "\"identityHashCode\":47,\"lockedStackDepth\":0,\"lockedStackFrame\":{\"className\":\"c.D\"}}]},\n"
     "{\"threadName\":\"b\",\"threadId\":2,\"lockName\":\"a.B@2f\",\"lockOwnerId\":-1,"
     "\"threadState\":\"BLOCKED\",\"stackTrace\":[]}]}\n"},
    {"javacore",
     "1TISIGINFO     Dump Event\n3XMTHREADINFO      \"a\" J9VMThread:0x10, state:B, prio=5\n"
     "3XMTHREADBLOCK     Blocked on: a/B@0x1F Owned by: \"b\" (J9VMThread:0x20, java/lang/Thread:0x3)\n"
     "4XESTACKTRACE                at a/B.m(B.java:1(Compiled Code))\n"
     "5XESTACKTRACE                   (entered lock: a/B@0x2F, entry count: 1)\n"
     "3XMTHREADINFO      \"b\" J9VMThread:0x20, state:B, prio=5\n"
     "3XMTHREADBLOCK     Blocked on: a/B@0x2F Owned by: <unknown>\n"},
};
/* clang-format on */

static json_t *report_on(const char *text) {
    return threads_report(WORDS(scratch_file("dump", text)));
}

static void test_dialects(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(deadlocks); i++) {
        const char *path = scratch_file("dump", deadlocks[i].text);
        const json_t *found = threads_report(WORDS(path));
        const json_t *dump = report_dump(found, 0);
        g_assert_cmpstr(json_string_value(json_object_get(dump, "format")), ==,
                        deadlocks[i].format);
        g_assert_cmpint(json_count(dump, "thread_count"), ==, 2);
        g_assert_cmpint(json_count(dump, "lock_cycles"), ==, 1);
        expect_finding(found, "deadlock", "a");
        assert_contains(keep(json_dumps(found, 0)), "a.B.m(");
        expect_same_when_redacted(path);
    }
}

static void test_headers(void) {
    g_autoptr(input) in = input_open(scratch_file(
        "dump", BANNER THREAD("say \"hi\" #7 prio=1", 1, "RUNNABLE") AT
        "\n"
        "\"two\nlines\" #2 prio=5 tid=0x2 nid=0x1f runnable\n\n"
        "\"carrier\" #3 [5] daemon prio=5 os_prio=0 cpu=1.00ms elapsed=1.00s tid=0x3  [0x7f]\n"
        "   Carrying virtual thread #9\n" AT "   Mounted virtual thread #9\n" AT AT "\n"
        "\"VM Thread\" os_prio=31 cpu=13.36ms elapsed=173.52s tid=0x4 nid=17923 runnable  "
        "\n\n" END));
    g_autoptr(dump_set) set = dump_set_new();
    g_assert_cmpuint(threads_read(in, set), ==, 1);
    const GPtrArray *all = ((thread_dump *)set->dumps->pdata[0])->threads;
    dump_thread **threads = (dump_thread **)all->pdata;
    g_assert_cmpuint(all->len, ==, 5);
    g_assert_cmpstr(threads[0]->name, ==, "say \"hi\" #7 prio=1");
    g_assert_true(threads[0]->id == 1 && threads[0]->os_id == 91 &&
                  threads[0]->cpu_nanos == 1500000);
    g_assert_cmpstr(threads[1]->name, ==, "two\nlines");
    g_assert_cmpuint(threads[1]->os_id, ==, 0x1f);
    g_assert_true(threads[2]->carried_id == 9 && threads[2]->stack->depth == 1);
    g_assert_true(threads[3]->is_virtual && threads[3]->stack->depth == 2);
    g_assert_true(!threads[4]->is_java && threads[4]->os_id == 17923);
}

static void test_names_over_several_lines(void) {
    for (words name = WORDS("say \"hi\"\nagain", "a\n\nb\"\nc", "a\"\n", "a\"\nb\"\nc",
                            "SELECT\n\t  x\nFROM y");
         *name; name++) {
        for (words dump =
                 WORDS(text_of("#1 \"%s\" virtual\n      a.B.m(B.java:1)\n", *name),
                       text_of("#1 \"%s\" virtual RUNNABLE 2026-01-25T15:46:04Z\n" AT, *name),
                       text_of(BANNER THREAD("%s", 1, "RUNNABLE") AT END, *name));
             *dump; dump++) {
            g_autoptr(input) in = input_open(scratch_file("dump", *dump));
            g_autoptr(dump_set) set = dump_set_new();
            g_assert_cmpuint(threads_read(in, set), ==, 1);
            const GPtrArray *all = ((thread_dump *)set->dumps->pdata[0])->threads;
            const dump_thread *thread = all->pdata[0];
            g_assert_cmpstr(thread->name, ==, *name);
            g_assert_true(all->len == 1 && thread->stack->depth == 1);
            g_assert_true(thread->is_virtual == (**dump == '#'));
        }
    }
}

static void test_double_spaced(void) {
    const json_t *found =
        report_on("#1 \"a\"\n\n      a.B.m(B.java:1)\n\n\nINFO c.D.n(D.java:2)\n");
    assert_contains(keep(json_dumps(found, 0)), "\"frames\": [\"a.B.m(B.java:1)\"]");
}

static void test_any_margin(void) {
    g_auto(GStrv) lines = g_strsplit(deadlocks[0].text, "\n", -1);
    for (int is_quoted = 0; is_quoted < 2; is_quoted++) {
        g_autoptr(GString) log = g_string_new(NULL);
        for (int i = 0; lines[i]; i++) {
            const char *margin = is_quoted ? ">" : text_of("12:00:01,%03d INFO [main] a.Dump -", i);
            g_string_append_printf(log, "%s%s%s\n", margin, *lines[i] ? " " : "", lines[i]);
        }
        const json_t *found = report_on(text_of("%s%s%s", log->str, log->str, deadlocks[0].text));
        for (size_t i = 0; i < 3; i++)
            g_assert_cmpint(json_count(report_dump(found, i), "lock_cycles"), ==, 1);
        g_assert_null(finding_about(found, "incomplete_dump", NULL));
    }
}

static void test_numbered_lines(void) {
    static const size_t dialects[] = {0, 2, 5, 6};
    for (size_t i = 0; i < G_N_ELEMENTS(dialects); i++) {
        g_autoptr(GString) text = g_string_new(deadlocks[dialects[i]].text);
        g_string_replace(text, "{\"t", "{\n\"t", 0);
        g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
        g_string_truncate(text, 0);
        for (int number = 0; lines[number]; number++)
            g_string_append_printf(text, "%d: %s\n", number + 97, lines[number]);
        const json_t *dump = report_dump(report_on(text->str), 0);
        g_assert_cmpint(json_count(dump, "lock_cycles"), ==, 1);
        if (i == 0)
            assert_contains(json_string_value(json_object_get(dump, "time")), "23:09:05");
    }
}

static void test_typeset(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(deadlocks); i++) {
        g_autoptr(GString) text = g_string_new(deadlocks[i].text);
        g_string_replace(text, "\n\"", "\n\u201c", 0);
        g_string_replace(text, " \"", " \u201c", 0);
        g_string_replace(text, "\"", "\u201d", 0);
        g_string_replace(text, "- ", "\u2013 ", 0);
        expect_finding(report_on(text->str), "deadlock", "a");
    }
    const json_t *plain = report_on(BANNER THREAD("\u201ca\u2013b\u201d", 1, "RUNNABLE") AT END);
    assert_contains(keep(json_dumps(plain, 0)), "\u201ca\u2013b\u201d");
}

static void test_html_escapes(void) {
    const char *escaped = keep(g_markup_escape_text(deadlocks[0].text, -1));
    expect_finding(report_on(escaped), "deadlock", "a");
}

/* Each has a byte order mark, and the second says no more than the first. */
static void test_joined_copies(void) {
    const char *text = deadlocks[5].text;
    const json_t *found = report_on(text_of("\uFEFF%s\uFEFF%s", text, text));
    g_assert_cmpint(json_count(report_dump(found, 1), "pid"), ==, 77);
    assert_contains(expect_finding(found, "deadlock", "a"), "\"likely\"");
    text = deadlocks[6].text;
    found = report_on(text_of("\uFEFF%s\uFEFF%s", text, text));
    g_assert_cmpint(json_count(report_dump(found, 1), "lock_cycles"), ==, 1);
}

/* No carrier is busy, as when all virtual threads are deadlocked on JDK 25. */
static void test_unlisted_virtual_threads(void) {
#define UNBLOCKER THREAD("VirtualThread-unblocker", 1, "RUNNABLE")
    assert_contains(run_inquest("threads", scratch_file("dump", BANNER UNBLOCKER END)).out,
                    "cannot decide");
    const json_t *found =
        report_on(BANNER UNBLOCKER THREAD("b", 2, "BLOCKED") AT LOCK("waiting to lock", 1) END);
    assert_contains(expect_finding(found, "hidden_owner", "b"), "A virtual thread may hold it");
}

static void test_numbers_in_usual_names(void) {
    const char *copy = expect_same_when_redacted(scratch_file(
        "dump",
        BANNER THREAD("Thread-918273645", 1, "NEW") THREAD("pool-4711-thread-1", 2, "NEW")
            THREAD("pool-4711-thread-2", 3, "NEW") THREAD("http-nio-8080-exec-200", 4, "NEW") END));
    for (words name = WORDS("Thread-10001", "pool-10002-thread-1", "pool-10002-thread-2",
                            "http-nio-8080-exec-200");
         *name; name++)
        assert_contains(copy, text_of("\"%s\"", *name));
}

/* "b" is BLOCKED, and "a" only seems to hold what it wants. */
static void test_false_owners(void) {
    for (words seeming =
             WORDS(THREAD("a", 1, "WAITING") WAITS LOCK("waiting on", 1) AT LOCK("locked", 1),
                   THREAD("a", 1, "WAITING") WAITS
                   "\t- waiting on <no object reference available>\n" AT LOCK("locked", 1),
                   THREAD("a", 1, "WAITING") WAITS AT LOCK("waiting to re-lock in wait()", 1),
                   THREAD("a", 1, "BLOCKED") WAITS LOCK("waiting to re-lock in wait()", 1) AT
                       LOCK("locked", 1),
                   THREAD("a", 1, "RUNNABLE") AT LOCK("eliminated", 1),
                   THREAD("a", 1, "RUNNABLE") AT
                   "\n   Locked ownable synchronizers:\n\t- <0x01> (a a.B)\n");
         *seeming; seeming++) {
        const json_t *found = report_on(text_of(
            BANNER "%s\n" THREAD("b", 2, "BLOCKED") AT LOCK("waiting to lock", 1) END, *seeming));
        g_assert_null(finding_about(found, "blocking_thread", NULL));
        expect_finding(found, "hidden_owner", "b");
    }
    const json_t *parked = report_on(BANNER THREAD("a", 1, "WAITING") PARKS LOCK(
        "parking to wait for ", 1) AT LOCK("locked", 1) END);
    g_assert_cmpint(json_count(report_dump(parked, 0), "lock_cycles"), ==, 0);
    expect_finding(report_on(BANNER THREAD("b", 2, "BLOCKED") AT END), "hidden_owner", "b");
    const json_t *misprinted = report_on(BANNER THREAD("b", 2, "BLOCKED") AT LOCK("locked", 1)
                                             THREAD("a", 1, "RUNNABLE") AT LOCK("locked", 1) END);
    expect_finding(misprinted, "blocking_thread", "a");
}

/* The two dumps name the lock differently, and only a platform thread is in both. */
static void test_merged_dumps(void) {
    const json_t *found = report_on(text_of(
        "7:\n2026-01-25 21:16:04\n%s7\n2026-01-25T15:46:05.4Z\n25+36\n\n%s",
        BANNER THREAD("a", 1, "RUNNABLE") AT
        "\nLocked ownable synchronizers:\n - <0x01>, (a a.B)\n" THREAD("b", 2, "WAITING")
            PARKS LOCK("parking to wait for ", 1) END,
        "#1 \"a\" RUNNABLE\n" AT "#2 \"b\" WAITING\n" PARKS " - parking to wait for <a.B@ff>\n"
        "#3 \"\" virtual WAITING\n" PARKS " - parking to wait for <a.B@ff>\n"));
    g_assert_cmpint(json_count(report_dump(found, 0), "thread_count"), ==, 3);
    g_assert_cmpint(json_count(finding_about(found, "blocking_thread", "a"), "blocked"), ==, 2);
}

/* "a" holds a lock of that class and waits for "v", which waits for an a.B. */
static const json_t *possible_deadlock_holding(const char *class) {
    const json_t *found = report_on(text_of(
        "7:\n2026-01-25 15:46:04\n" BANNER THREAD("a", 1, "BLOCKED") AT LOCK(
            "waiting to lock",
            1) "\nLocked ownable synchronizers:\n - <0x02> (a %s)\n" END
               "7\n2026-01-25T15:46:05.4Z\n25+36\n\n#1 \"a\" BLOCKED\n" AT
               " - waiting to lock <a.M@ee>\n"
               "#2 \"v\" virtual WAITING\n" PARKS " - parking to wait for <a.B@ff>\n"
               " at java.util.concurrent.locks.ReentrantLock.lock(ReentrantLock.java:1)\n" AT
               " - locked <a.M@ee>\n",
        class));
    return finding_about(found, "possible_deadlock", "a");
}

static void test_unclosed_cycle(void) {
    g_assert_nonnull(possible_deadlock_holding("a.B"));
    g_assert_null(possible_deadlock_holding("a.Other"));
}

static void test_connection_pool(void) {
    const json_t *found = report_on(
        BANNER THREAD("a", 1, "TIMED_WAITING") PARKS
        "\tat java.util.concurrent.SynchronousQueue.poll(SynchronousQueue.java:1)\n"
        "\tat com.zaxxer.hikari.util.ConcurrentBag.borrow(ConcurrentBag.java:1)\n" AT END);
    expect_finding(found, "exhausted_connections", "a");
}

static const char *dump_of_workers(int second, int workers) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "2025-11-12 23:09:%02d\n" BANNER, second);
    for (int i = 1; i <= workers; i++)
        g_string_append_printf(text, "\"pool-%d-thread-1\" #%d tid=0x%x nid=0x%x\n" PARKS AT "\n",
                               i, i, i, i);
    return keep(g_string_free(g_string_append(text, END), FALSE));
}

static void test_order_of_files(void) {
    const char *last = scratch_file("dump10", dump_of_workers(10, 45));
    const json_t *found = threads_report(WORDS(scratch_file("dump1", dump_of_workers(1, 5)), last,
                                               scratch_file("dump2", dump_of_workers(2, 25))));
    assert_contains(expect_finding(found, "multiplying", NULL), "5, 25, 45");
    g_assert_cmpint(json_count(report_dump(found, 1), "thread_count"), ==, 45);
}

static void test_inside_logs(void) {
    g_auto(GStrv) lines = g_strsplit(deadlocks[0].text, "\n", -1);
    g_autoptr(GString) log = g_string_new(NULL);
    for (int round = 0; round < 2; round++) {
        g_string_append(log, "web | java.io.IOException: \"x\" failed\nweb | " AT);
        for (char **line = lines; *line; line++)
            g_string_append_printf(log, "web | %s\r\ndb  | " AT, *line);
    }
    const json_t *found = report_on(log->str);
    g_assert_cmpint(json_count(report_dump(found, 1), "lock_cycles"), ==, 1);
    assert_contains(keep(json_dumps(found, 0)), "\"frames\": [\"a.B.m(B.java:1)\"]");

    const char *jmx = deadlocks[4].text;
    found = report_on(text_of("%s\nnext\n\"new\" Id=3 RUNNABLE\n" AT "\n%s", jmx, jmx));
    g_assert_cmpint(json_count(report_dump(found, 0), "thread_count"), ==, 2);
    g_assert_cmpint(json_count(report_dump(found, 1), "thread_count"), ==, 3);
}

static void analyze(const char *path) {
    g_autoptr(input) in = input_open(path);
    g_autoptr(dump_set) set = dump_set_new();
    g_autoptr(report) out = report_new("cut");
    if (threads_read(in, set))
        threads_analyze(set, out);
}

static void cut_everywhere(const char *text, size_t step) {
    const char *path = scratch_file("cut", text);
    for (ssize_t size = (ssize_t)strlen(text); size >= 0; size -= (ssize_t)step) {
        g_assert_cmpint(truncate(path, size), ==, 0);
        analyze(path);
    }
}

static void test_damage(void) {
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(deadlocks); i++) {
        cut_everywhere(deadlocks[i].text, 1);
        g_string_append_printf(all, "%s\n%s\n", deadlocks[i].text, deadlocks[i].text);
    }
    const char *path = scratch_path("mangled");
    for (int round = g_test_slow() ? 50000 : 500; round--;) {
        g_autofree char *text = g_strdup(all->str);
        for (int edits = g_test_rand_int_range(1, 30); edits--;) {
            int length = g_test_rand_int_range(1, 60);
            int room = (int)all->len - length;
            memmove(text + g_test_rand_int_range(0, room), text + g_test_rand_int_range(0, room),
                    (size_t)length);
        }
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
        analyze(path);
    }
    for (words cut = WORDS(BANNER THREAD("a", 1, "RUNNABLE") "\tat a.B",
                           keep(g_strndup(deadlocks[6].text, 300)));
         *cut; cut++) {
        const json_t *found = report_on(*cut);
        expect_finding(found, "incomplete_dump", NULL);
        g_assert_cmpint(json_count(report_dump(found, 0), "thread_count"), >, 0);
        expect_same_when_redacted(scratch_file("cut", *cut));
    }
}

static void test_wrong_input(void) {
    outcome result = run_inquest(
        "threads", scratch_file("log", "# A fatal error has been detected by the Java\n"));
    assert_status(result, 2);
    assert_contains(result.err, "try `inquest crash`");
    result = run_inquest("threads", "missing.txt", scratch_file("dump", deadlocks[0].text));
    assert_status(result, 2);
    assert_contains(result.err, "missing.txt: cannot open");
    assert_contains(result.out, "Deadlock");
    assert_status(run_inquest("threads"), 2);
    assert_contains(run_inquest("threads", "--pid", "0").err, "needs a process id");
    const char *dump = scratch_file("dump", deadlocks[0].text);
    assert_contains(run_inquest("threads", dump, "--redact", dump, "--force").err, "is the input");
}

static const char *column_of(const json_t *found, const char *key) {
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    bool is_known = false;
    for (size_t i = 0; i < json_array_size(json_object_get(found, "dumps")); i++) {
        const json_t *value = json_object_get(report_dump(found, i), key);
        is_known |= !json_is_null(value);
        g_ptr_array_add(values, keep(json_dumps(value, JSON_ENCODE_ANY)));
    }
    g_ptr_array_add(values, NULL);
    return is_known ? keep(g_strjoinv(",", (char **)values->pdata)) : "-";
}

static void test_samples(void) {
    const char *samples = require_samples("threads");
    if (!samples)
        return;
    g_auto(GStrv) rows = g_strsplit(file_text(text_of("%s/expected.tsv", samples)), "\n", -1);
    g_auto(GStrv) keys = g_strsplit(rows[0], "\t", -1);
    for (char **row = rows + 1; *row && **row; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "\t", -1);
        const char *path = text_of("%s/%s", samples, cells[0]);
        const json_t *found = threads_report(WORDS(path));
        assert_contains(column_of(found, "format"), cells[1]);
        g_assert_cmpstr(text_of("%zu", json_array_size(json_object_get(found, "dumps"))), ==,
                        cells[2]);
        for (int i = 3; keys[i + 1]; i++)
            g_assert_cmpstr(column_of(found, keys[i]), ==, cells[i]);
        expect_same_when_redacted(path);
        if (g_test_slow())
            cut_everywhere(file_text(path), strlen(file_text(path)) / 3000 + 1);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/threads/dialects", test_dialects);
    g_test_add_func("/threads/headers", test_headers);
    g_test_add_func("/threads/names-over-several-lines", test_names_over_several_lines);
    g_test_add_func("/threads/double-spaced", test_double_spaced);
    g_test_add_func("/threads/any-margin", test_any_margin);
    g_test_add_func("/threads/typeset", test_typeset);
    g_test_add_func("/threads/numbered-lines", test_numbered_lines);
    g_test_add_func("/threads/html-escapes", test_html_escapes);
    g_test_add_func("/threads/joined-copies", test_joined_copies);
    g_test_add_func("/threads/unlisted-virtual-threads", test_unlisted_virtual_threads);
    g_test_add_func("/threads/numbers-in-usual-names", test_numbers_in_usual_names);
    g_test_add_func("/threads/unclosed-cycle", test_unclosed_cycle);
    g_test_add_func("/threads/false-owners", test_false_owners);
    g_test_add_func("/threads/merged-dumps", test_merged_dumps);
    g_test_add_func("/threads/connection-pool", test_connection_pool);
    g_test_add_func("/threads/order-of-files", test_order_of_files);
    g_test_add_func("/threads/inside-logs", test_inside_logs);
    g_test_add_func("/threads/damage", test_damage);
    g_test_add_func("/threads/wrong-input", test_wrong_input);
    g_test_add_func("/threads/samples", test_samples);
    return g_test_run();
}
