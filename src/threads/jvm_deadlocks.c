/* A dump taken without -l, as kill -3 takes it, names no owner of a ReentrantLock. Where it matters
 * most, the JVM's deadlock report does. That lists a cycle's threads in order, by name alone. */
#include "threads/dialects.h"
#include "threads/fields.h"

enum {
    MOST_LINKS = 500
};

static dump_thread *find_waiter(const thread_dump *dump, const char *name, uint64_t address) {
    for (EACH_THREAD(thread, dump->threads)) {
        if (thread->name == name && thread->awaited.number == address)
            return thread;
    }
    return NULL;
}

static void grant(const dump_thread *waiter, dump_thread *owner, const char *owner_name) {
    if (waiter && owner && waiter->wait == WAIT_PARK && owner->name == owner_name)
        dump_thread_hold(owner, waiter->awaited, HELD_SYNCHRONIZER);
}

void jvm_deadlock_add_line(jvm_deadlock *self, dump_builder *builder, slice line) {
    stack_store *store = builder->set->store;
    if (slice_starts(line, "Found one Java-level deadlock")) {
        *self = (jvm_deadlock){.links = self->links};
    } else if (builder->dump->lists_synchronizers || self->links > MOST_LINKS) {
        return;
    } else if (slice_ends(line, "\":") && slice_skip(&line, "\"") && line.length >= 2) {
        self->name = stack_store_text(store, (slice){line.start, line.length - 2});
    } else if (slice_skip(&line, "waiting for ownable synchronizer ") ||
               (slice_starts(line, "waiting to lock monitor") &&
                slice_cut(&line, "(object ", NULL))) {
        dump_thread *waiter = find_waiter(builder->dump, self->name, fields_take_number(&line, 16));
        grant(self->latest, waiter, self->owner_name);
        self->first = self->first ? self->first : waiter;
        self->latest = waiter;
        self->links++;
    } else if (slice_ends(line, "\"") && slice_skip(&line, "which is held by \"") && line.length) {
        self->owner_name = stack_store_text(store, (slice){line.start, line.length - 1});
    } else if (slice_starts(line, "Java stack information")) {
        grant(g_steal_pointer(&self->latest), self->first, self->owner_name);
    }
}
