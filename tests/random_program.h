/* A seeded program of a few threads, its trace, and the truth about its heap after each event. */
#ifndef TESTS_RANDOM_PROGRAM_H
#define TESTS_RANDOM_PROGRAM_H

#include "handmade_trace.h"
#include "heap/future.h"

enum {
    MOST_OBJECTS = 63, /* their ids are bits of a word */
    WIDTH = 3,         /* of each array, and of each thread's locals */
    THREADS = 2,
    WEAK_CLASS = OBJECT_ARRAY + 1,
    REFERENT = NEXT + 1,
};

typedef uint64_t object_set;
#define ONLY(id) ((object_set)1 << (id) & ~(object_set)1)

typedef struct truth {
    uint8_t slots[MOST_OBJECTS + 1][WIDTH]; /* the strong ones */
    uint8_t locals[THREADS][WIDTH];
    uint8_t newest; /* object 1 is a global root */
} truth;

typedef struct program_style {
    guint32 seed;
    int steps, objects;
    bool has_frames, has_weak_references;
} program_style;

typedef struct program {
    program_style style;
    GRand *random;
    trace_writer *writer;
    truth now;
    uint8_t referents[MOST_OBJECTS + 1]; /* 0 for an array */
    GArray *truths;                      /* by event */
    inq_trace *trace;
    future *known;
} program;

static const inq_thread_id program_threads[THREADS] = {MAIN, WORKER};

#define HAPPEN(it, KIND, ...)                                                                      \
    (EMIT((it)->writer, KIND, __VA_ARGS__), g_array_append_val((it)->truths, (it)->now))

/* All that `from` reaches by way of objects in `within`. */
static inline object_set closure(const truth *heap, object_set from, object_set within) {
    for (object_set before = 0; before != from;) {
        before = from;
        for (int id = 1; id <= heap->newest; id++) {
            for (int slot = 0; from & ONLY(id) && slot < WIDTH; slot++)
                from |= ONLY(heap->slots[id][slot]) & within;
        }
    }
    return from;
}

static inline object_set locals_of(const truth *heap, int thread) {
    object_set held = 0;
    for (int slot = 0; slot < WIDTH; slot++)
        held |= ONLY(heap->locals[thread][slot]);
    return held;
}

static inline object_set reachable(const truth *heap) {
    return closure(heap, ONLY(1) | locals_of(heap, 0) | locals_of(heap, 1), ~(object_set)0);
}

static inline const truth *truth_after(const program *it, uint64_t event) {
    return &g_array_index(it->truths, truth, event);
}

static inline int roll(program *it, int sides) {
    return g_rand_int_range(it->random, 0, sides);
}

static inline void set_local(program *it, int thread, int slot, uint8_t value) {
    it->now.locals[thread][slot] = value;
    if (it->style.has_frames)
        HAPPEN(it, LOCAL, .site = CHECKOUT_10, .index = (uint32_t)slot, .value = value);
}

static inline void allocate_into(program *it, int thread, int slot, uint8_t referent) {
    set_local(it, thread, slot, 0);
    uint8_t id = it->now.locals[thread][slot] = ++it->now.newest;
    it->referents[id] = referent;
    if (referent)
        HAPPEN(it, ALLOC, .site = CHECKOUT_10, .class_id = WEAK_CLASS, .object = id);
    else
        HAPPEN(it, ALLOC_ARRAY, .site = CHECKOUT_10, .class_id = OBJECT_ARRAY, .object = id,
               .length = WIDTH);
    if (referent)
        HAPPEN(it, STORE, .site = CHECKOUT_10, .field = REFERENT, .object = id, .value = referent);
    set_local(it, thread, slot, id);
}

static inline void copy_elements(program *it, uint8_t from, uint8_t to) {
    inq_object_id ids[WIDTH - 1];
    for (int i = 0; i < WIDTH - 1; i++)
        ids[i] = it->now.slots[from][i + 1];
    for (int i = 0; i < WIDTH - 1; i++)
        it->now.slots[to][i] = (uint8_t)ids[i];
    HAPPEN(it, COPY, .site = GROW_237, .object = to, .values = {ids, WIDTH - 1});
}

static inline void store_into(program *it, uint8_t holder, int slot, uint8_t value) {
    it->now.slots[holder][slot] = value;
    HAPPEN(it, STORE_ELEMENT, .site = CHECKOUT_20, .object = holder, .index = (uint32_t)slot,
           .value = value);
}

/* Loads an array that is some way from a local or from the global root. */
static inline uint8_t wander(program *it, int thread, int local) {
    uint8_t at = it->now.locals[thread][roll(it, WIDTH)];
    at = at && !it->referents[at] && roll(it, 3) == 0 ? at : 1;
    for (int hops = roll(it, 8); hops > 0; hops--) {
        uint8_t next = it->now.slots[at][roll(it, WIDTH)];
        at = next && !it->referents[next] ? next : at;
    }
    set_local(it, thread, local, at);
    return at;
}

/* Most steps keep what they overwrite, or the heap would stay tiny. */
static inline void take_step(program *it, int thread) {
    const uint8_t *locals = it->now.locals[thread];
    int slot = roll(it, WIDTH), other_slot = roll(it, WIDTH), choice = roll(it, 20);
    uint8_t holder = wander(it, thread, 0), held = it->now.slots[holder][slot];
    if (choice < 6 && it->now.newest < it->style.objects) {
        bool is_weak = it->style.has_weak_references && choice < 2 && held;
        allocate_into(it, thread, 1, is_weak ? held : 0);
        if (!is_weak)
            store_into(it, locals[1], other_slot, held);
        store_into(it, holder, slot, locals[1]);
    } else if (it->referents[held]) {
        HAPPEN(it, REFERENT_READ, .site = CHECKOUT_20, .object = held,
               .value = it->referents[held]);
        set_local(it, thread, 2, it->referents[held]);
    } else if (choice < 11 && !locals[2]) {
        set_local(it, thread, 2, held);
        store_into(it, holder, slot, 0);
    } else if (choice < 17 && locals[2]) {
        set_local(it, thread, 1, held);
        store_into(it, holder, slot, locals[2]);
        set_local(it, thread, 2, locals[1]);
    } else if (choice == 17 && holder != 1) {
        copy_elements(it, wander(it, thread, 1), holder);
    } else if (!held) {
        store_into(it, holder, slot, roll(it, 2) ? wander(it, thread, 1) : locals[1]);
    }
    set_local(it, thread, roll(it, 2), 0);
}

static inline program *program_new(program_style style) {
    const char *path = scratch_path("random.inq");
    program *it = g_new0(program, 1);
    it->style = style;
    it->random = g_rand_new_with_seed(style.seed);
    it->truths = g_array_new(FALSE, FALSE, sizeof(truth));
    it->writer = begin_trace(path);
    g_array_append_val(it->truths, it->now); /* for its first switch */
    EMIT(it->writer, CLASS, .class_id = WEAK_CLASS, .descriptor = "Ljava/lang/ref/WeakReference;",
         .size = 32, .strength = INQ_WEAK);
    EMIT(it->writer, FIELD, .field = REFERENT, .class_id = WEAK_CLASS, .name = "referent",
         .descriptor = "Ljava/lang/Object;", .offset = 12, .flags = INQ_REFERENT);
    HAPPEN(it, ALLOC_ARRAY, .class_id = OBJECT_ARRAY, .object = ++it->now.newest, .length = WIDTH);
    HAPPEN(it, ROOT_ADD, .root_kind = INQ_ROOT_VM, .object = 1);
    for (int step = 0, thread = 0; step < style.steps; step++) {
        if (roll(it, 8) == 0)
            HAPPEN(it, SWITCH, .thread = program_threads[thread = !thread]);
        take_step(it, thread);
    }
    end_trace(it->writer);
    it->trace = inq_trace_open(path);
    it->known = future_scan(it->trace, NULL);
    return it;
}

static inline void program_free(program *it) {
    future_free(it->known);
    inq_trace_close(it->trace);
    g_array_unref(it->truths);
    g_rand_free(it->random);
    g_free(it);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(program, program_free)

#endif
