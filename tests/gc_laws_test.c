/* The laws of concurrent marking, on random programs under random schedules. The oracle is the
 * program's own account of its heap, which knows its locals even where the trace does not. */
#include "gc/barriers.h"
#include "gc/explore.h"
#include "gc/witness.h"
#include "random_program.h"

#define EVERYTHING (~(object_set)0)

static guint32 seeds(void) {
    return g_test_slow() ? 3000 : 100;
}

typedef struct marking {
    object_set at_start, at_end, allocated; /* the truth */
    object_set before_verdict, marked, lost;
    gc_counts counts, expected; /* the latter of a snapshot barrier */
    gc_witness witness;
} marking;

typedef void invariant(const marker *state, const truth *heap);

/* Nothing is swept, so an object's id is its heap_ref. */
static object_set coloured(const marker *state, inq_colour colour) {
    object_set found = 0;
    for (heap_ref ref = 1; ref < state->heap->ref_limit; ref++)
        found |= state->colours[ref] == colour ? ONLY(ref) : 0;
    return found;
}

static object_set flagged(const marker *state, int flag) {
    object_set found = 0;
    for (heap_ref ref = 1; ref < state->heap->ref_limit; ref++)
        found |= state->flags[ref] & flag ? ONLY(ref) : 0;
    return found;
}

/* No black object points to a white one, except from a dirty card. */
static void strong_invariant(const marker *state, const truth *heap) {
    for (heap_ref ref = 1; ref < state->heap->ref_limit; ref++) {
        for (uint32_t slot = 0; state->colours[ref] == INQ_BLACK && slot < WIDTH; slot++) {
            if (state->colours[heap->slots[ref][slot]] != INQ_WHITE)
                continue;
            g_assert_cmpuint(ref, <=, state->table.placed.count);
            g_assert_true(state->table.is_dirty->data[cards_of_slot(&state->table, ref, slot)]);
        }
    }
}

/* Each live white object is at the end of a white path from a grey object, or a grey stack. */
static void weak_invariant(const marker *state, const truth *heap) {
    object_set white = coloured(state, INQ_WHITE);
    object_set sources = coloured(state, INQ_GREY) | flagged(state, IS_QUEUED);
    for (int thread = 0; thread < THREADS; thread++) {
        if (marker_stack_is_grey(state, program_threads[thread]))
            sources |= locals_of(heap, thread) & white;
    }
    /* The last object before marking may have been on an operand stack, which no scan sees. */
    int last_old = heap->newest - __builtin_popcountll(flagged(state, IS_NEW));
    sources |= flagged(state, IS_DOUBTFUL) & ONLY(last_old);
    g_assert_cmphex(reachable(heap) & white & ~closure(heap, sources, white), ==, 0);
}

static bool move_at_random(simulation *sim, GRand *random, GArray *script) {
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(inq_thread_id));
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(gc_move));
    moves_list(&sim->marker, g_array_append_vals(threads, program_threads, THREADS), moves);
    guint count = moves->len - (g_array_index(moves, gc_move, moves->len - 1).kind == MOVE_FINISH);
    if (count) {
        gc_move move = g_array_index(moves, gc_move, g_rand_int_range(random, 0, (gint32)count));
        simulation_move(sim, &move);
        g_array_append_val(script, move);
    }
    return count;
}

static void count_overwritten(const marker *state, const inq_event *event, const truth *before,
                              gc_counts *counts) {
    uint32_t first = event->kind == INQ_COPY ? 0 : event->index;
    uint32_t slots =
        event->kind == INQ_COPY ? event->values.count : event->kind == INQ_STORE_ELEMENT;
    for (uint32_t i = 0; i < slots; i++) {
        uint8_t old = before->slots[event->object][first + i];
        counts->active_barriers++;
        counts->slow_paths += old != 0;
        counts->redundant_barriers += !old || state->colours[old] != INQ_WHITE;
    }
}

/* The start and the end depend only on the program, so all rules get the same. */
static marking mark_at_random(program *it, const collector *chosen, marker_rules rules,
                              invariant *check) {
    g_autoptr(GRand) random = g_rand_new_with_seed(it->style.seed);
    gint32 events = (gint32)it->truths->len;
    uint64_t start = (uint64_t)g_rand_int_range(random, 2, events - 1);
    uint64_t end = (uint64_t)g_rand_int_range(random, (gint32)start, events);
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(gc_move));
    g_autoptr(GArray) script = g_array_new(FALSE, FALSE, sizeof(gc_move));
    gc_setup setup = {chosen, rules, .script = none};
    g_autoptr(simulation) sim = simulation_new(it->trace, it->known, &setup);
    marker *state = &sim->marker;
    const truth *heap = truth_after(it, 0);
    gc_counts expected = {0};
    do {
        const inq_event *event = inq_trace_next(it->trace);
        if (state->is_marking)
            count_overwritten(state, event, heap, &expected);
        simulation_apply(sim, event);
        heap = truth_after(it, sim->heap->now);
        if (sim->heap->now == start) {
            g_array_append_vals(script, &(gc_move){MOVE_START, .after = start}, 1);
            marker_start(state);
        }
        for (bool moves = state->is_marking; moves;) {
            if (check)
                check(state, heap);
            moves = (sim->heap->now == end || g_rand_int_range(random, 0, 16) == 0) &&
                    move_at_random(sim, random, script);
        }
    } while (sim->heap->now < end);

    const truth *first = truth_after(it, start);
    marking result = {reachable(first), reachable(heap),
                      .before_verdict = ~coloured(state, INQ_WHITE)};
    for (int id = first->newest + 1; id <= heap->newest; id++)
        result.allocated |= ONLY(id);
    marker_finish(state);
    g_assert_cmphex(coloured(state, INQ_GREY), ==, 0);
    result.marked = coloured(state, INQ_BLACK);
    result.lost = flagged(state, IS_LOST);
    result.counts = state->counts;
    result.expected = expected;
    setup.script = g_array_append_vals(script, &(gc_move){MOVE_FINISH, .after = end}, 1);
    if (state->loss.object)
        result.witness = witness_find(it->trace, it->known, &setup, &state->loss);
    return result;
}

static marking mark_with(program *it, const collector *chosen, const inq_barrier *barrier,
                         invariant *check) {
    return mark_at_random(it, chosen, collector_rules(chosen, barrier), check);
}

static program *plain_program(guint32 seed, bool has_frames) {
    g_test_message("seed %u", seed);
    return program_new((program_style){seed, 100, MOST_OBJECTS, .has_frames = has_frames});
}

static void assert_safe(marking result) {
    g_assert_cmpuint(result.counts.lost_objects, ==, 0);
    g_assert_cmphex(result.at_end & ~result.marked, ==, 0);
}

static void test_snapshot(void) {
    for (guint32 seed = 0; seed < seeds(); seed++) {
        g_autoptr(program) it = plain_program(seed, true);
        marking g1 = mark_with(it, &collector_g1, NULL, weak_invariant);
        assert_safe(g1);
        g_assert_cmphex(g1.marked, ==, g1.at_start | g1.allocated);
        g_assert_cmpuint(g1.counts.active_barriers, ==, g1.expected.active_barriers);
        g_assert_cmpuint(g1.counts.slow_paths, ==, g1.expected.slow_paths);
        g_assert_cmpuint(g1.counts.redundant_barriers, ==, g1.expected.redundant_barriers);
        marking shenandoah = mark_with(it, &collector_shenandoah, NULL, weak_invariant);
        assert_safe(shenandoah);
        g_assert_cmphex(shenandoah.marked, ==, g1.marked);
    }
}

static void test_incremental_update(void) {
    unsigned smaller = 0;
    for (guint32 seed = 0; seed < seeds(); seed++) {
        g_autoptr(program) it = plain_program(seed, true);
        const marking results[] = {
            mark_with(it, &collector_g1, &barrier_card, strong_invariant),
            mark_with(it, &collector_g1, &barrier_dijkstra, strong_invariant),
            mark_with(it, &collector_cms, NULL, strong_invariant),
        };
        object_set snapshot = mark_with(it, &collector_g1, NULL, NULL).marked;
        for (size_t i = 0; i < G_N_ELEMENTS(results); i++) {
            assert_safe(results[i]);
            g_assert_cmphex(results[i].marked & ~snapshot, ==, 0);
            smaller += results[i].marked != snapshot;
        }
    }
    g_assert_cmpuint(smaller, >, 0);
}

static const inq_barrier *go_barrier(void) {
    g_autoptr(GError) error = NULL;
    const inq_barrier *barrier = barrier_load(BUILD_DIR "/examples/go_hybrid.so", &error);
    g_assert_no_error(error);
    return barrier;
}

static void test_hybrid(void) {
    for (guint32 seed = 0; seed < seeds(); seed++) {
        g_autoptr(program) it = plain_program(seed, true);
        assert_safe(mark_with(it, &collector_g1, go_barrier(), weak_invariant));
    }
}

static void test_inferred_roots(void) {
    for (guint32 seed = 0; seed < seeds(); seed++) {
        g_autoptr(program) it = plain_program(seed, false);
        const marking results[] = {
            mark_with(it, &collector_g1, NULL, NULL),
            mark_with(it, &collector_g1, go_barrier(), NULL),
            mark_with(it, &collector_cms, NULL, strong_invariant),
        };
        for (size_t i = 0; i < G_N_ELEMENTS(results); i++)
            g_assert_cmpuint(results[i].counts.lost_objects, ==, 0);
    }
}

static void assert_true_witness(const program *it, const gc_witness *story) {
    const gc_scene *cut = &story->cut, *hide = &story->hide;
    g_assert_cmpint(cut->kind, !=, 0);
    g_assert_cmpint(story->cut_holder_at_cut, !=, INQ_BLACK);
    g_assert_cmpuint(truth_after(it, cut->number)->slots[cut->slot.holder.id][cut->slot.index], !=,
                     cut->old.id);
    const truth *before = truth_after(it, cut->number - 1);
    g_assert_cmpuint(before->slots[cut->slot.holder.id][cut->slot.index], ==, cut->old.id);
    if (cut->kind != INQ_COPY) /* whose earlier elements may have changed the way */
        g_assert_true(closure(before, ONLY(cut->old.id), EVERYTHING) & ONLY(story->object.id));
    if (story->loss.holder)
        g_assert_cmpuint(truth_after(it, hide->number)->slots[story->loss.holder][hide->slot.index],
                         ==, story->object.id);
    if (story->loss.is_awaited)
        g_assert_cmpuint(story->use.number, >, story->loss.ended);
}

static void test_exact_losses(gconstpointer barrier) {
    unsigned losses = 0;
    for (guint32 seed = 0; seed < seeds(); seed++) {
        g_autoptr(program) it = plain_program(seed, true);
        marking result = mark_with(it, &collector_g1, barrier, NULL);
        g_assert_cmphex(result.lost, ==, result.at_end & ~result.before_verdict);
        g_assert_cmpuint(result.counts.lost_objects, ==, __builtin_popcountll(result.lost));
        if (result.lost)
            assert_true_witness(it, &result.witness);
        losses += result.lost != 0;
    }
    g_assert_cmpuint(losses, >, seeds() / 10);
}

static gc_counts run_paced(const program *it, const collector *chosen, marker_rules rules) {
    gc_setup setup = {chosen, rules, 2000, 400, .trigger = 10, .pace = 0.5 + it->style.seed % 4};
    g_autoptr(simulation) sim = simulation_new(it->trace, it->known, &setup);
    simulation_run(sim);
    return sim->marker.counts;
}

static void test_whole_collectors(void) {
    uint64_t cycles = 0, divergences = 0, lost_by_reads = 0;
    for (guint32 seed = 0; seed < 2 * seeds(); seed++) {
        g_test_message("seed %u", seed);
        g_autoptr(program) it =
            program_new((program_style){seed, 200, MOST_OBJECTS, seed % 2, true});
        for (const collector *const *each = collectors; *each; each++) {
            gc_counts counts = run_paced(it, *each, (*each)->rules);
            g_assert_cmpuint(counts.lost_objects, ==, 0);
            g_assert_cmpuint(counts.peak_bytes, <=, 2000);
            cycles += counts.cycles;
            divergences += counts.divergences;
        }
        marker_rules rules = collector_rules(&collector_g1, go_barrier());
        g_assert_cmpuint(run_paced(it, &collector_g1, rules).lost_objects, ==, 0);
        rules = collector_g1.rules;
        rules.skips_weak_reads = true;
        lost_by_reads += run_paced(it, &collector_g1, rules).lost_objects;
    }
    g_assert_cmpuint(cycles, >, 20 * seeds());
    g_assert_cmpuint(divergences, >, 0);
    g_assert_cmpuint(lost_by_reads, >, 0);
}

static bool explorer_loses(const program *it, const collector *chosen, marker_rules rules) {
    gc_setup setup = {chosen, .rules = rules};
    exploration found = explore(it->trace, it->known, &setup, EXPLORE_STATE_LIMIT);
    g_assert_false(found.is_given_up);
    if (!found.shortest)
        return false;
    setup.script = found.shortest;
    g_autoptr(simulation) sim = simulation_new(it->trace, it->known, &setup);
    simulation_run(sim);
    g_assert_cmpuint(sim->marker.counts.lost_objects, >, 0);
    g_array_unref(found.shortest);
    return true;
}

static void test_explorer(void) {
    unsigned by_chance = 0, by_exploring = 0;
    for (guint32 seed = 0; seed < seeds() / 2; seed++) {
        g_test_message("seed %u", seed);
        g_autoptr(program) it = program_new((program_style){seed, 20, 8, seed % 2, seed % 4 < 2});
        g_assert_false(explorer_loses(it, &collector_cms, collector_cms.rules));
        g_assert_false(explorer_loses(it, &collector_g1, collector_g1.rules));
        g_assert_false(explorer_loses(it, &collector_shenandoah, collector_shenandoah.rules));
        g_assert_false(
            explorer_loses(it, &collector_g1, collector_rules(&collector_g1, go_barrier())));

        marker_rules broken =
            collector_rules(&collector_g1, seed % 3 ? &barrier_satb_black : &barrier_card);
        broken.stacks = INQ_STACKS_ONCE;
        broken.skips_weak_reads = true;
        bool can_lose = explorer_loses(it, &collector_g1, broken);
        by_exploring += can_lose;
        for (int attempt = 0; attempt < 20; attempt++, it->style.seed += 1000) {
            bool loses = mark_at_random(it, &collector_g1, broken, NULL).lost;
            g_assert_true(can_lose || !loses);
            by_chance += loses;
        }
    }
    g_assert_cmpuint(by_chance, >, 0);
    g_assert_cmpuint(by_exploring, <, seeds() / 2);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/gc/laws/snapshot-marks-exactly", test_snapshot);
    g_test_add_func("/gc/laws/incremental-update-marks-a-subset", test_incremental_update);
    g_test_add_func("/gc/laws/hybrid-barrier", test_hybrid);
    g_test_add_func("/gc/laws/inferred-roots-invent-no-loss", test_inferred_roots);
    g_test_add_data_func("/gc/laws/exact-losses/none", &barrier_none, test_exact_losses);
    g_test_add_data_func("/gc/laws/exact-losses/satb-black", &barrier_satb_black,
                         test_exact_losses);
    g_test_add_func("/gc/laws/whole-collectors", test_whole_collectors);
    g_test_add_func("/gc/laws/explorer-misses-no-loss", test_explorer);
    return g_test_run();
}
