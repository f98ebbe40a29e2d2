#include "exchange/text/text_export.h"

#include "exchange/text/nested_array.h"
#include "exchange/text/root_ledger.h"
#include "exchange/text/text_names.h"
#include "exchange/text/text_writer.h"
#include "heap/stacks.h"

#define KEY(literal) ((slice){literal, sizeof literal - 1})

static const uint64_t first_address = UINT64_C(0x7f0000000000);

typedef struct exporter {
    const inq_trace *trace;
    text_writer *to;
    stacks stacks;
    nested_array nest;
    GHashTable *roots;
    uint64_t roots_added;
} exporter;

/* Who did something. */
typedef struct author {
    inq_thread_id thread;
    inq_method_id method;
} author;

static void sign(text_writer *to, author by) {
    text_write_thread(to, by.thread);
    text_write_method(to, by.method);
}

static void end_line(text_writer *to) {
    sink_text(&to->out, "\n");
}

static void write_object(text_writer *to, slice start, inq_object_id object) {
    text_write_id(to, start, object);
    text_write_class_of(to, KEY(", C:"), object);
}

static uint32_t remember(text_writer *to, new_object object) {
    uint32_t words = (uint32_t)((object.size + 7) / 8);
    *text_writer_object(to, object.id) =
        (written_object){.class_id = object.class_id, .words = words};
    return words;
}

static void write_new(const exporter *self, new_object object, author by) {
    text_writer *to = self->to;
    text_write_id(to, KEY("New H:"), object.id);
    text_write_number(to, KEY(", S:"), remember(to, object));
    text_write_class(to, KEY(", C:"), object.class_id);
    if (inq_trace_class(self->trace, object.class_id)->element_size)
        text_write_number(to, KEY(", D:"), object.length);
    sign(to, by);
}

static void write_value(text_writer *to, inq_object_id value) {
    text_write_id(to, KEY(", H2:"), value);
    text_write_class_of(to, KEY(", C2:"), value);
}

static void write_put(const exporter *self, const inq_event *event, inq_object_id value,
                      author by) {
    text_writer *to = self->to;
    const inq_field *field = inq_trace_field(self->trace, event->field);
    bool is_static = field->flags & INQ_STATIC;
    inq_class_id class_id =
        is_static ? field->class_id : text_writer_object(to, event->object)->class_id;
    text_write_id(to, KEY("Put H1:"), event->object);
    text_write_class(to, KEY(", C1:"), class_id);
    sink_text(&to->out, is_static ? ", IS:true" : ", IS:false");
    write_value(to, value);
    text_write_field(to, class_id, event->field);
    sign(to, by);
}

static void write_element(text_writer *to, inq_object_id array, uint32_t index, inq_object_id value,
                          author by) {
    written_object *holder = text_writer_object(to, array);
    holder->has_elements |= value != 0;
    text_write_id(to, KEY("PutA H1:"), array);
    text_write_class(to, KEY(", C1:"), holder->class_id);
    write_value(to, value);
    text_write_number(to, KEY(", O:"), index);
    sign(to, by);
}

static void write_nested_member(const exporter *self, const nested_member *member) {
    text_writer *to = self->to;
    remember(to, member->array);
    write_object(to, KEY("NewL H:"), member->array.id);
    text_write_number(to, KEY(", R:"), self->nest.level_count - member->level);
    text_write_number(to, KEY(", S:"), member->array.length);
    text_write_thread(to, self->nest.thread);
    end_line(to);
}

/* Writes the arrays that were held back: as one nested array, or as ordinary ones. */
static void release_nest(exporter *self, bool is_whole) {
    text_writer *to = self->to;
    nested_array *nest = &self->nest;
    author by = {nest->thread, inq_trace_site(self->trace, nest->site)->method};
    if (is_whole) {
        text_write_class(to, KEY("NewM C:"), nested_array_member(nest, 0)->array.class_id);
        for (uint32_t level = 0; level < nest->level_count; level++)
            text_write_number(to, level ? KEY(" ") : KEY(", D:"), nest->lengths[level]);
        sink_text(&to->out, " ");
        sign(to, by);
    }
    for (guint i = 0; i < nest->members->len; i++) {
        const nested_member *member = nested_array_member(nest, i);
        if (is_whole)
            write_nested_member(self, member);
        else
            write_new(self, member->array, by);
        if (member->is_linked)
            write_element(to, nested_array_member(nest, member->parent)->array.id, member->index,
                          member->array.id, is_whole ? by : (author){by.thread, TEXT_FOUND});
    }
    nested_array_release(nest);
}

/* Call this before writing a line that must follow the arrays that are held back. */
static void settle(exporter *self) {
    if (G_UNLIKELY(self->nest.members->len))
        release_nest(self, false);
}

/* Classes that load in the middle of a nested array have their objects found there. */
static void settle_if_held(exporter *self, inq_object_id object, inq_object_id value) {
    if (self->nest.members->len &&
        (nested_array_holds(&self->nest, object) || nested_array_holds(&self->nest, value)))
        settle(self);
}

static void write_observed_elements(exporter *self, const inq_event *event) {
    bool had_elements = text_writer_object(self->to, event->object)->has_elements;
    for (uint32_t i = 0; i < event->values.count; i++) {
        inq_object_id value = event->values.ids[i];
        if (self->nest.members->len && nested_array_link(&self->nest, event, i)) {
            if (nested_array_is_whole(&self->nest))
                release_nest(self, true);
            had_elements = true;
            continue;
        }
        had_elements |= self->nest.links > 0;
        settle_if_held(self, event->object, value);
        if (value || had_elements)
            write_element(self->to, event->object, event->index + i, value,
                          (author){event->thread, TEXT_FOUND});
    }
}

static void write_dropped(text_writer *to, inq_object_id object, author by) {
    write_object(to, KEY("Del LR H:"), object);
    sign(to, by);
}

static void drop_locals(void *listener, const thread_stack *stack) {
    exporter *self = listener;
    const stack_frame *frame = stack_top(stack);
    for (uint32_t slot = frame->slot_count; slot--;) {
        inq_object_id object = stack_slot(stack, frame, slot);
        if (object)
            write_dropped(self->to, object, (author){stack->thread, frame->method});
    }
}

static void write_local(exporter *self, const inq_event *event, author by) {
    text_writer *to = self->to;
    inq_object_id old = stacks_apply(&self->stacks, event);
    if (!event->value) {
        if (old)
            write_dropped(to, old, by);
    } else if (event->kind == INQ_PARAMETER && !old) {
        write_object(to, KEY("Add PR H:"), event->value);
        sign(to, by);
    } else {
        write_object(to, KEY("Add LR H:"), event->value);
        text_write_thread(to, by.thread);
        if (old)
            text_write_id(to, KEY(", R:"), old);
        else
            sink_text(&to->out, ", R: NULL");
        text_write_method(to, by.method);
    }
}

static void write_exit(exporter *self, const inq_event *event) {
    if (event->kind == INQ_RETURN && event->value) {
        write_object(self->to, KEY("Return H:"), event->value);
        text_write_thread(self->to, event->thread);
        end_line(self->to);
    }
    stacks_apply(&self->stacks, event);
}

static void write_class_root(text_writer *to, const inq_event *event) {
    bool adds = event->kind == INQ_ROOT_ADD;
    text_write_id(to, adds ? KEY("Add Class root H:") : KEY("Del Class root H:"), event->object);
    text_write_id(to, KEY(", D:"), event->loader);
    if (adds) {
        text_write_number(to, KEY(", S:"), text_writer_object(to, event->object)->words);
        text_write_class_of(to, KEY(", C:"), event->object);
    }
    sink_text(&to->out, adds ? "\n" : ";\n");
}

static void write_set_root(exporter *self, const inq_event *event) {
    text_writer *to = self->to;
    bool adds = event->kind == INQ_ROOT_ADD;
    root_key key = {event->object, event->root_kind};
    root_entry entry = {.address = first_address + 8 * self->roots_added};
    if (adds)
        root_ledger_add(self->roots, key, entry);
    else if (!root_ledger_take(self->roots, key, &entry))
        return;
    self->roots_added += adds;
    text_write_id(to, adds ? KEY("Add Set root H:") : KEY("Del Set root H:"), event->object);
    sink_text(&to->out, " Set:");
    sink_text(&to->out, text_storage_name(event->root_kind));
    if (adds) {
        text_write_number(to, KEY(" Size:"), text_writer_object(to, event->object)->words);
        text_write_class_of(to, KEY(" C:"), event->object);
    }
    text_write_id(to, adds ? KEY(", A:") : KEY(" A:"), entry.address);
    end_line(to);
}

static void write_action(exporter *self, const inq_event *event) {
    author by = {event->thread, inq_trace_site(self->trace, event->site)->method};
    switch (event->kind) {
    case INQ_ALLOC:
    case INQ_ALLOC_ARRAY:
        if (event->kind == INQ_ALLOC || !nested_array_add(&self->nest, event))
            write_new(self, new_object_of(event), by);
        break;
    case INQ_STORE:
        write_put(self, event, event->value, by);
        break;
    case INQ_STORE_ELEMENT:
        write_element(self->to, event->object, event->index, event->value, by);
        break;
    case INQ_COPY:
        for (uint32_t i = 0; i < event->values.count; i++)
            write_element(self->to, event->object, event->index + i, event->values.ids[i], by);
        break;
    case INQ_PARAMETER:
    case INQ_LOCAL:
        if (event->index < STACK_SLOT_LIMIT)
            write_local(self, event, by);
        break;
    case INQ_ROOT_ADD:
    case INQ_ROOT_DELETE:
        if (event->root_kind == INQ_ROOT_CLASS_LOADER)
            write_class_root(self->to, event);
        else
            write_set_root(self, event);
        break;
    default:
        write_exit(self, event);
    }
}

static void write_event(exporter *self, const inq_event *event) {
    const uint64_t actions =
        INQ_KIND_BIT(INQ_ALLOC) | INQ_KIND_BIT(INQ_ALLOC_ARRAY) | INQ_KIND_BIT(INQ_STORE) |
        INQ_KIND_BIT(INQ_STORE_ELEMENT) | INQ_KIND_BIT(INQ_COPY) | INQ_KIND_BIT(INQ_PARAMETER) |
        INQ_KIND_BIT(INQ_LOCAL) | INQ_KIND_BIT(INQ_EXIT) | INQ_KIND_BIT(INQ_RETURN) |
        INQ_KIND_BIT(INQ_UNWIND) | INQ_KIND_BIT(INQ_THREAD_END) | INQ_KIND_BIT(INQ_ROOT_ADD) |
        INQ_KIND_BIT(INQ_ROOT_DELETE);
    author found = {event->thread, TEXT_FOUND};
    if (actions & INQ_KIND_BIT(event->kind)) {
        if (self->nest.members->len && event->kind == INQ_ALLOC_ARRAY &&
            nested_array_add(&self->nest, event))
            return;
        settle(self);
        write_action(self, event);
    } else if (event->kind == INQ_ENTER) {
        stacks_apply(&self->stacks, event);
    } else if (event->kind == INQ_FOUND) {
        write_new(self, new_object_of(event), found);
    } else if (event->kind == INQ_OBSERVE || event->kind == INQ_REFERENT_CLEAR) {
        inq_object_id value = event->kind == INQ_OBSERVE ? event->value : 0;
        settle_if_held(self, event->object, value);
        write_put(self, event, value, found);
    } else if (event->kind == INQ_OBSERVE_ELEMENTS) {
        write_observed_elements(self, event);
    } else {
        text_writer_define(self->to, event);
    }
}

int text_export(inq_trace *trace, FILE *out) {
    exporter self = {trace, text_writer_new(trace, out), .roots = root_ledger_new()};
    stacks_init(&self.stacks, trace);
    self.stacks.before_pop = drop_locals;
    self.stacks.listener = &self;
    nested_array_init(&self.nest, trace);
    for (const inq_event *event; !self.to->out.error && (event = inq_trace_next(trace));)
        write_event(&self, event);
    settle(&self);
    nested_array_clear(&self.nest);
    stacks_clear(&self.stacks);
    g_hash_table_unref(self.roots);
    return text_writer_close(self.to);
}
