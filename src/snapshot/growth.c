/*
 * Going down from the roots, the first route that has more objects than before is what piles up,
 * and all below it is theirs. That holds only if their number explains the gain: when a pool goes
 * from 8 threads to 10 and each thread's map triples, the search goes on to the maps.
 */
#include "snapshot/growth.h"

#include "snapshot/naming.h"

enum {
    MOST_GROWTHS = 50,
    LEAST_SHOWN = 1024 /* bytes */
};

typedef struct gain {
    uint32_t earlier; /* the same route before, or 0 */
    int64_t objects;
    double below;    /* bytes, its own and those of all the routes that go on from it */
    uint32_t holder; /* who is charged with it */
    bool piles_up;   /* it, or a route above it */
    bool is_inside;  /* it is part of an item that has piled up above it */
    double charged;  /* as a holder */
} gain;

static double *bytes_below(const route_set *set) {
    double *below = g_new0(double, set->routes->len);
    for (uint32_t index = set->routes->len; --index > 0;) {
        below[index] += (double)route_at(set, index)->bytes;
        below[route_at(set, index)->parent] += below[index];
    }
    return below;
}

/* Over all the routes that end in the same step. */
typedef struct balance {
    const char *holder, *edge, *title;
    double net, gained;
} balance;

static guint hash_balance(const void *key) {
    const balance *each = key;
    return (g_direct_hash(each->holder) * 31 + g_direct_hash(each->edge)) * 1021 +
           g_direct_hash(each->title);
}

static gboolean are_equal(const void *first, const void *second) {
    const balance *a = first, *b = second;
    return a->holder == b->holder && a->edge == b->edge && a->title == b->title;
}

static balance *balance_of(GHashTable *balances, const route_set *set, uint32_t index) {
    const route *each = route_at(set, index);
    balance key = {route_at(set, each->parent)->title, each->edge, .title = each->title};
    balance *found = g_hash_table_lookup(balances, &key);
    if (!found)
        g_hash_table_add(balances, found = g_memdup2(&key, sizeof key));
    return found;
}

static double own_gain(const route_set *before, const route_set *after, const gain *gains,
                       uint32_t index) {
    return (double)route_at(after, index)->bytes -
           (double)route_at(before, gains[index].earlier)->bytes;
}

/* A structure with two holders may have its best path through the other one now. So a gain counts
 * only as far as like routes have not lost it. */
static void discount_moves(const route_set *before, const route_set *after, gain *gains) {
    g_autoptr(GHashTable) balances = g_hash_table_new_full(hash_balance, are_equal, g_free, NULL);
    for (uint32_t index = 1; index < before->routes->len; index++)
        balance_of(balances, before, index)->net -= (double)route_at(before, index)->bytes;
    for (uint32_t index = 1; index < after->routes->len; index++) {
        balance *like = balance_of(balances, after, index);
        like->net += (double)route_at(after, index)->bytes;
        like->gained += MAX(own_gain(before, after, gains, index), 0);
    }
    g_autofree double *moved = g_new0(double, after->routes->len);
    for (uint32_t index = after->routes->len; --index > 0;) {
        double gained = own_gain(before, after, gains, index);
        const balance *like = gained > 0 ? balance_of(balances, after, index) : NULL;
        moved[index] += like ? gained * (1 - MAX(like->net, 0) / like->gained) : 0;
        moved[route_at(after, index)->parent] += moved[index];
        gains[index].below -= moved[index];
    }
}

static gain *measure_gains(const route_set *before, const route_set *after) {
    gain *gains = g_new0(gain, after->routes->len);
    g_autofree uint32_t *matches = routes_match(before, after);
    g_autofree double *then = bytes_below(before);
    g_autofree double *now = bytes_below(after);
    for (uint32_t index = 1; index < after->routes->len; index++) {
        const route *each = route_at(after, index);
        uint32_t earlier = matches[index];
        uint64_t objects = route_at(before, earlier)->objects;
        gain *own = &gains[index];
        *own = (gain){earlier, (int64_t)(each->objects - objects),
                      .below = now[index] - (earlier ? then[earlier] : 0)};
        own->piles_up =
            own->objects > 1 &&
            (!earlier || then[earlier] * (double)own->objects / (double)objects >= own->below / 2);
    }
    discount_moves(before, after, gains);
    return gains;
}

static void charge_holders(const route_set *after, gain *gains) {
    for (uint32_t index = 1; index < after->routes->len; index++) {
        uint32_t parent = route_at(after, index)->parent;
        gain *own = &gains[index], *above = &gains[parent];
        own->is_inside =
            above->is_inside || (above->piles_up && !route_at(after, parent)->is_plumbing);
        own->piles_up |= above->piles_up;
        bool is_same_collection = route_at(after, index)->collection != index;
        own->holder = parent && (own->piles_up || is_same_collection) ? above->holder : index;
        if (own->holder == index) {
            own->charged = own->below;
            gains[above->holder].charged -= own->below;
        }
    }
}

/* The class of the items: what gained most among the first objects that are no collection's own. */
static void find_items(const route_set *after, const gain *gains, growth *found) {
    found->route = found->holder;
    double most = 0;
    for (uint32_t index = 1; index < after->routes->len; index++) {
        const gain *each = &gains[index];
        if (each->holder != found->holder || !each->piles_up || each->is_inside)
            continue;
        /* A collection's nodes are the items only if they hold next to nothing new. */
        double weight = each->below / (route_at(after, index)->is_plumbing ? 20 : 1);
        if (weight > most) {
            most = weight;
            found->route = index;
        }
    }
    for (uint32_t index = 1; index < after->routes->len; index++) {
        uint32_t parent = route_at(after, index)->parent;
        bool is_held =
            gains[index].holder == found->holder || gains[parent].holder == found->holder;
        if (is_held && !gains[index].is_inside &&
            route_at(after, index)->title == route_at(after, found->route)->title) {
            found->objects += MAX(gains[index].objects, 0);
            found->objects_now += route_at(after, index)->objects;
        }
    }
}

static int compare_growths(const void *first, const void *second) {
    const growth *a = first, *b = second;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

GArray *growth_find(const route_set *before, const route_set *after, uint64_t least_bytes) {
    g_autofree gain *gains = measure_gains(before, after);
    charge_holders(after, gains);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(growth));
    for (uint32_t index = 1; index < after->routes->len; index++) {
        if (gains[index].charged >= (double)least_bytes)
            g_array_append_val(found, ((growth){index, .bytes = (uint64_t)gains[index].charged}));
    }
    g_array_sort(found, compare_growths);
    g_array_set_size(found, MIN(found->len, MOST_GROWTHS));
    for (guint i = 0; i < found->len; i++)
        find_items(after, gains, &g_array_index(found, growth, i));
    return found;
}

void growth_report(const root_paths *before, const root_paths *after, report *to) {
    static const report_column columns[] = {{"bytes_change", "Bytes", REPORT_BYTES_CHANGE},
                                            {"objects_change", "Objects", REPORT_COUNT_CHANGE},
                                            {"class", NULL, REPORT_NAME},
                                            {NULL, "Of", REPORT_NAME},
                                            {"path", "Held by", REPORT_TEXT},
                                            {0}};
    g_autoptr(route_set) then = routes_find(before);
    g_autoptr(route_set) now = routes_find(after);
    g_autoptr(GArray) found = growth_find(then, now, LEAST_SHOWN);
    report_table *table = report_add_table(to, "growth", "Where it grew", columns);
    for (guint i = 0; i < found->len; i++) {
        const growth *each = &g_array_index(found, growth, i);
        const char *title = route_at(now, each->route)->title;
        g_autofree char *brief = name_briefly(title);
        g_autofree char *path = route_name(now, each->route);
        REPORT_ROW(table, report_bytes_change((int64_t)each->bytes),
                   report_count_change((int64_t)each->objects), report_name(title),
                   report_name(brief), report_text(path));
    }
}
