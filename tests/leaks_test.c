/* The shapes of growth, and `leaks` on traces whose every answer is known. */
#include "handmade_trace.h"
#include "leaks/trend.h"

#include <math.h>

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
    g_test_add_func("/leaks/outside", test_outside);
    return g_test_run();
}
