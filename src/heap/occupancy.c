#include "heap/occupancy.h"

enum {
    SLICES = 240
};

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

/* Each row has the highest tick of its slice of time, so that no spike is lost. */
void occupancy_report(const occupancy *self, report *into) {
    static const report_column columns[] = {{"nanos", "Time", REPORT_NANOS},
                                            {"bytes", "Live bytes", REPORT_BYTES},
                                            {"objects", NULL, REPORT_COUNT},
                                            {0}};
    report_table *series = report_add_series(into, "live", "The live heap", columns);
    const timeline *line = self->line;
    uint64_t end = line->ticks[line->count - 1].nanos;
    size_t tick = 0;
    for (int slice = 1; slice <= SLICES; slice++) {
        uint64_t until = end - end / SLICES * (SLICES - slice);
        occupancy_level highest = self->levels[tick];
        for (size_t first = tick; tick + 1 < line->count && line->ticks[tick + 1].nanos <= until;) {
            if (self->levels[++tick].bytes > highest.bytes || tick == first + 1)
                highest = self->levels[tick];
        }
        REPORT_ROW(series, report_nanos(until), report_bytes(highest.bytes),
                   report_count(highest.objects));
    }
    occupancy_level last = self->levels[tick];
    REPORT_ROW(series, report_nanos(end), report_bytes(last.bytes), report_count(last.objects));
}
