#include "gc/cards.h"

#include "inquest/barrier.h"

void cards_init(cards *self, const live_heap *heap) {
    *self = (cards){heap, .is_dirty = g_byte_array_new()};
}

void cards_clear(cards *self) {
    g_free(self->addresses);
    refs_clear(&self->placed);
    refs_clear(&self->first);
    refs_clear(&self->dirty);
    g_byte_array_unref(self->is_dirty);
}

void cards_reset(cards *self) {
    self->top = self->placed.count = self->first.count = self->dirty.count = 0;
    g_byte_array_set_size(self->is_dirty, 0);
}

/* A slot's distance from the header is `start + slot * step`. */
typedef struct spacing {
    uint64_t start, step;
} spacing;

static spacing spacing_of(const cards *self, const live_object *object) {
    if (!self->heap->classes[object->class_id].holds_references)
        return (spacing){0, 0};
    const inq_class *class = inq_trace_class(self->heap->trace, object->class_id);
    return (spacing){class->size, class->element_size};
}

void cards_place(cards *self, heap_ref ref) {
    if (ref >= self->address_capacity) {
        self->address_capacity = self->heap->ref_limit + self->heap->ref_limit / 4;
        self->addresses = g_renew(uint64_t, self->addresses, self->address_capacity);
    }
    const live_object *object = &self->heap->objects[ref];
    spacing slots = spacing_of(self, object);
    uint64_t extent = MAX(slots.start + slots.step * object->slot_count, 1);
    self->addresses[ref] = self->top;
    self->top += self->are_private ? (extent + CARD_BYTES - 1) / CARD_BYTES * CARD_BYTES
                                   : MAX(extent, (uint64_t)object->size);
    while (self->first.count * CARD_BYTES < self->top) {
        refs_push(&self->first, (uint32_t)self->placed.count);
        g_byte_array_append(self->is_dirty, &(guint8){false}, 1);
    }
    refs_push(&self->placed, ref);
}

void cards_place_all(cards *self) {
    while (self->placed.count < self->heap->count)
        cards_place(self, self->heap->order[self->placed.count]);
}

uint32_t cards_of_slot(const cards *self, heap_ref holder, uint32_t slot) {
    spacing slots = spacing_of(self, &self->heap->objects[holder]);
    return (uint32_t)((self->addresses[holder] + slots.start + slot * slots.step) / CARD_BYTES);
}

bool cards_dirty(cards *self, uint32_t card) {
    if (self->is_dirty->data[card])
        return false;
    self->is_dirty->data[card] = true;
    refs_push(&self->dirty, card);
    return true;
}

static uint64_t slots_below(const live_object *object, uint64_t first, uint64_t step,
                            uint64_t address) {
    if (address <= first)
        return 0;
    return step ? MIN((address - first + step - 1) / step, object->slot_count) : object->slot_count;
}

uint64_t cards_visit(const cards *self, uint32_t card, const uint8_t *colours, live_visitor *visit,
                     void *data) {
    uint64_t start = (uint64_t)card * CARD_BYTES, end = start + CARD_BYTES, visited = 0;
    for (size_t i = self->first.refs[card]; i < self->placed.count; i++) {
        heap_ref ref = self->placed.refs[i];
        if (self->addresses[ref] >= end)
            break;
        if (colours[ref] != INQ_BLACK)
            continue;
        const live_object *object = &self->heap->objects[ref];
        spacing slots = spacing_of(self, object);
        uint64_t first = self->addresses[ref] + slots.start;
        uint64_t limit = slots_below(object, first, slots.step, end);
        for (uint64_t slot = slots_below(object, first, slots.step, start); slot < limit; slot++) {
            visited++;
            if (slot != live_weak_slot(self->heap, object))
                visit(data, live_slots(self->heap, object)[slot]);
        }
    }
    return visited;
}
