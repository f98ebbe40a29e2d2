#include "heap/summary_counts.h"

#include "heap/moment.h"

enum {
    PAGE_WORDS = 8,
    PAGE_IDS = PAGE_WORDS * 64
};

/* One bit for each of PAGE_IDS consecutive ids. */
typedef struct id_page {
    uint64_t number;
    uint64_t bits[PAGE_WORDS];
} id_page;

typedef struct counter {
    summary_thread *thread; /* the last one asked for */
    GHashTable *gaps;       /* a set of those in `counts` */

    /* The objects that were found, and not allocated since. */
    GHashTable *found_pages;
    uint64_t page_number; /* the last one asked for */
    id_page *page;        /* NULL if there is no such page */
    summary_counts counts;
} counter;

static inline void count_stores(counter *self, const inq_event *event, uint32_t count) {
    summary_tally *tally =
        tallies_at(self->counts.stores, (tally_key){event->site, .context = event->context});
    tally->amount.count += count;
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

static void count_event(void *data, const inq_event *event) {
    counter *self = data;
    self->counts.by_kind[event->kind]++;
    switch (event->kind) {
    case INQ_ALLOC:
    case INQ_ALLOC_ARRAY:
        add_object(&thread_of(self, event->thread)->allocated, event->size);
        set_found(self, event->object, false);
        break;
    case INQ_STORE:
    case INQ_STORE_ELEMENT:
        count_stores(self, event, 1);
        break;
    case INQ_COPY:
        count_stores(self, event, event->values.count);
        break;
    default:
        count_rare(self, event);
    }
}

static inline summary_tally *count_life(summary_counts *counts, const live_object *object,
                                        uint64_t until, bool has_died) {
    timeline_tick birth = timeline_at(counts->live.line, object->born + 1);
    timeline_tick end = timeline_at(counts->live.line, until + 1);
    summary_tally *tally =
        tallies_at(counts->allocations,
                   (tally_key){object->site, object->context, .class_id = object->class_id});
    double nanos = (double)(int64_t)(end.nanos - birth.nanos);
    add_object(&tally->amount, object->size);
    tally->lives.nanos += nanos;
    tally->lives.byte_nanos += nanos * (double)(int64_t)object->size;
    tally->lives.age_bytes += (double)(int64_t)(end.allocated - birth.allocated);
    survival_add(&counts->survival, end.allocated - birth.allocated, object->size, has_died);
    return tally;
}

static void count_death(void *data, const live_object *object, uint64_t died) {
    summary_counts *counts = &((counter *)data)->counts;
    occupancy_add_death(&counts->live, object, died);
    if (!object->is_found)
        count_life(counts, object, died, true);
}

static void count_survivors(summary_counts *counts, const live_heap *heap) {
    occupancy_finish(&counts->live, heap);
    for (size_t i = 0; i < heap->count; i++) {
        const live_object *object = &heap->objects[heap->order[i]];
        if (!object->is_found)
            count_life(counts, object, heap->now, false)->lives.survivors++;
    }
}

summary_counts summary_count(inq_trace *trace, const future *known) {
    g_autofree counter *self = g_new0(counter, 1);
    g_autoptr(GHashTable) gaps = g_hash_table_new(hash_gap, same_gap);
    g_autoptr(GHashTable) pages = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    self->counts = (summary_counts){
        .allocations = tallies_new(sizeof(summary_tally)),
        .stores = tallies_new(sizeof(summary_tally)),
        .threads = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .gaps = g_ptr_array_new_with_free_func(free_gap),
        .memory = g_array_new(FALSE, FALSE, sizeof(summary_memory)),
    };
    occupancy_init(&self->counts.live, future_timeline(known));
    self->gaps = gaps;
    self->found_pages = pages;

    g_autoptr(live_heap) heap = heap_replay(trace, known, (moment){.kind = MOMENT_END},
                                            (replay_listener){count_event, count_death, self});
    count_survivors(&self->counts, heap);
    return self->counts;
}

void summary_counts_clear(summary_counts *counts) {
    tallies_free(counts->allocations);
    tallies_free(counts->stores);
    occupancy_clear(&counts->live);
    g_hash_table_unref(counts->threads);
    g_ptr_array_unref(counts->gaps);
    g_array_unref(counts->memory);
}
