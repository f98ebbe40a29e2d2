#include "gc/moves.h"

void moves_make(marker *self, const gc_move *move) {
    switch (move->kind) {
    case MOVE_START:
        marker_start(self);
        break;
    case MOVE_SCAN:
        marker_scan(self, (heap_ref)move->target);
        break;
    case MOVE_DEQUEUE:
        marker_dequeue(self, (heap_ref)move->target);
        break;
    case MOVE_CLEAN_CARD:
        marker_clean_card(self, (uint32_t)move->target);
        break;
    case MOVE_SCAN_STACK:
        marker_scan_stack(self, move->target);
        break;
    case MOVE_FINISH:
        marker_finish(self);
        break;
    default:
        g_assert_not_reached();
    }
}

static void add(GArray *moves, const marker *self, int kind, uint64_t target) {
    g_array_append_vals(moves, &(gc_move){kind, target, self->heap->now}, 1);
}

void moves_list(const marker *self, const GArray *threads, GArray *moves) {
    bool may_finish = !self->has_grey_stacks;
    for (size_t i = 0; i < self->heap->count; i++) {
        heap_ref ref = self->heap->order[i];
        if (self->colours[ref] == INQ_GREY && !(self->flags[ref] & IS_NEW)) {
            add(moves, self, MOVE_SCAN, ref);
            may_finish = false;
        } else if (self->colours[ref] == INQ_WHITE && self->flags[ref] & IS_QUEUED) {
            add(moves, self, MOVE_DEQUEUE, ref);
        }
    }
    for (guint card = 0; card < self->table.is_dirty->len; card++) {
        if (self->table.is_dirty->data[card])
            add(moves, self, MOVE_CLEAN_CARD, card);
    }
    for (guint i = 0; i < threads->len; i++) {
        if (marker_stack_is_grey(self, g_array_index(threads, inq_thread_id, i)))
            add(moves, self, MOVE_SCAN_STACK, g_array_index(threads, inq_thread_id, i));
    }
    if (self->has_grey_stacks)
        add(moves, self, MOVE_SCAN_STACK, 0);
    if (may_finish)
        add(moves, self, MOVE_FINISH, 0);
}
