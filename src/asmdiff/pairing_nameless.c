/*
 * Without names, the evidence is, from strongest to weakest: code that is unique in both builds;
 * the same code at the same place between paired neighbours, since linkers keep the order; being
 * used at the same point by paired functions; similar code between paired neighbours; and the same
 * code anywhere.
 */
#include "asmdiff/pairing.h"

#include "asmdiff/sequences.h"

enum {
    CALLEE_ROUNDS = 2,
    PROFILE_SIZE = 127,
    MAX_COMPARISONS = 1 << 18,
};

static const double least_likeness = 0.6, in_place_bonus = 0.3;

/* Its shape, and the strings and imports that it uses, which stripping leaves as they are. */
static uint64_t by_content(const routine *each) {
    uint64_t hash = each->shape;
    for (uint32_t i = 0; i < each->place_count; i++) {
        const place *used = routine_places(each)[i];
        if (used->kind == PLACE_LITERAL || (used->kind == PLACE_NAMED && !used->address))
            hash = hash_mix(hash, used->hint);
    }
    return hash;
}

/* And whom it calls, as far as that is known yet. */
static uint64_t by_content_and_callees(const routine *each) {
    uint64_t hash = by_content(each);
    for (uint32_t i = 0; i < each->place_count; i++) {
        const place *used = routine_places(each)[i];
        if (used->routine && used->routine->partner)
            hash = hash_mix(hash, routine_pair_id(used->routine));
        else if (used->kind == PLACE_NAMED)
            hash = hash_mix(hash, used->hint);
    }
    return hash;
}

static routine *end_of(routines some) {
    return some.all + some.count;
}

/* These two give consecutive functions without partners. */

static routines run_from(routines among, routine *first) {
    routine *end = first;
    while (end < end_of(among) && !end->partner)
        end++;
    return (routines){first, (size_t)(end - first)};
}

static routines run_up_to(routines among, routine *end) {
    routine *first = end;
    while (first > among.all && !first[-1].partner)
        first--;
    return (routines){first, (size_t)(end - first)};
}

static void for_each_gap(routines before, routines after,
                         void (*visit)(routines before, routines after)) {
    for (routine *each = before.all; each < end_of(before); each++) {
        routines gap = run_from(before, each);
        if (!gap.count)
            continue;
        routines other = run_from(after, each > before.all ? each[-1].partner + 1 : after.all);
        each += gap.count;
        if (!other.count)
            other = run_up_to(after, each < end_of(before) ? each->partner : end_of(after));
        if (other.count)
            visit(gap, other);
    }
}

static uint64_t *shapes_of(routines functions) {
    uint64_t *shapes = g_new(uint64_t, functions.count);
    for (uint32_t i = 0; i < functions.count; i++)
        shapes[i] = by_content(&functions.all[i]);
    return shapes;
}

static void pair_equals(routines before, routines after) {
    g_autofree uint64_t *first = shapes_of(before), *second = shapes_of(after);
    g_autofree uint32_t *matches = g_new(uint32_t, before.count);
    memset(matches, 0xff, before.count * sizeof *matches);
    sequences_match(first, second, (stretch){0, before.count, 0, after.count}, matches);
    for (uint32_t i = 0; i < before.count; i++) {
        if (matches[i] != UNMATCHED && pair_has_nameless(before.all + i, after.all + matches[i]))
            pair_up(before.all + i, after.all + matches[i]);
    }
}

/* How often each kind of instruction occurs. */
typedef struct profile {
    uint32_t counts[PROFILE_SIZE];
} profile;

static profile *profiles_of(routines functions) {
    profile *profiles = g_new0(profile, functions.count);
    g_auto(scan) code = {0};
    for (uint32_t i = 0; i < functions.count; i++) {
        const routine *each = &functions.all[i];
        isa set = each->code->member->set;
        routine_scan(each, &code);
        for (size_t j = 0; j < code.count; j++) {
            uint32_t word = scan_word(&code.all[j]);
            uint32_t kind = set == ISA_AARCH64 ? word >> 22
                            : set == ISA_RISCV64
                                ? word & (code.all[j].length == 2 ? 0xe003 : 0x707f)
                                : word & ((word & 0xf0) == 0x40 ? 0xff00 : 0xff);
            profiles[i].counts[hash_mix(0, kind) % PROFILE_SIZE]++;
        }
    }
    return profiles;
}

static double likeness(const profile *first, const profile *second) {
    uint32_t shared = 0, all = 0;
    for (size_t i = 0; i < PROFILE_SIZE; i++) {
        shared += 2 * MIN(first->counts[i], second->counts[i]);
        all += first->counts[i] + second->counts[i];
    }
    return (double)shared / all;
}

/* Two that may be partners, and how much speaks for it. */
typedef struct candidate {
    void *before, *after;
    double weight;
} candidate;

static int compare_candidates(const void *a, const void *b) {
    const candidate *first = a, *second = b;
    return CODE_ORDER(second->weight, first->weight);
}

static void pair_best(GArray *candidates) {
    g_array_sort(candidates, compare_candidates);
    for (guint i = 0; i < candidates->len; i++) {
        routine *before = g_array_index(candidates, candidate, i).before;
        routine *after = g_array_index(candidates, candidate, i).after;
        if (!before->partner && !after->partner && pair_has_nameless(before, after))
            pair_up(before, after);
    }
}

static void pair_similar(routines before, routines after) {
    g_autofree profile *first = profiles_of(before), *second = profiles_of(after);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(candidate));
    uint32_t band = MAX_COMPARISONS / before.count + 1;
    for (uint32_t i = 0; i < before.count; i++) {
        uint32_t middle = (uint32_t)((uint64_t)i * after.count / before.count);
        for (uint32_t j = middle - MIN(middle, band); j < MIN(after.count, middle + band); j++) {
            candidate each = {before.all + i, after.all + j, likeness(first + i, second + j)};
            bool is_in_place = before.count == after.count && i == j;
            each.weight += is_in_place ? in_place_bonus : 0;
            if (each.weight >= least_likeness || is_in_place)
                g_array_append_val(candidates, each);
        }
    }
    pair_best(candidates);
}

static guint hash_candidate(const void *key) {
    const candidate *each = key;
    return (guint)hash_mix((uintptr_t)each->before * 31, (uintptr_t)each->after);
}

static gboolean are_candidates_equal(const void *a, const void *b) {
    const candidate *first = a, *second = b;
    return first->before == second->before && first->after == second->after;
}

/* Of candidate: what `nominate` makes of the places that paired functions of one shape use at the
 * same point, with the weights summed. */
static GArray *count_votes(routines before, candidate (*nominate)(place *before, place *after)) {
    g_autoptr(GHashTable) votes =
        g_hash_table_new_full(hash_candidate, are_candidates_equal, g_free, NULL);
    g_autoptr(GPtrArray) in_order = g_ptr_array_new();
    for (const routine *each = before.all; each < end_of(before); each++) {
        const routine *other = each->partner;
        if (!other || other->shape != each->shape || other->place_count != each->place_count)
            continue;
        for (uint32_t i = 0; i < each->place_count; i++) {
            candidate vote = nominate(routine_places(each)[i], routine_places(other)[i]);
            candidate *found = vote.before ? g_hash_table_lookup(votes, &vote) : NULL;
            if (found) {
                found->weight += vote.weight;
            } else if (vote.before) {
                g_hash_table_add(votes, found = g_memdup2(&vote, sizeof vote));
                g_ptr_array_add(in_order, found);
            }
        }
    }
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(candidate));
    for (guint i = 0; i < in_order->len; i++)
        g_array_append_vals(candidates, in_order->pdata[i], 1);
    return candidates;
}

static candidate nominate_callees(place *before, place *after) {
    bool is_open =
        before->routine && after->routine && !before->routine->partner && !after->routine->partner;
    return is_open ? (candidate){before->routine, after->routine, 1} : (candidate){0};
}

static uint64_t offset_in_section(const place *at) {
    const code_section *section = code_section_at(at->unit->member, at->address);
    return at->address - (section ? section->address : 0);
}

static candidate nominate_variables(place *before, place *after) {
    if (before->numbered && after->numbered && before->hint == after->hint) {
        before = before->numbered;
        after = after->numbered;
    } else if ((before->kind != PLACE_NAMELESS && after->kind != PLACE_NAMELESS) ||
               before->routine || after->routine || !before->address || !after->address) {
        return (candidate){0};
    }
    /* In a tie, what has not moved wins. */
    return (candidate){before, after,
                       offset_in_section(before) == offset_in_section(after) ? 1.01 : 1};
}

/* One function that now uses another variable must not outvote the two that still use theirs. */
static void favour_uncontested(GArray *candidates) {
    candidate *all = (candidate *)candidates->data;
    for (guint i = 0; i < candidates->len; i++) {
        ((place *)all[i].before)->nominations++;
        ((place *)all[i].after)->nominations++;
    }
    for (guint i = 0; i < candidates->len; i++)
        all[i].weight +=
            1.0 / (((place *)all[i].before)->nominations + ((place *)all[i].after)->nominations);
}

static void pair_variables(routines before) {
    g_autoptr(GArray) candidates = count_votes(before, nominate_variables);
    favour_uncontested(candidates);
    g_array_sort(candidates, compare_candidates);
    for (guint i = 0; i < candidates->len; i++) {
        place *first = g_array_index(candidates, candidate, i).before;
        place *second = g_array_index(candidates, candidate, i).after;
        if (!first->partner && !second->partner) {
            first->partner = second;
            second->partner = first;
        }
    }
}

static bool has_nameless(routines some) {
    for (size_t i = 0; i < some.count; i++) {
        if (!some.all[i].name)
            return true;
    }
    return false;
}

void pair_nameless(routines before, routines after) {
    if (before.count && after.count && (has_nameless(before) || has_nameless(after))) {
        pair_by_key(before, after, by_content, PAIR_UNIQUE | PAIR_NAMELESS);
        for (int round = 0; round < CALLEE_ROUNDS; round++)
            pair_by_key(before, after, by_content_and_callees, PAIR_UNIQUE | PAIR_NAMELESS);
        for_each_gap(before, after, pair_equals);
        g_autoptr(GArray) callees = count_votes(before, nominate_callees);
        pair_best(callees);
        for_each_gap(before, after, pair_equals);
        for_each_gap(before, after, pair_similar);
        pair_by_key(before, after, by_content, PAIR_NAMELESS);
    }
    pair_variables(before);
}
