#include "asmdiff/asmdiff.h"

#include "asmdiff/comparer.h"
#include "asmdiff/measure.h"
#include "asmdiff/pairing.h"
#include "asmdiff/tables.h"

enum {
    LARGEST_FUNCTION = 16 /* MiB. Each instruction takes over 100 bytes while it is compared */
};

/* One file's share of the work that the two can do at once. */
typedef struct side {
    const char *path, *debug_directory;
    code_file *file;
    edition *digested;
    GError *error;
} side;

static void check_sizes(const code_file *file, GError **error) {
    for (guint i = 0; i < file->functions->len; i++) {
        const code_function *each = file->functions->pdata[i];
        if (each->size >> 20 < LARGEST_FUNCTION)
            continue;
        g_autofree char *title = code_function_title(each);
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s: %s has %d MiB of code or more, which is too much for one function",
                    file->path, title, LARGEST_FUNCTION);
        return;
    }
}

static void *open_side(void *data) {
    side *self = data;
    self->file = code_file_open(self->path, self->debug_directory, &self->error);
    if (self->file)
        check_sizes(self->file, &self->error);
    return NULL;
}

static void *digest_side(void *data) {
    side *self = data;
    self->digested = edition_new(self->file);
    tables_find_named(self->digested);
    return NULL;
}

static void *complete_side(void *data) {
    edition_complete(((side *)data)->digested);
    return NULL;
}

static void for_both(void *first, void *second, GThreadFunc work) {
    GThread *other = g_thread_new("asmdiff", work, second);
    work(first);
    g_thread_join(other);
}

static void digest_and_pair(side *first, side *second) {
    for_both(first, second, digest_side);
    edition *before = first->digested, *after = second->digested;
    pair_by_name(before->functions, after->functions);
    pair_nameless(before->functions, after->functions);
    tables_find_nameless(before, after);
    for_both(first, second, complete_side);
    pair_tables(before->tables, after->tables);
}

static bool can_compare(const code_file *before, const code_file *after, GError **error) {
    if (!before->members->len || !after->members->len) /* an empty archive is for any CPU */
        return true;
    const code_member *first = before->members->pdata[0], *second = after->members->pdata[0];
    if (first->set != second->set)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s is for %s, but %s is for %s",
                    before->path, code_cpu_name(first), after->path, code_cpu_name(second));
    return first->set == second->set;
}

/* Two that the quick test could not show to be the same. */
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
        each->change = measure_change(&pair);
        each->change.name = each->change.distance ? routine_title(each->titled) : NULL;
        if (self->shared->progress)
            *self->shared->progress = (double)i / all->len;
    }
    return NULL;
}

static void count_same(asmdiff *self, const routine *each) {
    ++*(each->is_table ? &self->same_tables : &self->same);
}

/* Only this needs LLVM, which takes longer to load than small files take to compare. */
static bool settle_doubts(asmdiff *self, doubts *open, GError **error) {
    if (!open->all->len)
        return true;
    const char *problem = disassembler_problem(self->comparer->before->units->member->set);
    if (problem) {
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_NOSYS, problem);
        return false;
    }
    worker first = {open, *self->comparer}, second = first;
    second.own.spellings = spellings_new();
    for_both(&first, &second, align_doubts);
    spellings_free(second.own.spellings);
    for (guint i = 0; i < open->all->len; i++) {
        const doubt *each = &g_array_index(open->all, doubt, i);
        self->distance += each->change.distance;
        if (each->change.distance)
            g_ptr_array_add(each->after->is_table ? self->changed_tables : self->changed,
                            g_memdup2(&each->change, sizeof each->change));
        else
            count_same(self, each->after);
    }
    return true;
}

static void compare_quickly(asmdiff *self, GArray *open, routine *before, routine *after,
                            const routine *titled) {
    if (comparer_is_plainly_same(self->comparer, before, after))
        count_same(self, after);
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
    g_autofree char *title = routine_title(each);
    return strstr(title, part);
}

/* A table comes or goes with the code that uses it. */
static void add_lonely(asmdiff *self, GPtrArray *list, const routine *each) {
    if (each->is_table)
        return;
    g_ptr_array_add(list, (void *)each->code);
    self->distance += each->instruction_count;
}

static void compare_pairs(asmdiff *self, routines before, routines after, const char *part,
                          GArray *open) {
    for (size_t i = 0; i < after.count; i++) {
        routine *each = &after.all[i], *partner = each->partner;
        if (!is_wanted(each, part) && !is_wanted(partner, part))
            continue;
        if (partner)
            compare_quickly(self, open, partner, each,
                            each->name || !partner->name ? each : partner);
        else
            add_lonely(self, self->added, each);
    }
    for (size_t i = 0; i < before.count; i++) {
        routine *each = &before.all[i], *partner = each->partner;
        if ((partner && partner->partner == each) || !is_wanted(each, part))
            continue;
        if (partner)
            compare_quickly(self, open, each, partner, each);
        else
            add_lonely(self, self->removed, each);
    }
}

static bool compare_all(asmdiff *self, const asmdiff_options *options, GError **error) {
    const edition *before = self->comparer->before, *after = self->comparer->after;
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(doubt));
    compare_pairs(self, before->functions, after->functions, options->function, open);
    if (!options->opcodes_only)
        compare_pairs(self, before->tables, after->tables, options->function, open);
    return settle_doubts(self, &(doubts){.all = open, .progress = options->progress}, error);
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
    digest_and_pair(&sides[0], &sides[1]);

    g_autoptr(asmdiff) self = g_new(asmdiff, 1);
    *self = (asmdiff){.before = g_steal_pointer(&first),
                      .after = g_steal_pointer(&second),
                      .changed = g_ptr_array_new_with_free_func(free_change),
                      .changed_tables = g_ptr_array_new_with_free_func(free_change),
                      .added = g_ptr_array_new(),
                      .removed = g_ptr_array_new(),
                      .comparer = g_new(comparer, 1)};
    *self->comparer = (comparer){.before = sides[0].digested,
                                 .after = sides[1].digested,
                                 .opcodes_only = options->opcodes_only,
                                 .is_filtered = options->function != NULL,
                                 .spellings = spellings_new()};
    if (!compare_all(self, options, error))
        return NULL;
    g_ptr_array_sort(self->changed, compare_changes);
    g_ptr_array_sort(self->changed_tables, compare_changes);
    return g_steal_pointer(&self);
}

void asmdiff_free(asmdiff *self) {
    g_ptr_array_unref(self->changed);
    g_ptr_array_unref(self->changed_tables);
    g_ptr_array_unref(self->added);
    g_ptr_array_unref(self->removed);
    edition_free(self->comparer->before);
    edition_free(self->comparer->after);
    spellings_free(self->comparer->spellings);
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
