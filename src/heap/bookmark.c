#include "heap/bookmark.h"

#include "heap/live_inside.h"
#include "heap/spill.h"

enum {
    BLOCK_SIZE = 1 << 18
};

/* Every other block of the heap's arrays. Compressing is slow, so each half has its own thread. */
typedef struct half {
    spill *file;
    GArray *blocks; /* of spilled */
} half;

struct bookmark {
    live_heap heap; /* for its numbers only */
    size_t collect_at, collect_all_at;
    size_t vacant_count;
    id_map listed; /* likewise */
    future_cursor cursor;
    live_roots roots;
    GArray *remembered;
    half halves[2];
};

typedef struct transfer {
    const bookmark *mark;
    const live_heap *heap;
    void (*move_block)(const half *own, guint number, void *bytes, size_t size);
    guint parity;
} transfer;

/* None of these arrays ever shrinks, so what was saved always fits back. */
static void *transfer_half(void *data) {
    const transfer *job = data;
    const live_heap *heap = job->heap;
    struct live_inside *in = heap->inside;
    const struct {
        void *start;
        size_t size;
    } arrays[] = {
        {heap->objects, heap->ref_limit * sizeof *heap->objects},
        {heap->marks, heap->ref_limit * sizeof *heap->marks},
        {heap->slots, heap->slots_used * sizeof *heap->slots},
        {heap->order, heap->count * sizeof *heap->order},
        {heap->classes, inq_trace_limits(heap->trace).classes * sizeof *heap->classes},
        {in->vacant, in->vacant_count * sizeof *in->vacant},
        {in->listed.entries, (in->listed.mask + 1) * sizeof *in->listed.entries},
        {in->window, WINDOW_SIZE * sizeof *in->window},
    };
    guint number = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        for (size_t at = 0; at < arrays[i].size; at += BLOCK_SIZE, number++) {
            if (number % 2 == job->parity)
                job->move_block(&job->mark->halves[job->parity], number / 2,
                                (char *)arrays[i].start + at, MIN(arrays[i].size - at, BLOCK_SIZE));
        }
    }
    return NULL;
}

static void transfer_all(transfer even) {
    transfer odd = even;
    odd.parity = 1;
    GThread *other = g_thread_new("bookmark", transfer_half, &odd);
    transfer_half(&even);
    g_thread_join(other);
}

static void save_block(const half *own, G_GNUC_UNUSED guint number, void *bytes, size_t size) {
    spilled block = spill_write(own->file, bytes, size);
    g_array_append_val(own->blocks, block);
}

static void load_block(const half *own, guint number, void *bytes, G_GNUC_UNUSED size_t size) {
    spill_read_into(own->file, g_array_index(own->blocks, spilled, number), bytes);
}

bookmark *bookmark_new(const lifetimes *replay) {
    const live_heap *heap = replay->heap;
    const struct live_inside *in = heap->inside;
    bookmark *mark = g_new(bookmark, 1);
    *mark = (bookmark){
        .heap = *heap,
        .collect_at = replay->collect_at,
        .collect_all_at = replay->collect_all_at,
        .vacant_count = in->vacant_count,
        .listed = in->listed,
        .cursor = future_cursor_copy(&in->cursor),
        .roots = live_roots_copy(&in->roots),
        .remembered = g_array_copy(in->remembered),
    };
    for (int i = 0; i < 2; i++)
        mark->halves[i] = (half){spill_new(), g_array_new(FALSE, FALSE, sizeof(spilled))};
    transfer_all((transfer){mark, heap, .move_block = save_block});
    return mark;
}

void bookmark_free(bookmark *mark) {
    future_cursor_clear(&mark->cursor);
    live_roots_clear(&mark->roots);
    g_array_unref(mark->remembered);
    for (int i = 0; i < 2; i++) {
        spill_free(mark->halves[i].file);
        g_array_unref(mark->halves[i].blocks);
    }
    g_free(mark);
}

static void restore(const bookmark *mark, live_heap *heap) {
    live_heap later = *heap;
    *heap = mark->heap;
    heap->objects = later.objects;
    heap->marks = later.marks;
    heap->slots = later.slots;
    heap->order = later.order;

    struct live_inside *in = heap->inside;
    in->vacant_count = mark->vacant_count;
    in->listed = (id_map){in->listed.entries, mark->listed.mask, mark->listed.count};
    future_cursor_clear(&in->cursor);
    in->cursor = future_cursor_copy(&mark->cursor);
    live_roots_clear(&in->roots);
    in->roots = live_roots_copy(&mark->roots);
    g_array_unref(in->remembered);
    in->remembered = g_array_copy(mark->remembered);
    transfer_all((transfer){mark, heap, .move_block = load_block});
}

bool bookmark_return(const bookmark *mark, lifetimes *replay) {
    if (!spill_is_sound(mark->halves[0].file, NULL) ||
        !spill_is_sound(mark->halves[1].file, NULL)) {
        g_autoptr(live_heap) used = replay->heap;
        *replay = (lifetimes){live_heap_new(used->trace, used->inside->known), replay->on_death,
                              .data = replay->data};
        return false;
    }
    restore(mark, replay->heap);
    replay->collect_at = mark->collect_at;
    replay->collect_all_at = mark->collect_all_at;
    return true;
}
