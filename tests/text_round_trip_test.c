/* Random traces end with the same heap, locals and roots after a trip through the text format. */
#include "handmade_trace.h"
#include "support/ending.h"

#define BELOW(limit) ((uint32_t)g_test_rand_int_range(0, (gint32)(limit)))
#define ONE_OF(...) ((uint32_t[]){__VA_ARGS__}[BELOW(sizeof((uint32_t[]){__VA_ARGS__}) / 4)])

/* clang-format off */
enum { MIRROR = OBJECT_ARRAY + 1, RUSH_ORDER, BIGGER_ORDER, LAMBDA, INTS_1, INTS_2, INTS_3 };
enum { HIDING_NEXT = NEXT + 1, LATEST, OTHER_LATEST, CAPTURED };
enum { SITE_COUNT = FREE_SITE + 2, THREAD_COUNT = 7 };
/* clang-format on */

typedef struct known {
    inq_object_id id;
    inq_class_id class_id;
    uint32_t length;
} known;

typedef struct world {
    trace_writer *to;
    GArray *objects, *roots;
    inq_object_id newest, mirrors[2];
    uint32_t reference_size;
} world;

static void define_more(const world *w) {
    static const char *const thread_names[THREAD_COUNT] = {
        "", "", "main", " a, M:b, R: NULL, ", "two\nlines\r", "VM Thread", "#100"};
    trace_writer *to = w->to;
    EMIT(to, CLASS, .class_id = OBJECT_ARRAY, .descriptor = "[Ljava/lang/Object;", .size = 16,
         .element_size = w->reference_size);
    EMIT(to, CLASS, .class_id = MIRROR, .descriptor = "Ljava/lang/Class;", .size = 112);
    EMIT(to, CLASS, .class_id = RUSH_ORDER, .super_id = ORDER, .descriptor = "Lshop/Rush order;",
         .size = 32);
    EMIT(to, CLASS, .class_id = BIGGER_ORDER, .descriptor = "Lshop/Order;", .size = 48);
    EMIT(to, CLASS, .class_id = LAMBDA, .descriptor = "Lshop/Shop$$Lambda$1.0x0800;", .size = 16);
    for (inq_class_id id = INTS_1; id <= INTS_3; id++)
        EMIT(to, CLASS, .class_id = id, .descriptor = &"[[[I"[INTS_3 - id], .size = 16,
             .element_size = id == INTS_1 ? 4 : w->reference_size);
    EMIT(to, FIELD, .field = HIDING_NEXT, .class_id = RUSH_ORDER, .name = "next",
         .descriptor = "Lshop/Order;");
    EMIT(to, FIELD, .field = LATEST, .class_id = ORDER_AGAIN, .name = "latest",
         .descriptor = "Lshop/Order;", .flags = INQ_STATIC);
    EMIT(to, FIELD, .field = OTHER_LATEST, .class_id = BIGGER_ORDER, .name = "latest",
         .descriptor = "Lshop/Order;", .flags = INQ_STATIC);
    EMIT(to, FIELD, .field = CAPTURED, .class_id = LAMBDA, .name = "arg 1, é",
         .descriptor = "[Lshop/Rush order;");
    for (uint32_t site = FREE_SITE; site < SITE_COUNT; site++) {
        EMIT(to, METHOD, .method = site, .holder = "shop/Shop", .name = "does this, then (that)",
             .descriptor = site == FREE_SITE ? "()[I" : "(J)Lshop/Order;");
        EMIT(to, SITE, .site = site, .method = site);
    }
    for (uint32_t i = 0; i < THREAD_COUNT; i++)
        EMIT(to, THREAD, .subject = 100 + i, .name = thread_names[i]);
}

static inq_object_id create(world *w, inq_kind kind, inq_site_id site, inq_class_id class_id,
                            uint32_t length) {
    w->newest += BELOW(50) ? 1 : BELOW(1 << 24) + 1;
    uint64_t size = 8 * (2 + BELOW(20));
    if (class_id == OBJECT_ARRAY)
        size = (16 + length * w->reference_size + 7) & ~7U;
    trace_write(w->to, &(inq_event){kind, .site = site, .class_id = class_id, .object = w->newest,
                                    .length = length, .size = size});
    known made = {w->newest, class_id, length};
    g_array_append_val(w->objects, made);
    return made.id;
}

/* Mostly a recent one, so that slots are set again and again. */
static known any_object(const world *w) {
    guint count = w->objects->len;
    return g_array_index(w->objects, known, count - 1 - BELOW(BELOW(4) ? MIN(count, 12) : count));
}

static inq_object_id any_value(const world *w) {
    return BELOW(4) ? any_object(w).id : 0;
}

static void store(world *w, inq_site_id site) {
    known holder = any_object(w);
    inq_object_id values[] = {any_value(w), any_value(w), any_value(w)};
    inq_event event = {ONE_OF(INQ_STORE, INQ_STORE, INQ_OBSERVE, INQ_REFERENT_CLEAR), .site = site,
                       .object = holder.id, .value = values[0]};
    if (holder.length && holder.class_id != INTS_1) {
        event.kind = ONE_OF(INQ_STORE_ELEMENT, INQ_COPY, INQ_OBSERVE_ELEMENTS);
        event.index = BELOW(holder.length);
        event.values = (inq_objects){values, MIN(3, holder.length - event.index)};
    } else if (holder.class_id == ORDER || holder.class_id == RUSH_ORDER) {
        event.field = holder.class_id == ORDER ? NEXT : ONE_OF(NEXT, HIDING_NEXT);
    } else if (holder.class_id == LAMBDA) {
        event.field = CAPTURED;
    } else {
        event.field = ONE_OF(LATEST, OTHER_LATEST);
        event.object = w->mirrors[event.field - LATEST];
    }
    trace_write(w->to, &event);
}

/* As the agent records it, but now and then ragged, or with something else in the middle. */
static inq_object_id nest(world *w, inq_site_id site, inq_class_id class_id, inq_class_id innermost,
                          const uint32_t *lengths) {
    uint32_t length = BELOW(30) ? *lengths : BELOW(3);
    inq_object_id array = create(w, INQ_ALLOC_ARRAY, site, class_id, length);
    inq_object_id rows[3];
    if (BELOW(10) == 0)
        create(w, INQ_FOUND, 0, MIRROR, 0);
    if (BELOW(20) == 0)
        store(w, site);
    if (class_id == innermost)
        return array;
    for (uint32_t i = 0; i < length; i++)
        rows[i] = nest(w, site, class_id - 1, innermost, lengths + 1);
    EMIT(w->to, OBSERVE_ELEMENTS, .site = site, .object = array, .values = {rows, length});
    return array;
}

static void call(world *w, inq_site_id site) {
    EMIT(w->to, ENTER, .site = site);
    for (uint32_t slot = 0, count = BELOW(4); slot < count; slot++) {
        inq_object_id value = BELOW(8) ? any_object(w).id : create(w, INQ_FOUND, 0, ORDER, 0);
        EMIT(w->to, PARAMETER, .site = site, .index = slot, .value = value);
    }
}

static void change_root(world *w) {
    inq_event root = {INQ_ROOT_ADD, .object = any_object(w).id,
                      .root_kind = BELOW(INQ_ROOT_KIND_COUNT)};
    root.loader = root.root_kind == INQ_ROOT_CLASS_LOADER ? any_value(w) : 0;
    if (w->roots->len && BELOW(2)) {
        guint place = BELOW(w->roots->len);
        root = g_array_index(w->roots, inq_event, place);
        root.kind = BELOW(4) ? INQ_ROOT_DELETE : INQ_ROOT_ADD;
        if (root.kind == INQ_ROOT_DELETE)
            g_array_remove_index_fast(w->roots, place);
    }
    if (root.kind == INQ_ROOT_ADD)
        g_array_append_val(w->roots, root);
    trace_write(w->to, &root);
}

static void take_step(world *w) {
    inq_site_id site = BELOW(SITE_COUNT);
    uint32_t choice = BELOW(100);
    if (choice < 10)
        create(w, ONE_OF(INQ_ALLOC, INQ_ALLOC, INQ_FOUND), site,
               ONE_OF(ORDER, ORDER_AGAIN, RUSH_ORDER, BIGGER_ORDER, LAMBDA), 0);
    else if (choice < 14)
        create(w, ONE_OF(INQ_ALLOC_ARRAY, INQ_FOUND), site, OBJECT_ARRAY, BELOW(9));
    else if (choice < 17)
        nest(w, site, ONE_OF(INTS_2, INTS_3), ONE_OF(INTS_1, INTS_2),
             (uint32_t[]){1 + BELOW(3), BELOW(4), BELOW(4)});
    else if (choice < 45)
        store(w, site);
    else if (choice < 60)
        call(w, site);
    else if (choice < 80)
        EMIT(w->to, LOCAL, .site = site, .index = BELOW(5), .value = any_value(w));
    else if (choice < 88)
        trace_write(w->to, &(inq_event){ONE_OF(INQ_EXIT, INQ_RETURN, INQ_UNWIND), .site = site,
                                        .value = any_value(w)});
    else if (choice < 93)
        change_root(w);
    else if (choice < 99)
        EMIT(w->to, SWITCH, .thread = BELOW(4) ? 100 + BELOW(THREAD_COUNT) : ONE_OF(0, MAIN));
    else
        EMIT(w->to, THREAD_END);
}

static const char *random_trace(uint32_t steps) {
    const char *path = scratch_path("app.inq");
    g_autoptr(GArray) objects = g_array_new(FALSE, FALSE, sizeof(known));
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(inq_event));
    world w = {begin_trace(path), objects, roots, .reference_size = ONE_OF(4, 8)};
    define_more(&w);
    create(&w, INQ_ALLOC_ARRAY, GROW_237, OBJECT_ARRAY, 8); /* shows the size of a reference */
    for (int i = 0; i < 2; i++) {
        w.mirrors[i] = create(&w, INQ_FOUND, 0, MIRROR, 0);
        EMIT(w.to, CLASS_LOAD, .class_id = i ? BIGGER_ORDER : ORDER_AGAIN, .object = w.mirrors[i]);
    }
    while (steps--)
        take_step(&w);
    end_trace(w.to);
    return path;
}

static void test_random_traces(void) {
    uint64_t locals = 0;
    for (int round = 0; round < (g_test_thorough() ? 3000 : 60); round++) {
        const char *trace = random_trace(round ? BELOW(3000) : 200000);
        ending written = ending_of(trace);
        const char *imported = through_text(trace, round % 2);
        assert_same_ending(written, ending_of(imported));
        if (round % 4 == 0)
            assert_same_ending(written, ending_of(through_text(imported, true)));
        locals += written.locals.count;
    }
    g_assert_cmpuint(locals, >, 100);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/text-round-trip/random-traces", test_random_traces);
    return g_test_run();
}
