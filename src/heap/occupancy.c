#include "heap/occupancy.h"

void occupancy_init(occupancy *self, const timeline *line) {
    *self = (occupancy){line, .levels = g_new0(occupancy_level, line->count)};
}

void occupancy_clear(occupancy *self) {
    g_clear_pointer(&self->levels, g_free);
}

void occupancy_finish(occupancy *self, const live_heap *heap) {
    occupancy_level *levels = self->levels;
    for (size_t i = 0; i < heap->count; i++) {
        const live_object *object = &heap->objects[heap->order[i]];
        occupancy_level *first = &levels[(object->born >> self->line->shift) + 1];
        first->objects++;
        first->bytes += object->size;
    }
    for (size_t tick = 1; tick < self->line->count; tick++) {
        levels[tick].objects += levels[tick - 1].objects;
        levels[tick].bytes += levels[tick - 1].bytes;
        if (levels[tick].bytes > levels[self->peak].bytes)
            self->peak = tick;
    }
}

uint64_t occupancy_event_at(const occupancy *self, size_t tick) {
    uint64_t next = MIN((uint64_t)tick << self->line->shift, self->line->events);
    return next ? next - 1 : 0;
}
