#include "heap/differences.h"

/* A hook reports up to three stores in the program's order, after those made before super(). */
enum {
    STEPS_BACK_LIMIT = 3
};

typedef struct field_slot {
    inq_object_id object;
    inq_field_id field;
} field_slot;

/* A thread's first operation after a checkpoint: one call of a hook, which may make many events. */
typedef struct operation {
    uint32_t started;      /* the latest checkpoint before the thread started */
    uint32_t finished;     /* the latest checkpoint after which the thread has finished one */
    field_slot last_store; /* the thread's, whenever it was */
    uint32_t checkpoint;   /* the one that the rest is about */
    inq_site_id site;
    inq_object_id object;
    uint32_t steps_back;
    uint64_t next_position; /* one past the last slot that it stored */
} operation;

void differences_init(differences *found, const inq_trace *trace) {
    *found = (differences){
        .trace = trace,
        .all = g_array_new(FALSE, FALSE, sizeof(difference)),
        .objects = id_set_new(),
        .latest = g_hash_table_new(g_direct_hash, g_direct_equal),
        .operations = g_hash_table_new_full(g_direct_hash, g_direct_equal, NULL, g_free),
    };
}

void differences_clear(differences *found) {
    g_array_unref(found->all);
    id_set_free(found->objects);
    g_hash_table_unref(found->latest);
    g_hash_table_unref(found->operations);
}

static guint latest_of(const differences *found, inq_object_id object) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(found->latest, GSIZE_TO_POINTER(object)));
}

static void set_latest(differences *found, inq_object_id object, guint place) {
    g_hash_table_insert(found->latest, GSIZE_TO_POINTER(object), GUINT_TO_POINTER(place));
}

void differences_add(differences *found, difference added) {
    added.checkpoint = found->checkpoint;
    added.next = latest_of(found, added.object);
    g_array_append_val(found->all, added);
    if (added.explanation == KEPT_BY_VM && added.what != UNSEEN_OBJECT)
        return; /* nothing need excuse it */
    id_set_add(found->objects, added.object);
    set_latest(found, added.object, found->all->len);
}

void differences_withdraw(differences *found) {
    for (guint count = found->all->len; count > 0; count--) {
        const difference *last = &g_array_index(found->all, difference, count - 1);
        if (last->checkpoint != found->checkpoint)
            return;
        set_latest(found, last->object, last->next);
        g_array_set_size(found->all, count - 1);
    }
}

typedef struct slots {
    bool are_elements;
    uint64_t first, count;
} slots;

static slots slots_set_by(const inq_event *event) {
    switch (event->kind) {
    case INQ_STORE:
    case INQ_OBSERVE:
    case INQ_REFERENT_CLEAR:
        return (slots){false, event->field, 1};
    case INQ_STORE_ELEMENT:
        return (slots){true, event->index, 1};
    case INQ_COPY:
    case INQ_OBSERVE_ELEMENTS:
        return (slots){true, event->index, event->values.count};
    default:
        return (slots){0};
    }
}

/* An operation stores to one object, from one site or its constructors', in ascending slots but
 * for one run of stores. */
static bool continues(operation *op, const inq_event *event, slots set) {
    bool is_same_site = !op->site || !event->site || event->site == op->site;
    op->site = op->site ? op->site : event->site;
    switch (event->kind) {
    case INQ_ALLOC:
    case INQ_ALLOC_ARRAY:
        op->object = op->object ? op->object : event->object;
        return is_same_site && !op->next_position;
    case INQ_OBSERVE:
    case INQ_OBSERVE_ELEMENTS:
        /* If it corrects a store from just before the checkpoint, that store's run may go on. */
        if (!op->object && !set.are_elements && event->object == op->last_store.object &&
            event->field == op->last_store.field) {
            op->object = event->object;
            op->next_position = set.first + set.count;
        }
        return is_same_site;
    case INQ_REFERENT_READ:
        return false;
    default:
        if (op->object ? op->object != event->object : !is_same_site)
            return false;
        bool goes_back = set.first < op->next_position;
        bool may_go_back = goes_back && event->kind == INQ_STORE &&
                           set.first + 1 != op->next_position && op->next_position != UINT64_MAX &&
                           op->steps_back++ < STEPS_BACK_LIMIT;
        if ((goes_back && !may_go_back) || (set.are_elements && !is_same_site))
            return false;
        op->object = event->object;
        op->next_position = event->kind == INQ_STORE_ELEMENT ? UINT64_MAX : set.first + set.count;
        return true;
    }
}

static operation *operation_of(differences *found, inq_thread_id thread) {
    if (!found->operation || found->thread != thread) {
        found->thread = thread;
        found->operation = g_hash_table_lookup(found->operations, GSIZE_TO_POINTER(thread));
    }
    if (!found->operation) {
        found->operation = g_new0(operation, 1);
        g_hash_table_insert(found->operations, GSIZE_TO_POINTER(thread), found->operation);
    }
    return found->operation;
}

/* The event may excuse differences at checkpoints after the one that this returns. */
static uint32_t earliest_excused(differences *found, const inq_event *event, slots set) {
    /* A native thread has no id until it has run most of its Thread's constructor. */
    if (event->thread == 0 && (event->site == 0 || found->is_in_checkpoint))
        return found->checkpoint;
    operation *op = operation_of(found, event->thread);
    if (event->kind == INQ_STORE)
        op->last_store = (field_slot){event->object, event->field};
    if (found->is_in_checkpoint || op->finished == found->checkpoint)
        return op->finished;
    if (op->checkpoint != found->checkpoint) {
        uint32_t finished = op->next_position ? op->checkpoint : op->finished;
        *op = (operation){op->started, finished, op->last_store, .checkpoint = found->checkpoint};
    }
    /* Within a run of stores, the next one's value may first be found and its slots observed. */
    bool observes = event->kind == INQ_OBSERVE || event->kind == INQ_OBSERVE_ELEMENTS;
    if (observes && op->next_position && event->site && event->site != op->site)
        return found->checkpoint;
    if (!continues(op, event, set))
        op->finished = found->checkpoint;
    return op->finished;
}

static inq_object_id value_set_by(const inq_event *event, uint32_t position) {
    switch (event->kind) {
    case INQ_COPY:
    case INQ_OBSERVE_ELEMENTS:
        return event->values.ids[position - event->index];
    case INQ_REFERENT_CLEAR:
        return 0;
    default:
        return event->value;
    }
}

static bool is_collectors_write(const differences *found, const inq_event *event,
                                const difference *each) {
    return (event->kind == INQ_REFERENT_CLEAR ||
            (event->kind == INQ_OBSERVE && event->value == event->object)) &&
           event->site == 0 && event->thread != 0 &&
           inq_trace_class(found->trace, each->class_id)->strength != INQ_STRONG;
}

static bool explains_slot(const differences *found, const inq_event *event, bool is_first,
                          difference *each) {
    if (value_set_by(event, each->position) == each->actual &&
        (is_first || is_collectors_write(found, event, each)))
        return true;
    each->was_set_first |= is_first;
    if (event->thread) {
        each->was_raced |= each->set_by && each->set_by != event->thread;
        each->set_by = event->thread;
    }
    return each->was_set_first && each->was_raced;
}

static bool explains_object(differences *found, const inq_event *event, const difference *each) {
    return (event->kind == INQ_ALLOC || event->kind == INQ_ALLOC_ARRAY) &&
           event->class_id == each->class_id &&
           operation_of(found, event->thread)->started < each->checkpoint;
}

static void excuse(differences *found, const inq_event *event) {
    slots set = slots_set_by(event);
    uint32_t earliest = earliest_excused(found, event, set);
    if (!id_set_has(found->objects, event->object))
        return;
    for (guint place = latest_of(found, event->object); place;) {
        difference *each = &g_array_index(found->all, difference, place - 1);
        bool is_same_slot =
            each->what == (set.are_elements ? DIFFERENT_ELEMENT : DIFFERENT_FIELD) &&
            each->position - set.first < set.count;
        if (each->what == UNSEEN_OBJECT
                ? explains_object(found, event, each)
                : is_same_slot && explains_slot(found, event, each->checkpoint > earliest, each))
            each->explanation = IN_FLIGHT;
        place = each->next;
    }
}

static void excuse_class(differences *found, inq_object_id mirror) {
    for (guint place = latest_of(found, mirror); place;) {
        difference *each = &g_array_index(found->all, difference, place - 1);
        if (each->what == UNSEEN_CLASS)
            each->explanation = IN_FLIGHT;
        place = each->next;
    }
}

void differences_follow(differences *found, const inq_event *event) {
    if (event->kind == INQ_CHECKPOINT || event->kind == INQ_CHECKPOINT_END) {
        found->is_in_checkpoint = event->kind == INQ_CHECKPOINT;
        found->checkpoint += found->is_in_checkpoint;
    } else if (event->kind == INQ_THREAD_START) {
        operation *op = operation_of(found, event->thread);
        op->started = op->finished = found->checkpoint;
    } else if (event->kind == INQ_CLASS_LOAD && event->thread) {
        excuse_class(found, event->object);
    } else if (event->kind >= INQ_ALLOC && event->kind <= INQ_REFERENT_CLEAR &&
               event->kind != INQ_FOUND) {
        excuse(found, event);
    }
}
