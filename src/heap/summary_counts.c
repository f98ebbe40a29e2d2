/* This keeps up with the reader: an event costs an array lookup, and a hash table sees only what
 * the array missed. */
#include "heap/summary_counts.h"

enum {
    RECENT_BITS = 14,
    PAGE_WORDS = 8,
    PAGE_IDS = PAGE_WORDS * 64
};

typedef struct tallies {
    GHashTable *all;
    summary_tally *recent[1 << RECENT_BITS]; /* by the top bits of their hash */
} tallies;

/* One bit for each of PAGE_IDS consecutive ids. */
typedef struct id_page {
    uint64_t number;
    uint64_t bits[PAGE_WORDS];
} id_page;

typedef struct counter {
    summary_counts counts;
    tallies allocations, stores;
    summary_thread *thread; /* the last one asked for */
    GHashTable *gaps;       /* a set of those in `counts` */

    /* The objects that were found, and not allocated since. */
    GHashTable *found_pages;
    uint64_t page_number; /* the last one asked for */
    id_page *page;        /* NULL if there is no such page */
} counter;

static guint hash_tally(const void *key) {
    const summary_tally *tally = key;
    return tally->site * 0x9e3779b1U + tally->context * 0x85ebca77U + tally->class_id * 0xc2b2ae3dU;
}

static gboolean same_tally(const void *one, const void *other) {
    const summary_tally *a = one;
    const summary_tally *b = other;
    return a->site == b->site && a->context == b->context && a->class_id == b->class_id;
}

static summary_tally *find_or_add_tally(GHashTable *all, summary_tally key) {
    summary_tally *tally = g_hash_table_lookup(all, &key);
    if (!tally) {
        tally = g_memdup2(&key, sizeof key);
        g_hash_table_add(all, tally);
    }
    return tally;
}

static inline summary_amount *amount_at(tallies *in, const inq_event *event,
                                        inq_class_id class_id) {
    summary_tally key = {.site = event->site, .context = event->context, .class_id = class_id};
    summary_tally **recent = &in->recent[hash_tally(&key) >> (32 - RECENT_BITS)];
    if (G_UNLIKELY(!*recent || !same_tally(*recent, &key)))
        *recent = find_or_add_tally(in->all, key);
    return &(*recent)->amount;
}

/* For records that start with their 64-bit key. A new one is otherwise zero. */
static void *find_or_add_record(GHashTable *records, uint64_t key, size_t size) {
    uint64_t *record = g_hash_table_lookup(records, &key);
    if (!record) {
        record = g_malloc0(size);
        *record = key;
        g_hash_table_add(records, record);
    }
    return record;
}

static summary_thread *thread_of(counter *self, inq_thread_id id) {
    if (G_UNLIKELY(!self->thread || self->thread->id != id))
        self->thread = find_or_add_record(self->counts.threads, id, sizeof(summary_thread));
    return self->thread;
}

static inline void set_found(counter *self, inq_object_id id, bool found) {
    if (self->page_number != id / PAGE_IDS) {
        self->page_number = id / PAGE_IDS;
        self->page = g_hash_table_lookup(self->found_pages, &self->page_number);
    }
    if (!self->page && !found)
        return;
    if (!self->page)
        self->page = find_or_add_record(self->found_pages, self->page_number, sizeof(id_page));
    uint64_t *word = &self->page->bits[id / 64 % PAGE_WORDS];
    uint64_t bit = UINT64_C(1) << id % 64;
    if (found != ((*word & bit) != 0)) {
        *word ^= bit;
        self->counts.only_found += found ? 1 : -1;
    }
}

static void add_object(summary_amount *amount, uint64_t size) {
    amount->count++;
    amount->bytes += size;
}

static guint hash_gap(const void *gap) {
    return g_str_hash(((const summary_gap *)gap)->text);
}

static gboolean same_gap(const void *one, const void *other) {
    const summary_gap *a = one;
    const summary_gap *b = other;
    return a->kind == b->kind && g_str_equal(a->text, b->text);
}

static void free_gap(void *gap) {
    g_free(((summary_gap *)gap)->text);
    g_free(gap);
}

static void count_gap(counter *self, const inq_event *event) {
    summary_gap key = {.kind = event->gap, .text = (char *)event->text};
    summary_gap *gap = g_hash_table_lookup(self->gaps, &key);
    if (!gap) {
        key.text = g_strdup(key.text);
        gap = g_memdup2(&key, sizeof key);
        g_hash_table_add(self->gaps, gap);
        g_ptr_array_add(self->counts.gaps, gap);
    }
    gap->count++;
}

static void count_rare(counter *self, const inq_event *event) {
    summary_counts *counts = &self->counts;
    switch (event->kind) {
    case INQ_FOUND:
        set_found(self, event->object, true);
        break;
    case INQ_THREAD:
        thread_of(self, event->subject);
        break;
    case INQ_TIME:
        counts->nanos = MAX(counts->nanos, event->nanos);
        break;
    case INQ_ROOTS_END:
    case INQ_SNAPSHOT_END:
    case INQ_CENSUS:
        counts->longest_pause_nanos = MAX(counts->longest_pause_nanos, event->pause_nanos);
        break;
    case INQ_CHECKPOINT_END:
        counts->longest_checkpoint_nanos =
            MAX(counts->longest_checkpoint_nanos, event->pause_nanos);
        break;
    case INQ_GAP:
        count_gap(self, event);
        break;
    case INQ_MEMORY: {
        summary_memory sample = {event->nanos,     event->resident, event->limit,  event->heap,
                                 event->metaspace, event->direct,   event->threads};
        g_array_append_val(counts->memory, sample);
        break;
    }
    default:
        break;
    }
}

static inline void count(counter *self, const inq_event *event) {
    self->counts.by_kind[event->kind]++;
    switch (event->kind) {
    case INQ_ALLOC:
    case INQ_ALLOC_ARRAY:
        add_object(amount_at(&self->allocations, event, event->class_id), event->size);
        add_object(&thread_of(self, event->thread)->allocated, event->size);
        set_found(self, event->object, false);
        break;
    case INQ_STORE:
    case INQ_STORE_ELEMENT:
        amount_at(&self->stores, event, 0)->count++;
        break;
    case INQ_COPY:
        amount_at(&self->stores, event, 0)->count += event->values.count;
        break;
    default:
        count_rare(self, event);
    }
}

summary_counts summary_count(inq_trace *trace) {
    g_autofree counter *self = g_new0(counter, 1);
    g_autoptr(GHashTable) gaps = g_hash_table_new(hash_gap, same_gap);
    g_autoptr(GHashTable) pages = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    self->counts = (summary_counts){
        .allocations = g_hash_table_new_full(hash_tally, same_tally, g_free, NULL),
        .stores = g_hash_table_new_full(hash_tally, same_tally, g_free, NULL),
        .threads = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .gaps = g_ptr_array_new_with_free_func(free_gap),
        .memory = g_array_new(FALSE, FALSE, sizeof(summary_memory)),
    };
    self->allocations.all = self->counts.allocations;
    self->stores.all = self->counts.stores;
    self->gaps = gaps;
    self->found_pages = pages;

    for (const inq_event *event; (event = inq_trace_next(trace));)
        count(self, event);
    return self->counts;
}

void summary_counts_clear(summary_counts *counts) {
    g_hash_table_unref(counts->allocations);
    g_hash_table_unref(counts->stores);
    g_hash_table_unref(counts->threads);
    g_ptr_array_unref(counts->gaps);
    g_array_unref(counts->memory);
}
