/* The shapes of growth, and `leaks` on traces whose every answer is known. */
#include "handmade_trace.h"
#include "leaks/trend.h"

#include <math.h>
#include <unistd.h>

static const uint64_t second = 1000000000;

/* SHAPE(name, whether it is a leak, its amount at x from 0 to 1) */
#define SHAPES(SHAPE)                                                                              \
    SHAPE(steady, true, x)                                                                         \
    SHAPE(accelerating, true, pow(x, 2))                                                           \
    SHAPE(slowing_down, true, sqrt(x))                                                             \
    SHAPE(starts_late, true, fmax(x - 0.8, 0))                                                     \
    SHAPE(after_table, true, fmin(x * 50, 5) + x)                                                  \
    SHAPE(under_batches, true, x + fmod(x, 0.1))                                                   \
    SHAPE(in_bursts, true, floor(x * 12))                                                          \
    SHAPE(freed_at_shutdown, true, x < 0.95 ? x : 0)                                               \
    SHAPE(flat, false, 1)                                                                          \
    SHAPE(table, false, fmin(x, 0.1))                                                              \
    SHAPE(full_cache, false, fmin(x, 0.8))                                                         \
    SHAPE(filling_cache, false, 1 - exp(-3 * x))                                                   \
    SHAPE(vocabulary, false, log(1 + 100 * x))                                                     \
    SHAPE(batches, false, fmod(x, 0.251))                                                          \
    SHAPE(freed_early, false, x < 0.7 ? x : 0)                                                     \
    SHAPE(last_gasp, false, x > 0.98)

#define CHECK_SHAPE(name, is_leak, amount)                                                         \
    for (int stage = 0; stage <= STAGE_COUNT; stage++) {                                           \
        G_GNUC_UNUSED double x = (double)stage / STAGE_COUNT;                                      \
        amounts[stage] = (int64_t)(100000.0 * (amount));                                           \
    }                                                                                              \
    if ((trend_of_count(amounts).gain > 0) != (is_leak))                                           \
        g_test_fail_printf("misjudged " #name);

static void test_shapes(void) {
    int64_t amounts[STAGE_COUNT + 1];
    SHAPES(CHECK_SHAPE)
}

static void test_noise(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 1000; round++) {
        int64_t amounts[STAGE_COUNT + 1];
        for (int stage = 0; stage <= STAGE_COUNT; stage++)
            amounts[stage] = g_rand_int_range(random, 0, 1000);
        g_assert_cmpint(trend_of_count(amounts).gain, ==, 0);
        for (int stage = 0; stage <= STAGE_COUNT; stage++)
            amounts[stage] += 100 * stage;
        g_assert_cmpint(trend_of_count(amounts).gain, >, 9000);
    }
}

/* For two minutes, line 10 makes orders and line 20 links each to the one before, if it leaks. */
static const char *orders(bool leaks, uint64_t direct_growth, uint64_t native_growth) {
    const char *path = scratch_path("it's.inq");
    trace_writer *to = begin_trace(path);
    emit_order(to, ORDER, 1);
    EMIT(to, ROOT_ADD, .root_kind = INQ_ROOT_JNI_GLOBAL, .object = 1);
    for (uint64_t tick = 1; tick <= 12000; tick++) {
        EMIT(to, TIME, .nanos = tick * second / 100);
        EMIT(to, ALLOC, .site = GROW_237, .context = CHECKOUT_10, .class_id = ORDER,
             .object = tick + 1);
        EMIT(to, STORE, .site = CHECKOUT_20, .context = CHECKOUT_20, .field = NEXT,
             .object = leaks ? tick : 1, .value = tick + 1);
        if (tick % 100 == 0)
            EMIT(to, MEMORY, .resident = (1 << 30) + tick * (direct_growth + native_growth),
                 .heap = 1 << 29, .direct = tick * direct_growth, .threads = 20);
    }
    end_trace(to);
    return path;
}

static void test_leak(void) {
    const char *path = orders(true, 0, 0);
    json_t *result = outcome_json(run_inquest("leaks", "--json", path));
    assert_json(json_object_get(result, "verdict"), "'leak'");
    const json_t *first = json_array_get(json_object_get(result, "suspects"), 0);
    assert_json(json_object_get(first, "stored_by"),
                "{'method': 'shop.Shop.checkout', 'line': 20}");
    assert_json(json_object_get(first, "allocated_by"),
                "{'method': 'shop.Shop.checkout', 'line': 10}");
    g_assert_cmpint(json_count(first, "objects"), ==, 12000);
    g_assert_cmpint(json_count(first, "bytes"), ==, 12000 * 24);
    g_assert_cmpint(json_count(first, "bytes_per_second"), ==, 100 * 24);

    outcome text = run_inquest("leaks", "--fail-on", "leak", path);
    assert_status(text, 1);
    assert_contains(text.out, "shop.Shop.checkout:20 leaks shop.Order: 12,000 objects, 281.2 KiB");
    assert_contains(text.out, "/it'\\''s.inq'\n");
}

static void test_no_growth(void) {
    outcome result = run_inquest("leaks", "--fail-on", "leak,outside_heap", orders(false, 0, 0));
    assert_status(result, 0);
    assert_contains(result.out, "No heap growth in 2 minutes");
}

static void test_too_short(void) {
    const char *path = scratch_path("empty.inq");
    end_trace(begin_trace(path));
    outcome result = run_inquest("leaks", path);
    assert_status(result, 0);
    assert_contains(result.out, "too short to tell");
}

/* A program in phases. Each makes orders evenly in time, and drops them. */
typedef struct phase {
    uint64_t millis, orders;
    inq_site_id kept_by; /* the line that makes them instead, and links them for good */
    enum {
        BY_PROGRAM,
        BY_RECORDER,
        LOADING_CLASSES
    } manner;
} phase;

static json_t *suspects_of_phases(const phase *phases, size_t count) {
    const char *path = scratch_path("phases.inq");
    trace_writer *to = begin_trace(path);
    inq_object_id id = 0;
    inq_class_id loaded = OBJECT_ARRAY;
    uint64_t start = 0;
    for (const phase *each = phases; each < phases + count; each++) {
        inq_site_id line = each->kept_by ? each->kept_by : GROW_237;
        EMIT(to, SWITCH, .thread = each->manner == BY_RECORDER ? 0 : MAIN);
        for (uint64_t i = 0; i < each->orders; i++) {
            EMIT(to, TIME, .nanos = start + each->millis * 1000000 * (i + 1) / each->orders);
            EMIT(to, ALLOC, .site = line, .context = line, .class_id = ORDER, .object = ++id);
            if (each->kept_by && i == 0)
                EMIT(to, ROOT_ADD, .root_kind = INQ_ROOT_JNI_GLOBAL, .object = id);
            else if (each->kept_by)
                EMIT(to, STORE, .site = line, .context = line, .field = NEXT, .object = id - 1,
                     .value = id);
            if (each->manner == LOADING_CLASSES && i % 100 == 0) {
                EMIT(to, CLASS, .class_id = ++loaded, .descriptor = "Ljava/util/Formatter;",
                     .size = 16);
                EMIT(to, CLASS_LOAD, .class_id = loaded);
            }
        }
        start += each->millis * 1000000;
    }
    end_trace(to);
    json_t *found = json_object_get(outcome_json(run_inquest("leaks", "--json", path)), "suspects");
    g_assert_cmpint(unlink(path), ==, 0);
    return found;
}

/* The line of the first suspect, or 0. */
static json_int_t first_line(const json_t *suspects) {
    const json_t *first = json_array_get(suspects, 0);
    return first ? json_count(json_object_get(first, "stored_by"), "line") : 0;
}

#define FIRST_LINE(...)                                                                            \
    first_line(suspects_of_phases((phase[]){__VA_ARGS__},                                          \
                                  sizeof((phase[]){__VA_ARGS__}) / sizeof(phase)))

static void test_chores_are_no_work(void) {
    phase leak = {500, 2000, CHECKOUT_20, BY_PROGRAM};
    g_assert_cmpint(FIRST_LINE(leak, {300, 20000, 0, BY_RECORDER}), ==, 20);
    g_assert_cmpint(FIRST_LINE(leak, {300, 20000, 0, LOADING_CLASSES}), ==, 20);
    g_assert_cmpint(FIRST_LINE(leak, {300, 20000, 0, BY_PROGRAM}), ==, 0);
}

static void test_brief_leak_after_table(void) {
    g_assert_cmpint(
        FIRST_LINE({900, 200000, CHECKOUT_10, BY_PROGRAM}, {20, 6000, CHECKOUT_20, BY_PROGRAM}), ==,
        20);
}

static void test_rest(void) {
    phase rest = {60000, 1, 0, BY_PROGRAM};
    g_assert_cmpint(FIRST_LINE({200, 20000, CHECKOUT_10, BY_PROGRAM}, rest), ==, 0);
    g_assert_cmpint(FIRST_LINE({9000, 20000, CHECKOUT_10, BY_PROGRAM}, rest), ==, 10);
}

/* Each line grows a list that is let go at the end. The first line's old orders stay in use. */
static json_t *leaks_of_job(inq_site_id lines) {
    const char *path = scratch_path(text_of("job-%u.inq", lines));
    trace_writer *to = begin_trace(path);
    const inq_object_id rounds = 2000, cursor = 1000000;
    for (inq_site_id line = 0; line < lines; line++) {
        EMIT(to, SITE, .site = FREE_SITE + line, .method = CHECKOUT, .line = 100 + line);
        emit_order(to, ORDER, 1 + line);
        EMIT(to, ROOT_ADD, .root_kind = INQ_ROOT_JNI_GLOBAL, .object = 1 + line);
    }
    emit_order(to, ORDER, cursor);
    for (inq_object_id round = 1; round <= rounds; round++) {
        EMIT(to, TIME, .nanos = round * second / 100);
        for (inq_site_id line = 0; line < lines; line++) {
            inq_object_id id = 1 + round * lines + line;
            inq_site_id site = FREE_SITE + line;
            EMIT(to, ALLOC, .site = site, .context = site, .class_id = ORDER, .object = id);
            EMIT(to, STORE, .site = site, .context = site, .field = NEXT, .object = id - lines,
                 .value = id);
        }
        EMIT(to, STORE, .site = GROW_237, .field = NEXT, .object = cursor,
             .value = 1 + round / 2 * lines);
    }
    for (inq_site_id line = 0; line < lines; line++)
        EMIT(to, ROOT_DELETE, .root_kind = INQ_ROOT_JNI_GLOBAL, .object = 1 + line);
    EMIT(to, TIME, .nanos = (rounds + 1) * second / 100);
    end_trace(to);
    return outcome_json(run_inquest("leaks", "--json", path));
}

static void test_job(void) {
    const json_t *few = leaks_of_job(2), *many = leaks_of_job(5);
    g_assert_cmpint(first_line(json_object_get(few, "suspects")), ==, 101);
    g_assert_cmpint(first_line(json_object_get(few, "working_data")), ==, 100);
    assert_json(json_object_get(many, "verdict"), "'no_growth'");
    g_assert_cmpuint(json_array_size(json_object_get(many, "working_data")), ==, 5);
}

static void test_outside(void) {
    outcome direct = run_inquest("leaks", "--fail-on", "outside_heap", orders(false, 1 << 14, 0));
    assert_status(direct, 1);
    assert_contains(direct.out, "Direct buffers grew from 1.6 MiB to 187.5 MiB");
    assert_contains(direct.out, "No heap growth");
    g_assert_null(strstr(direct.out, "Native"));
    assert_contains(run_inquest("leaks", orders(false, 0, 1 << 14)).out, "Native memory grew");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/leaks/shapes", test_shapes);
    g_test_add_func("/leaks/noise", test_noise);
    g_test_add_func("/leaks/leak", test_leak);
    g_test_add_func("/leaks/no-growth", test_no_growth);
    g_test_add_func("/leaks/too-short", test_too_short);
    g_test_add_func("/leaks/chores-are-no-work", test_chores_are_no_work);
    g_test_add_func("/leaks/brief-leak-after-table", test_brief_leak_after_table);
    g_test_add_func("/leaks/rest", test_rest);
    g_test_add_func("/leaks/job", test_job);
    g_test_add_func("/leaks/outside", test_outside);
    return g_test_run();
}
