/* A disk that stalls or runs low stops the recording, never the program. See preload/bad_disk.c. */
#include "support/digest.h"
#include "support/jvm.h"

#include <sys/stat.h>

#define MEGABYTES(count) ((gint64)(count) << 20)
#define CHURN WORDS("Churn", "2000000", "10000")

/* The agent looks at the disk between batches of writes. */
static const gint64 overshoot = MEGABYTES(8);

static const char *set(const char *name, gint64 bytes) {
    return text_of("%s=%" G_GINT64_FORMAT, name, bytes);
}

static words on_disk(words settings, words command) {
    words preload = WORDS("env", "LD_PRELOAD=" BUILD_DIR "/tests/libtest-bad-disk.so");
    return concat_words(concat_words(preload, settings), command);
}

static child start_stalling(gint64 at, const char *trace, words program) {
    return child_start(
        on_disk(WORDS(set("DISK_STALLS_AT", at)), agent_command(trace, "", program)));
}

static void expect_stopped(outcome result, words program, const char *trace, const char *cause) {
    assert_status(result, 0);
    g_assert_cmpstr(result.out, ==, plain_output(program));
    assert_contains(result.err, text_of("inquest: recording stopped: the disk under %s ", trace));
    assert_contains(result.err, cause);
}

/* Each takes some seconds to give up, so they run side by side. */
static void test_stall(void) {
    const char *at_start = scratch_path("app.inq");
    const char *midway = scratch_path("app.inq");
    const char *at_exit = scratch_path("app.inq");
    child starting = start_stalling(0, at_start, WORDS("Hello"));
    child running = start_stalling(MEGABYTES(2), midway, CHURN);
    child exiting = start_stalling(4096, at_exit, WORDS("Hello"));
    expect_stopped(child_finish(&starting), WORDS("Hello"), at_start, "has stalled");
    expect_stopped(child_finish(&running), CHURN, midway, "has taken nothing");
    expect_stopped(child_finish(&exiting), WORDS("Hello"), at_exit, "has stalled");

    const digest *written = digest_trace(midway);
    g_assert_cmpint(inq_trace_status(written->trace), ==, INQ_INCOMPLETE);
    g_assert_cmpuint(count_events(written, INQ_ALLOC, "Churn$Node"), >, 0);
}

typedef struct disk {
    gint64 size, reserve;
} disk;

static const disk small_disk = {MEGABYTES(2000), MEGABYTES(100)};
static const disk large_disk = {MEGABYTES(100000), MEGABYTES(256)};

static outcome record_with_room(const disk *on, gint64 room, gint64 max_size, const char *trace) {
    words settings = WORDS(set("DISK_SIZE", on->size), set("DISK_FREE", on->reserve + room));
    return run_words(on_disk(settings, agent_command(trace, set("max-size", max_size), CHURN)));
}

/* -1 if there is no such file. */
static gint64 size_of(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 ? about.st_size : -1;
}

static void test_one_window_stops_at_the_reserve(gconstpointer on) {
    const char *trace = scratch_path("app.inq");
    const gint64 room = MEGABYTES(2);
    outcome result = record_with_room(on, room, MEGABYTES(1000), trace);
    expect_stopped(result, CHURN, trace, "is down to its reserve");
    g_assert_cmpint(size_of(trace), >=, room - 4096);
    g_assert_cmpint(size_of(trace), <=, room + overshoot);
    assert_contains(inq_trace_problem(digest_trace(trace)->trace), "is down to its reserve");
}

/* The whole recording fits in max-size, but not on the disk. */
static void test_old_windows_make_room(void) {
    const char *trace = scratch_path("app.inq");
    gint64 whole = size_of(record_java("", CHURN).trace);
    gint64 room = whole * 85 / 100;
    outcome result = record_with_room(&small_disk, room, whole * 115 / 100, trace);
    assert_status(result, 0);
    g_assert_cmpstr(result.err, ==, "");

    gint64 kept = 0;
    const char *newest = NULL;
    for (int n = 1; n < 100; n++) {
        gint64 size = size_of(nth_trace(trace, n));
        kept += MAX(size, 0);
        newest = size < 0 ? newest : nth_trace(trace, n);
    }
    g_assert_cmpint(size_of(trace), ==, -1);
    g_assert_cmpint(kept, <=, room + MEGABYTES(1) / 8);
    g_assert_cmpint(inq_trace_status(digest_trace(newest)->trace), ==, INQ_COMPLETE);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/disk/stall", test_stall);
    g_test_add_data_func("/disk/reserve/small", &small_disk, test_one_window_stops_at_the_reserve);
    g_test_add_data_func("/disk/reserve/large", &large_disk, test_one_window_stops_at_the_reserve);
    g_test_add_func("/disk/reserve/old-windows", test_old_windows_make_room);
    return g_test_run();
}
