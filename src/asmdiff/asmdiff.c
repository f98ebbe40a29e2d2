#include "asmdiff/asmdiff.h"

#include "asmdiff/comparer.h"
#include "asmdiff/pairing.h"

enum {
    NEAR = 8 /* instructions */
};

/* One file's share of the work that the two can do at once. */
typedef struct side {
    const char *path, *debug_directory;
    code_file *file;
    edition *digested;
    GError *error;
} side;

static void *open_side(void *data) {
    side *self = data;
    self->file = code_file_open(self->path, self->debug_directory, &self->error);
    return NULL;
}

static void *digest_side(void *data) {
    side *self = data;
    self->digested = edition_new(self->file);
    return NULL;
}

static void for_both(void *first, void *second, GThreadFunc work) {
    GThread *other = g_thread_new("asmdiff", work, second);
    work(first);
    g_thread_join(other);
}

static isa set_of(const code_file *file) {
    return ((const code_member *)file->members->pdata[0])->set;
}

static bool can_decode(const code_file *file, GError **error) {
    const char *problem = file->members->len ? disassembler_problem(set_of(file)) : NULL;
    if (problem)
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_NOSYS, problem);
    return !problem;
}

static bool can_compare(const code_file *before, const code_file *after, GError **error) {
    if (!before->members->len || !after->members->len) /* an empty archive is for any CPU */
        return can_decode(before, error) && can_decode(after, error);
    if (set_of(before) != set_of(after)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s is for %s, but %s is for %s",
                    before->path, code_cpu_name(before->members->pdata[0]), after->path,
                    code_cpu_name(after->members->pdata[0]));
        return false;
    }
    return can_decode(before, error);
}

/* Such as aarch64's out-of-line atomics, whatever their name. */
static bool wraps_atomic(routine *callee, GHashTable *spellings) {
    if (callee->instruction_count <= NEAR * 2 && !callee->has_sought_atomic) {
        g_auto(aligned_side) code = aligned_side_of(callee, spellings);
        for (uint32_t i = 0; i < code.count; i++) {
            if (line_spelling(&code, i)->is_atomic)
                callee->wraps_atomic = true;
        }
        callee->has_sought_atomic = true;
    }
    return callee->wraps_atomic;
}

static bool is_atomic(const aligned_side *code, uint32_t index) {
    const line *each = &code->lines[index];
    static const char *const helpers[] = {"__aarch64_cas", "__aarch64_swp", "__aarch64_ld",
                                          "__atomic_", "__sync_"};
    const place *to = each->places[0];
    if (to && to->routine && !to->offset && wraps_atomic(to->routine, code->spellings))
        return true;
    bool is_reserved = to && !to->offset && to->name && to->name[0] == '_' && to->name[1] == '_';
    for (size_t i = 0; is_reserved && i < G_N_ELEMENTS(helpers); i++) {
        if (g_str_has_prefix(to->name, helpers[i]))
            return true;
    }
    return line_spelling(code, index)->is_atomic;
}

/* Lines before `*unseen` have been looked at. */
static bool has_atomic_near(const aligned_side *code, uint32_t start, uint32_t end,
                            uint32_t *unseen) {
    for (*unseen = MAX(*unseen, start - MIN(start, NEAR)); *unseen < MIN(code->count, end + NEAR);
         ++*unseen) {
        if (is_atomic(code, *unseen))
            return true;
    }
    return false;
}

static bool is_in_constants(const alignment *pair, stretch gap) {
    for (uint32_t i = gap.before_start; !pair->opcodes_differ && i < gap.before_end; i++) {
        const line *before = &pair->before.lines[i], *after = &pair->after.lines[i];
        if (!before->places[0] || !after->places[0] ||
            !place_is_same_constant(before->places[0], after->places[0]) ||
            memcmp(before->code->bytes, after->code->bytes, sizeof after->code->bytes) != 0)
            return false;
    }
    return !pair->opcodes_differ;
}

static asmdiff_change measure(const alignment *pair) {
    const aligned_side *before = &pair->before, *after = &pair->after;
    asmdiff_change change = {.before = before->routine->code,
                             .after = after->routine->code,
                             .instructions = after->count,
                             .opcodes_differ = pair->opcodes_differ,
                             .is_in_constants = true};
    uint32_t unseen_before = 0, unseen_after = 0;
    for (stretch gap = {0}; alignment_next_gap(pair, &gap);) {
        if (!change.gaps) {
            change.gaps = g_array_new(FALSE, FALSE, sizeof gap);
            change.address =
                change.after->address +
                (after->count ? after->lines[MIN(gap.after_start, after->count - 1)].code->offset
                              : 0);
        }
        g_array_append_val(change.gaps, gap);
        size_t removed = gap.before_end - gap.before_start, added = gap.after_end - gap.after_start;
        change.is_in_constants = change.is_in_constants && is_in_constants(pair, gap);
        change.removed += removed;
        change.added += added;
        change.distance += MAX(removed, added);
        change.is_near_atomic =
            change.is_near_atomic ||
            has_atomic_near(before, gap.before_start, gap.before_end, &unseen_before) ||
            has_atomic_near(after, gap.after_start, gap.after_end, &unseen_after);
    }
    return change;
}

/* Two functions that the quick test could not show to be the same. */
typedef struct doubt {
    routine *before, *after;
    const routine *titled; /* the one whose name is shown */
    asmdiff_change change;
} doubt;

typedef struct doubts {
    GArray *all; /* of doubt */
    _Atomic guint taken;
    _Atomic double *progress;
} doubts;

typedef struct worker {
    doubts *shared;
    comparer own;
} worker;

static void *align_doubts(void *data) {
    worker *self = data;
    GArray *all = self->shared->all;
    for (guint i; (i = self->shared->taken++) < all->len;) {
        doubt *each = &g_array_index(all, doubt, i);
        g_auto(alignment) pair = comparer_align(&self->own, each->before, each->after);
        each->change = measure(&pair);
        each->change.name = each->change.distance ? code_function_title(each->titled->code) : NULL;
        if (self->shared->progress)
            *self->shared->progress = (double)i / all->len;
    }
    return NULL;
}

static void settle_doubts(asmdiff *self, doubts *open) {
    worker first = {open, *self->comparer}, second = first;
    second.own.spellings = spellings_new();
    for_both(&first, &second, align_doubts);
    g_hash_table_unref(second.own.spellings);
    for (guint i = 0; i < open->all->len; i++) {
        const asmdiff_change *change = &g_array_index(open->all, doubt, i).change;
        self->distance += change->distance;
        if (change->distance)
            g_ptr_array_add(self->changed, g_memdup2(change, sizeof *change));
        else
            self->same++;
    }
}

static void compare_quickly(asmdiff *self, GArray *open, routine *before, routine *after,
                            const routine *titled) {
    if (comparer_is_plainly_same(self->comparer, before, after))
        self->same++;
    else
        g_array_append_vals(open, &(doubt){.before = before, .after = after, .titled = titled}, 1);
}

static bool is_wanted(const routine *each, const char *part) {
    if (!part)
        return true;
    if (!each)
        return false;
    for (size_t i = 0; i < each->code->symbol_count; i++) {
        if (strstr(each->code->symbols[i]->name, part))
            return true;
    }
    g_autofree char *title = code_function_title(each->code);
    return strstr(title, part);
}

static void add_lonely(asmdiff *self, GPtrArray *list, const routine *each) {
    g_ptr_array_add(list, (void *)each->code);
    self->distance += each->instruction_count;
}

static void compare_all(asmdiff *self, const asmdiff_options *options) {
    const edition *before = self->comparer->before, *after = self->comparer->after;
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(doubt));
    for (size_t i = 0; i < after->count; i++) {
        routine *each = &after->routines[i], *partner = each->partner;
        if (!is_wanted(each, options->function) && !is_wanted(partner, options->function))
            continue;
        if (partner)
            compare_quickly(self, open, partner, each,
                            each->name || !partner->name ? each : partner);
        else
            add_lonely(self, self->added, each);
    }
    for (size_t i = 0; i < before->count; i++) {
        routine *each = &before->routines[i], *partner = each->partner;
        if ((partner && partner->partner == each) || !is_wanted(each, options->function))
            continue;
        if (partner)
            compare_quickly(self, open, each, partner, each);
        else
            add_lonely(self, self->removed, each);
    }
    settle_doubts(self, &(doubts){.all = open, .progress = options->progress});
}

static int compare_changes(const void *a, const void *b) {
    const asmdiff_change *first = *(asmdiff_change *const *)a,
                         *second = *(asmdiff_change *const *)b;
    int order = CODE_ORDER(second->is_near_atomic, first->is_near_atomic);
    order = order ? order : CODE_ORDER(first->distance, second->distance);
    order = order ? order : CODE_ORDER(second->opcodes_differ, first->opcodes_differ);
    return order ? order : strcmp(first->name, second->name);
}

static void free_change(void *change) {
    g_free(((asmdiff_change *)change)->name);
    g_array_unref(((asmdiff_change *)change)->gaps);
    g_free(change);
}

asmdiff *asmdiff_compare(const char *before, const char *after, const asmdiff_options *options,
                         GError **error) {
    static const asmdiff_options defaults = {0};
    options = options ? options : &defaults;
    side sides[] = {{.path = before, .debug_directory = options->debug_directory},
                    {.path = after, .debug_directory = options->debug_directory}};
    for_both(&sides[0], &sides[1], open_side);
    g_autoptr(code_file) first = sides[0].file, second = sides[1].file;
    g_autoptr(GError) first_error = sides[0].error, second_error = sides[1].error;
    if (first_error || second_error) {
        g_propagate_error(error, g_error_copy(first_error ? first_error : second_error));
        return NULL;
    }
    if (!can_compare(first, second, error))
        return NULL;
    for_both(&sides[0], &sides[1], digest_side);
    pair_by_name(sides[0].digested, sides[1].digested);
    pair_nameless(sides[0].digested, sides[1].digested);

    asmdiff *self = g_new(asmdiff, 1);
    *self = (asmdiff){.before = g_steal_pointer(&first),
                      .after = g_steal_pointer(&second),
                      .changed = g_ptr_array_new_with_free_func(free_change),
                      .added = g_ptr_array_new(),
                      .removed = g_ptr_array_new(),
                      .comparer = g_new(comparer, 1)};
    *self->comparer = (comparer){.before = sides[0].digested,
                                 .after = sides[1].digested,
                                 .opcodes_only = options->opcodes_only,
                                 .is_filtered = options->function != NULL,
                                 .spellings = spellings_new()};
    compare_all(self, options);
    g_ptr_array_sort(self->changed, compare_changes);
    return self;
}

void asmdiff_free(asmdiff *self) {
    g_ptr_array_unref(self->changed);
    g_ptr_array_unref(self->added);
    g_ptr_array_unref(self->removed);
    edition_free(self->comparer->before);
    edition_free(self->comparer->after);
    g_hash_table_unref(self->comparer->spellings);
    g_free(self->comparer);
    code_file_close(self->before);
    code_file_close(self->after);
    g_free(self);
}

const asmdiff_change *asmdiff_change_named(const asmdiff *self, const char *name) {
    for (guint i = 0; i < self->changed->len; i++) {
        const asmdiff_change *each = self->changed->pdata[i];
        if (strcmp(each->name, name) == 0 || g_strcmp0(each->before->name, name) == 0 ||
            g_strcmp0(each->after->name, name) == 0)
            return each;
    }
    return NULL;
}
