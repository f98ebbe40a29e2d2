/* The search engine, on simulated tests with seeded luck. */
#include "bisect/boundary.h"
#include "bisect/subset.h"
#include "support/run.h"

#include <math.h>

/* A trial's key is its fate, then anything: "bad 17". */
typedef struct world {
    GRand *luck;
    double rate, noise; /* of the failure in what is bad, and of another one anywhere */
    unsigned runs, stop_after;
    bisect_search *search;
    report *out;
} world;

static bisect_run failure(const char *manner, const char *detail) {
    return (bisect_run){BISECT_FAILS, g_strdup(manner), g_strdup(detail), .micros = 1000};
}

static bisect_run simulate(const bisect_trial *trial, void *context) {
    world *self = context;
    if (++self->runs == self->stop_after)
        bisect_stop(self->search, g_error_new(G_FILE_ERROR, 0, "stopped"));
    if (g_str_has_prefix(trial->key, "odd") || g_rand_double(self->luck) < self->noise)
        return failure("exit 1", "cannot bind to port N");
    if (g_str_has_prefix(trial->key, "bad") && g_rand_double(self->luck) < self->rate)
        return failure("exit 1", "the sum is wrong: N");
    return (bisect_run){BISECT_PASSES, .micros = 1000};
}

static void begin_with(world *self, guint32 seed, bisect_journal *journal) {
    self->luck = g_rand_new_with_seed(seed);
    self->out = report_new("Simulation");
    self->search = bisect_search_new(&(bisect_settings){
        .confidence = 0.99, .patience = 100, .journal = journal, .run = simulate, .context = self});
}

static void end(world *self) {
    bisect_search_free(self->search);
    report_free(self->out);
    g_rand_free(self->luck);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(world, end)

/* The bad end is checked in peace. */
static bool check_ends(world *self, bisect_trial *good, bisect_trial *bad) {
    double noise = self->noise;
    self->noise = 0;
    bool is_bad = bisect_check_bad(self->search, bad, self->out) == BISECT_FAILS;
    self->noise = noise;
    return is_bad && bisect_check_good(self->search, good, self->out) == BISECT_PASSES;
}

typedef struct line {
    unsigned count, culprit;
    unsigned broken_from, broken_to, odd_from, odd_to;
    const bool *is_bad; /* instead of all from `culprit` on */
    const unsigned *first_parent, *parents;
} line;

static void describe_point(unsigned at, bisect_trial *trial, void *context) {
    const line *self = context;
    bool is_bad = self->is_bad ? self->is_bad[at] : at >= self->culprit;
    const char *fate = at >= self->odd_from && at < self->odd_to ? "odd" : is_bad ? "bad" : "good";
    trial->label = g_strdup_printf("point %u", at);
    if (at < self->broken_from || at >= self->broken_to)
        trial->key = g_strdup_printf("%s %u", fate, at);
}

static const char *numbers_text(GArray *numbers) {
    if (!numbers)
        return "none";
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < numbers->len; i++)
        g_string_append_printf(text, "%s%u", i ? " " : "", g_array_index(numbers, unsigned, i));
    g_array_unref(numbers);
    return keep(g_string_free(text, FALSE));
}

static const char *search_line(world *self, line history) {
    g_auto(bisect_trial) good = {0};
    g_auto(bisect_trial) bad = {0};
    describe_point(0, &good, &history);
    describe_point(history.count - 1, &bad, &history);
    if (!check_ends(self, &good, &bad))
        return "ends";
    bisect_history points = {history.count, history.first_parent, history.parents, describe_point,
                             .context = &history};
    return numbers_text(bisect_find_boundary(self->search, &points).suspects);
}

static const char *search_once(double rate, line history) {
    g_auto(world) self = {.rate = rate};
    begin_with(&self, 1, NULL);
    return search_line(&self, history);
}

static void test_reliable_cost(void) {
    for (unsigned count = 2; count <= 4097; count = 4 * count - 3) {
        unsigned worst = 0;
        for (unsigned culprit = 1; culprit < count; culprit += 1 + count / 40) {
            g_auto(world) self = {.rate = 1};
            begin_with(&self, culprit, NULL);
            g_assert_cmpstr(search_line(&self, (line){count, .culprit = culprit}), ==,
                            text_of("%u", culprit));
            worst = MAX(worst, self.runs);
        }
        g_test_message("%u points: at most %u runs", count, worst);
        g_assert_cmpfloat(worst, <=, log2(count) + 10); /* five of them go to the ends */
    }
}

static unsigned seeds(void) {
    return g_test_slow() ? 1000 : 100;
}

/* If one answer in 100 is wrong, more than these have a chance of 0.3%. */
static unsigned most_wrong(void) {
    return g_test_slow() ? 19 : 4;
}

static void test_flaky_line(void) {
    static const struct {
        double rate, noise, most_runs;
    } cases[] = {{0.9, 0, 22}, {0.5, 0, 55}, {0.2, 0, 145}, {0.05, 0, 600}, {0.5, 0.1, 60}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        unsigned wrong = 0;
        unsigned runs = 0;
        for (unsigned seed = 0; seed < seeds(); seed++) {
            g_auto(world) self = {.rate = cases[i].rate, .noise = cases[i].noise};
            begin_with(&self, seed, NULL);
            unsigned culprit = g_rand_int_range(self.luck, 1, 65);
            const char *found = search_line(&self, (line){65, .culprit = culprit});
            wrong += !g_str_equal(found, text_of("%u", culprit));
            runs += self.runs;
        }
        g_test_message("rate %g: %u wrong, %.1f runs", cases[i].rate, wrong,
                       (double)runs / seeds());
        g_assert_cmpuint(wrong, <=, most_wrong());
        g_assert_cmpfloat((double)runs / seeds(), <=, cases[i].most_runs);
    }
}

static void test_merges(void) {
    enum {
        COUNT = 80
    };
    for (unsigned seed = 0; seed < 100; seed++) {
        g_auto(world) self = {.rate = 1};
        begin_with(&self, seed, NULL);
        unsigned first_parent[COUNT + 1] = {0};
        unsigned parents[3 * COUNT];
        bool has_child[COUNT] = {0};
        bool is_bad[COUNT] = {0};
        unsigned culprit = g_rand_int_range(self.luck, 1, COUNT);
        for (int i = 1, edges = 0; i < COUNT; first_parent[++i] = edges) {
            int parent = g_rand_int_range(self.luck, MAX(0, i - 6), i);
            for (int other = 0; other < i; other++) {
                if (other != parent && (has_child[other] || (i < COUNT - 1 && other > i - 8)))
                    continue;
                parents[edges++] = other;
                has_child[other] = true;
                is_bad[i] |= is_bad[other];
            }
            is_bad[i] |= i == (int)culprit;
        }
        line history = {COUNT, .is_bad = is_bad, .first_parent = first_parent, .parents = parents};
        g_assert_cmpstr(search_line(&self, history), ==, text_of("%u", culprit));
        g_assert_cmpuint(self.runs, <=, 20);
    }
}

static void test_skips(void) {
    g_assert_cmpstr(search_once(1, (line){100, 80, .broken_from = 10, .broken_to = 75}), ==, "80");
    g_assert_cmpstr(search_once(1, (line){100, 50, .broken_from = 48, .broken_to = 52}), ==,
                    "52 51 50 49 48");
    g_assert_cmpstr(search_once(0.3, (line){100, 50, .broken_from = 49, .broken_to = 50}), ==,
                    "50 49");
}

static void test_other_failure(void) {
    g_assert_cmpstr(search_once(1, (line){100, 80, .odd_from = 20, .odd_to = 70}), ==, "80");
}

static void test_ends(void) {
    static const struct {
        line history;
        const char *finding;
    } cases[] = {{{10, .culprit = 10}, "bad_passes"},
                 {{10, .culprit = 0}, "good_fails"},
                 {{10, 5, .broken_from = 0, .broken_to = 1}, "untestable_end"},
                 {{10, 5, .broken_from = 9, .broken_to = 10}, "untestable_end"},
                 {{10, 5, .odd_from = 0, .odd_to = 1}, "untestable_end"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(world) self = {.rate = 1};
        begin_with(&self, 1, NULL);
        g_assert_cmpstr(search_line(&self, cases[i].history), ==, "ends");
        g_assert_true(report_has_finding(self.out, cases[i].finding));
    }
}

/* A good end that passes its check by luck must not get the first point blamed. */
static void test_lucky_good_end(void) {
    unsigned late = 0;
    unsigned blamed = 0;
    for (unsigned seed = 0; seed < seeds(); seed++) {
        g_auto(world) self = {.rate = 0.3};
        begin_with(&self, seed, NULL);
        const char *found = search_line(&self, (line){30, .culprit = 0});
        late += g_str_equal(found, "0");
        blamed += !g_str_equal(found, "0") && !g_str_equal(found, "ends");
    }
    g_assert_cmpuint(late, >, 0);
    g_assert_cmpuint(blamed, <=, most_wrong());
}

typedef struct mix {
    unsigned count;
    guint64 needed;   /* together they bring the failure, or cure it */
    guint64 spoilers; /* none of these builds */
    guint64 tied;     /* these build only together */
    guint64 inert;    /* these change nothing, not even the key */
    bool cures;
} mix;

#define BIT(number) (G_GUINT64_CONSTANT(1) << (number))

static void describe_mix(const bool *chosen, bisect_trial *trial, void *context) {
    const mix *self = context;
    guint64 bits = 0;
    for (unsigned i = 0; i < self->count; i++)
        bits |= chosen[i] ? BIT(i) & ~self->inert : 0;
    trial->label = g_strdup("a mix");
    if (!(bits & self->spoilers) && (!(bits & self->tied) || (bits & self->tied) == self->tied))
        trial->key = g_strdup_printf(
            "%s %" G_GINT64_MODIFIER "x",
            ((bits & self->needed) == self->needed) != self->cures ? "bad" : "good", bits);
}

static const char *search_mix(world *self, mix things) {
    g_auto(bisect_trial) bad = {.label = g_strdup("the bad end"), .key = g_strdup("bad")};
    if (bisect_check_bad(self->search, &bad, self->out) != BISECT_FAILS)
        return "ends";
    bisect_things all = {things.count, describe_mix, &things};
    return numbers_text(
        bisect_find_subset(self->search, &all, things.cures ? BISECT_PASSES : BISECT_FAILS)
            .members);
}

static void test_subsets(void) {
    static const struct {
        mix things;
        const char *expected;
        unsigned most_runs;
    } cases[] = {
        {{60, .needed = BIT(41)}, "41", 20},
        {{1, .needed = BIT(0)}, "0", 10},
        {{60, .needed = 0}, "", 12},
        {{60, .needed = BIT(63)}, "none", 10},
        {{60, .needed = BIT(0) | BIT(59)}, "0 59", 32},
        {{60, .needed = BIT(7) | BIT(8) | BIT(33)}, "7 8 33", 45},
        {{60, BIT(41), .spoilers = BIT(3) | BIT(50)}, "41", 35},
        {{60, BIT(30), .tied = BIT(1) | BIT(58)}, "30", 60},
        {{60, BIT(30), .tied = BIT(30) | BIT(32)}, "30 32", 30},
        {{60, BIT(30), .inert = ~(BIT(30) | BIT(2))}, "30", 20},
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        g_auto(world) self = {.rate = 1};
        begin_with(&self, 1, NULL);
        mix things = cases[i / 2].things;
        things.cures = i % 2;
        g_assert_cmpstr(search_mix(&self, things), ==, cases[i / 2].expected);
        g_test_message("case %zu: %u runs", i, self.runs);
        g_assert_cmpuint(self.runs, <=, cases[i / 2].most_runs);
    }
}

static void test_flaky_pairs(void) {
    unsigned wrong = 0;
    unsigned runs = 0;
    for (unsigned seed = 0; seed < seeds(); seed++) {
        g_auto(world) self = {.rate = 0.3};
        begin_with(&self, seed, NULL);
        unsigned first = g_rand_int_range(self.luck, 0, 39);
        unsigned second = g_rand_int_range(self.luck, (int)first + 1, 40);
        const char *found =
            search_mix(&self, (mix){40, BIT(first) | BIT(second), .cures = seed % 2});
        wrong += !g_str_equal(found, text_of("%u %u", first, second));
        runs += self.runs;
    }
    g_test_message("%u wrong, %.1f runs", wrong, (double)runs / seeds());
    g_assert_cmpuint(wrong, <=, most_wrong());
}

static unsigned runs_with_journal(const char *path, const char *input, unsigned stop_after,
                                  const char *expected) {
    bisect_journal *journal = journal_open(path, WORDS(input), false, NULL);
    g_auto(world) self = {.rate = 0.3, .stop_after = stop_after};
    begin_with(&self, 3, journal);
    g_assert_cmpstr(search_line(&self, (line){100, .culprit = 37}), ==, expected);
    journal_close(journal, true);
    return self.runs;
}

static void test_resuming(void) {
    const char *path = scratch_path("journal");
    const char *input = scratch_file("test.sh", "one");
    g_assert_cmpuint(runs_with_journal(path, input, 40, "none"), ==, 40);
    const char *cut_short = text_of("%s[\"bad 3", file_text(path));
    g_file_set_contents(path, cut_short, -1, NULL);
    g_assert_cmpuint(runs_with_journal(path, input, 0, "37"), >, 0);
    g_assert_cmpuint(runs_with_journal(path, input, 0, "37"), ==, 0);
    g_file_set_contents(input, "two", -1, NULL);
    g_assert_cmpuint(runs_with_journal(path, input, 0, "37"), >, 40);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/search/reliable-cost", test_reliable_cost);
    g_test_add_func("/search/flaky-line", test_flaky_line);
    g_test_add_func("/search/merges", test_merges);
    g_test_add_func("/search/skips", test_skips);
    g_test_add_func("/search/other-failure", test_other_failure);
    g_test_add_func("/search/ends", test_ends);
    g_test_add_func("/search/lucky-good-end", test_lucky_good_end);
    g_test_add_func("/search/subsets", test_subsets);
    g_test_add_func("/search/flaky-pairs", test_flaky_pairs);
    g_test_add_func("/search/resuming", test_resuming);
    return g_test_run();
}
