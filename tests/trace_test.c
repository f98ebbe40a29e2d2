/* The .inq format: what is written is what is read, whatever happens to the file. */
#include "inquest/trace.h"
#include "trace/chunk.h"
#include "trace/writer.h"

#include <fcntl.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum {
    DEFINED = 40
};

static char *path;

static trace_writer *start_trace(void) {
    trace_writer *writer = trace_writer_new(open(path, O_WRONLY | O_TRUNC | O_CLOEXEC));
    for (uint32_t id = 1; id < DEFINED; id++) {
        inq_event names = {.class_id = id,
                           .field = id,
                           .method = id,
                           .site = id,
                           .line = id,
                           .size = 16,
                           .descriptor = "[[La/B$C;",
                           .holder = "a/B",
                           .name = "m"};
        trace_write_class(writer, &names);
        trace_write_field(writer, &names);
        trace_write_method(writer, &names);
        trace_write_site(writer, &names);
    }
    return writer;
}

static uint64_t random_number(GRand *random) {
    uint64_t bits = (uint64_t)g_rand_int(random) << 30 ^ g_rand_int(random);
    return bits >> (g_rand_boolean(random) ? 59 : g_rand_int_range(random, 0, 62));
}

/* Any happening but a census, which would change the ids that follow it. */
static void make_happening(GRand *random, inq_event *event) {
    static inq_object_id values[50];
    static const char *const texts[] = {"", "text", "\xc3\xa9\n"};
#define RANDOM_KEY (uint32_t) g_rand_int_range(random, 0, INQ_ROOT_KIND_COUNT)
#define RANDOM_FRESH random_number(random)
#define RANDOM_OBJECT random_number(random)
#define RANDOM_NUMBER random_number(random)
#define RANDOM_PLAIN random_number(random)
#define RANDOM_TEXT texts[g_rand_int_range(random, 0, 3)]
#define RANDOM_OBJECTS                                                                             \
    (inq_objects){values, (uint32_t)g_rand_int_range(random, 0, G_N_ELEMENTS(values))}
#define SET_MEMBER(coding, member) event->member = RANDOM_##coding;
#define SET_EVENT(code, NAME, name, members)                                                       \
    case code:                                                                                     \
        members break;
    uint64_t nanos = event->nanos;
    values[g_rand_int_range(random, 0, G_N_ELEMENTS(values))] = random_number(random);
    do
        event->kind = g_rand_int_range(random, INQ_FIRST_HAPPENING, INQ_KIND_LIMIT);
    while (event->kind == INQ_CENSUS || *inq_kind_name(event->kind) == '?');
    switch ((int)event->kind) {
        INQ_HAPPENINGS(SET_EVENT, SET_MEMBER) // NOLINT(bugprone-branch-clone)
    default:
        g_assert_not_reached();
    }
    event->class_id %= DEFINED;
    event->nanos = event->kind == INQ_TIME ? nanos + 1000 : nanos;
    if (event->kind == INQ_COPY || event->kind == INQ_OBSERVE_ELEMENTS ||
        event->kind == INQ_CHECK_OBJECT || event->kind == INQ_SURVIVORS) {
        for (uint32_t i = 0; i < event->values.count; i++)
            values[i] = random_number(random);
    }
}

static void assert_same(const inq_event *read, const inq_event *written) {
#define SAME_KEY(a, b) ((a) == (b))
#define SAME_FRESH SAME_KEY
#define SAME_OBJECT SAME_KEY
#define SAME_NUMBER SAME_KEY
#define SAME_PLAIN SAME_KEY
#define SAME_TEXT g_str_equal
#define SAME_OBJECTS(a, b)                                                                         \
    ((a).count == (b).count && !memcmp((a).ids, (b).ids, (a).count * sizeof(inq_object_id)))
#define COMPARE_MEMBER(coding, member) same &= SAME_##coding(read->member, written->member);
    g_assert_nonnull(read);
    g_assert_cmpint(read->kind, ==, written->kind);
    bool same = read->nanos == written->nanos && read->thread == written->thread;
    switch ((int)read->kind) {
        INQ_HAPPENINGS(SET_EVENT, COMPARE_MEMBER) // NOLINT(bugprone-branch-clone)
    default:
        g_assert_not_reached();
    }
    g_assert_true(same);
}

static void write_random_trace(guint32 seed, int count, int flush_every) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    trace_writer *writer = start_trace();
    inq_event event = {0};
    for (int i = 1; i <= count; i++) {
        make_happening(random, &event);
        trace_write(writer, &event);
        if (i % flush_every == 0)
            trace_writer_flush(writer);
    }
    g_assert_cmpint(trace_writer_close(writer, NULL), ==, 0);
}

static const inq_event *next_happening(inq_trace *trace) {
    const inq_event *event;
    do
        event = inq_trace_next(trace);
    while (event && (int)event->kind < INQ_FIRST_HAPPENING);
    return event;
}

/* Checks what is left of the trace against the seed's events, and returns where it ended. */
static uint64_t compare_rest(inq_trace *trace, guint32 seed, uint64_t first) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    inq_event written = {0};
    uint64_t number = 0;
    for (; number < first; number++)
        make_happening(random, &written);
    for (const inq_event *read; (read = next_happening(trace)); number++) {
        make_happening(random, &written);
        g_assert_cmpuint(read->number, ==, number);
        assert_same(read, &written);
    }
    return number;
}

static void test_round_trip(void) {
    guint32 seed = g_test_rand_int();
    write_random_trace(seed, 400000, G_MAXINT);
    inq_trace *trace = inq_trace_open(path);
    g_assert_cmpuint(compare_rest(trace, seed, 0), ==, 400000);
    g_assert_cmpint(inq_trace_status(trace), ==, INQ_COMPLETE);
    g_assert_cmpstr(inq_trace_class(trace, 3)->name, ==, "a.B$C[][]");
    g_assert_cmpstr(inq_trace_method(trace, inq_trace_site(trace, 3)->method)->name, ==, "a.B.m");
    inq_trace_close(trace);
}

static void test_seek(void) {
    guint32 seed = g_test_rand_int();
    write_random_trace(seed, 30000, 20); /* enough chunks for two indexes */
    for (int round = 0; round < 6; round++) {
        uint64_t target = (uint64_t)g_test_rand_int_range(0, 25000);
        inq_trace *trace = inq_trace_open(path);
        inq_trace_seek_event(trace, target);
        g_assert_cmpuint(compare_rest(trace, seed, target), ==, 30000);
        inq_trace_close(trace);
    }
    inq_trace *trace = inq_trace_open(path);
    inq_trace_seek_time(trace, 500500);
    const inq_event *event = inq_trace_next(trace);
    g_assert_cmpint(event->kind, ==, INQ_TIME);
    g_assert_cmpuint(event->nanos, ==, 501000);
    inq_trace_close(trace);
}

static void replace_file(const char *bytes, gsize size) {
    g_unlink(path);
    g_assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
}

static void test_cut_or_damaged(void) {
    guint32 seed = g_test_rand_int();
    write_random_trace(seed, 1000, 100);
    g_autofree char *bytes = NULL;
    gsize size;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    for (int round = 0; round < 200; round++) {
        gsize place = (gsize)g_test_rand_int_range(sizeof(file_header), (gint32)size);
        bool cut = round % 2;
        bytes[place] ^= 0x10;
        replace_file(bytes, cut ? place : size);
        bytes[place] ^= 0x10;
        inq_trace *trace = inq_trace_open(path);
        uint64_t kept = compare_rest(trace, seed, 0);
        g_assert_cmpuint(kept + 250, >=, 1000 * place / size);
        g_assert_cmpint(inq_trace_status(trace), ==, cut ? INQ_INCOMPLETE : INQ_UNREADABLE);
        g_assert_nonnull(strstr(inq_trace_problem(trace), "at offset"));
        inq_trace_close(trace);
    }
}

static void assert_refused(const char *cause) {
    inq_trace *trace = inq_trace_open(path);
    g_assert_null(next_happening(trace));
    g_assert_cmpint(inq_trace_status(trace), ==, INQ_UNREADABLE);
    g_assert_nonnull(strstr(inq_trace_problem(trace), cause));
    inq_trace_close(trace);
}

static void test_foreign(void) {
    replace_file("JAVA PROFILE 1.0.2", 18);
    assert_refused("not an Inquest trace");
    replace_file(TRACE_MAGIC "\x63\0\0\0\0\0\0\0", 16);
    assert_refused("format version 99");
    trace_writer *writer = start_trace();
    trace_write_alloc(writer, &(inq_event){.class_id = DEFINED, .object = 1});
    trace_writer_close(writer, NULL);
    assert_refused("malformed event");
}

static void test_reused_ids(void) {
    trace_writer *writer = start_trace();
    for (inq_object_id survivor = 7; survivor <= 8; survivor++) {
        trace_write_survivors(writer, &(inq_event){.values = {&survivor, 1}});
        trace_write_census(writer, &(inq_event){0});
        trace_writer_flush(writer);
        trace_write_store(writer, &(inq_event){.object = 7, .value = 8});
    }
    trace_writer_close(writer, "the disk is full");
    const inq_object_id generation = UINT64_C(1) << 32;
    inq_trace *trace = inq_trace_open(path);
    inq_trace_seek_event(trace, 2);
    const inq_event *store = inq_trace_next(trace);
    g_assert_cmpuint(store->object, ==, 7);
    g_assert_cmpuint(store->value, ==, generation + 8);
    inq_trace_seek_event(trace, 5);
    store = inq_trace_next(trace);
    g_assert_cmpuint(store->object, ==, 2 * generation + 7);
    g_assert_cmpuint(store->value, ==, generation + 8);
    g_assert_null(inq_trace_next(trace));
    g_assert_cmpint(inq_trace_status(trace), ==, INQ_INCOMPLETE);
    g_assert_true(g_str_has_suffix(inq_trace_problem(trace), "the disk is full"));
    inq_trace_close(trace);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    close(g_file_open_tmp("trace-XXXXXX.inq", &path, NULL));
    g_test_add_func("/trace/round-trip", test_round_trip);
    g_test_add_func("/trace/seek", test_seek);
    g_test_add_func("/trace/cut-or-damaged", test_cut_or_damaged);
    g_test_add_func("/trace/foreign", test_foreign);
    g_test_add_func("/trace/reused-ids", test_reused_ids);
    int status = g_test_run();
    g_unlink(path);
    g_free(path);
    return status;
}
