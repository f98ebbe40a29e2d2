#include "support/ending.h"

#include "heap/stacks.h"
#include "support/run.h"

#include <xxhash.h>

#define HASH(...) XXH3_64bits((const uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}))

typedef struct reading {
    inq_trace *trace;
    ending result;
    uint64_t ordinals[2]; /* an object is the nth allocated, or the nth found */
    GHashTable *objects;  /* to those */
    GHashTable *slots;    /* to the hash of the edge in it */
    stacks stacks;
} reading;

static uint64_t hash_text(const char *text) {
    return XXH3_64bits(text, strlen(text));
}

static void put(bag *into, uint64_t hash, int times) {
    into->count += (uint64_t)times;
    into->sum += hash * (uint64_t)times;
}

static uint64_t ordinal_of(const reading *r, inq_object_id object) {
    uint64_t ordinal = GPOINTER_TO_SIZE(g_hash_table_lookup(r->objects, GSIZE_TO_POINTER(object)));
    g_assert_true(ordinal || !object);
    return ordinal;
}

static uint64_t hash_method(const reading *r, inq_method_id id) {
    const inq_method *method = inq_trace_method(r->trace, id);
    return HASH(hash_text(method->name), hash_text(method->descriptor));
}

static void introduce(reading *r, const inq_event *event) {
    bool is_found = event->kind == INQ_FOUND;
    uint64_t ordinal = 2 * ++r->ordinals[is_found] + is_found;
    g_assert_true(g_hash_table_insert(r->objects, GSIZE_TO_POINTER(event->object),
                                      GSIZE_TO_POINTER(ordinal)));
    uint64_t method = is_found ? 0 : hash_method(r, inq_trace_site(r->trace, event->site)->method);
    put(&r->result.objects,
        HASH(ordinal, hash_text(inq_trace_class(r->trace, event->class_id)->descriptor),
             event->length, event->size, method),
        1);
}

static void set(reading *r, uint64_t slot, uint64_t place, inq_object_id value) {
    void *key = GSIZE_TO_POINTER(slot);
    uint64_t old = GPOINTER_TO_SIZE(g_hash_table_lookup(r->slots, key));
    uint64_t edge = value ? HASH(place, ordinal_of(r, value)) : 0;
    put(&r->result.edges, old, -!!old);
    put(&r->result.edges, edge, !!edge);
    if (old || edge)
        g_hash_table_insert(r->slots, key, GSIZE_TO_POINTER(edge));
}

static void set_field(reading *r, const inq_event *event, inq_object_id value) {
    const inq_field *field = inq_trace_field(r->trace, event->field);
    const char *dot = strrchr(field->name, '.');
    bool is_static = field->flags & INQ_STATIC;
    set(r, HASH(is_static ? 0 : event->object, event->field, 0),
        HASH(ordinal_of(r, event->object), hash_text(dot ? dot + 1 : field->name), is_static),
        value);
}

static void set_elements(reading *r, const inq_event *event, inq_objects values) {
    for (uint32_t i = 0; i < values.count; i++)
        set(r, HASH(event->object, event->index + i),
            HASH(ordinal_of(r, event->object), event->index + i), values.ids[i]);
}

static void apply(reading *r, const inq_event *event) {
    inq_kind kind = event->kind;
    if (kind == INQ_ALLOC || kind == INQ_ALLOC_ARRAY || kind == INQ_FOUND)
        introduce(r, event);
    else if (kind == INQ_STORE || kind == INQ_OBSERVE || kind == INQ_REFERENT_CLEAR)
        set_field(r, event, kind == INQ_REFERENT_CLEAR ? 0 : event->value);
    else if (kind == INQ_STORE_ELEMENT)
        set_elements(r, event, (inq_objects){&event->value, 1});
    else if (kind == INQ_COPY || kind == INQ_OBSERVE_ELEMENTS)
        set_elements(r, event, event->values);
    else if (kind == INQ_ROOT_ADD || kind == INQ_ROOT_DELETE)
        put(&r->result.roots,
            HASH(event->root_kind, ordinal_of(r, event->object), ordinal_of(r, event->loader)),
            kind == INQ_ROOT_ADD ? 1 : -1);
    else
        stacks_apply(&r->stacks, event);
    r->result.stores +=
        kind == INQ_COPY ? event->values.count : kind == INQ_STORE || kind == INQ_STORE_ELEMENT;
}

/* The text gives a thread a name of its own, so a stack is known by what it holds. */
static void add_locals(G_GNUC_UNUSED void *thread, void *value, void *data) {
    const thread_stack *stack = value;
    reading *r = data;
    bag held = {0};
    for (const stack_frame *frame = stack->frames; frame != stack->frames + stack->depth; frame++) {
        for (uint32_t slot = 0; slot < frame->slot_count; slot++) {
            uint64_t object = ordinal_of(r, stack_slot(stack, frame, slot));
            put(&held, HASH(hash_method(r, frame->method), object), object != 0);
        }
    }
    put(&r->result.locals, HASH(held.sum), (int)held.count);
}

ending ending_of(const char *trace) {
    reading r = {inq_trace_open(trace), .objects = g_hash_table_new(NULL, NULL),
                 .slots = g_hash_table_new(NULL, NULL)};
    stacks_init(&r.stacks, r.trace);
    for (const inq_event *event; (event = inq_trace_next(r.trace));)
        apply(&r, event);
    g_assert_cmpstr(inq_trace_problem(r.trace), ==, NULL);
    g_hash_table_foreach(r.stacks.threads, add_locals, &r);
    stacks_clear(&r.stacks);
    g_hash_table_unref(r.objects);
    g_hash_table_unref(r.slots);
    inq_trace_close(r.trace);
    return r.result;
}

#define ASSERT_SAME(member) g_assert_cmpuint(actual.member, ==, expected.member)

void assert_same_ending(ending expected, ending actual) {
    ASSERT_SAME(objects.count);
    ASSERT_SAME(objects.sum);
    ASSERT_SAME(edges.count);
    ASSERT_SAME(edges.sum);
    ASSERT_SAME(locals.count);
    ASSERT_SAME(locals.sum);
    ASSERT_SAME(roots.count);
    ASSERT_SAME(roots.sum);
    ASSERT_SAME(stores);
}

const char *through_text(const char *trace, bool with_classes) {
    const char *classes = scratch_file("class.txt", "");
    const char *imported = scratch_path("imported.inq");
    if (with_classes)
        assert_status(run_inquest("export", trace, "--to", "classes", "-f", "-o", classes), 0);
    outcome result = run_command("bash", "-o", "pipefail", "-c",
                                 "\"$0\" export \"$1\" --to text |"
                                 "\"$0\" import - --classes \"$2\" -o \"$3\" --json",
                                 INQUEST, trace, classes, imported);
    assert_status(result, 0);
    json_t *report = outcome_json(result);
    g_assert_cmpint(json_count(report, "lines"), ==, json_count(report, "event_lines"));
    g_assert_cmpint(json_count(report, "adopted"), ==, 0);
    g_assert_cmpint(json_count(report, "repeated_hashes"), ==, 0);
    g_assert_cmpint(json_count(report, "unmatched_drops"), ==, 0);
    return imported;
}
