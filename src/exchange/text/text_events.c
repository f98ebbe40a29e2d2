/* An inq_event is large, so these functions set only the members that its kind has. */
#include "exchange/text/text_events.h"

#include "exchange/text/name_table.h"
#include "exchange/text/root_ledger.h"
#include "exchange/text/text_names.h"
#include "inquest/trace.h"

enum {
    METHODS,
    THREADS
};

enum {
    WEAK_STORAGE = INQ_ROOT_KIND_COUNT,
    NAMES_PER_LINE = 4, /* at most */
};

static void free_thread(void *data) {
    imported_thread *thread = data;
    imported_frames_clear(&thread->stack);
    g_free(thread);
}

static imported_thread *add_thread(text_events *all, slice name) {
    imported_thread *thread = g_new0(imported_thread, 1);
    thread->id = all->threads->len;
    thread->stack.draft = all->draft;
    g_ptr_array_add(all->threads, thread);
    thread->name = name_table_add(all->names, THREADS, name, all->threads->len);
    if (thread->id)
        trace_write_thread(all->draft,
                           &(inq_event){.subject = thread->id, .name = thread->name.start});
    return thread;
}

static void add_method(text_events *all, slice text, imported_method method) {
    g_array_append_val(all->methods, method);
    name_table_add(all->names, METHODS, text, all->methods->len);
}

void text_events_init(text_events *all, trace_writer *draft, char **app_packages) {
    *all = (text_events){
        .draft = draft,
        .names = name_table_new(),
        .roots = root_ledger_new(),
        .methods = g_array_new(FALSE, FALSE, sizeof(imported_method)),
        .threads = g_ptr_array_new_with_free_func(free_thread),
    };
    imported_classes_init(&all->classes, draft, app_packages);
    imported_objects_init(&all->objects, &all->classes);
    all->thread = add_thread(all, slice_of(TEXT_VM_THREAD));
    add_method(all, slice_of(TEXT_FOUND_METHOD), (imported_method){.is_found = true});
    add_method(all, slice_of(TEXT_UNKNOWN_METHOD), (imported_method){0});
    add_method(all, slice_of("NULL"), (imported_method){0});
}

void text_events_clear(text_events *all) {
    imported_objects_clear(&all->objects);
    imported_classes_clear(&all->classes);
    g_hash_table_unref(all->names);
    g_hash_table_unref(all->roots);
    g_array_unref(all->methods);
    g_ptr_array_unref(all->threads);
}

static bool define_method(text_events *all, slice text) {
    slice holder;
    slice name;
    slice descriptor;
    if (text_has_line_within(text) || !text_method_parse(text, &holder, &name, &descriptor))
        return false;
    imported_site site = {++all->site_count,
                          imported_classes_is_application(&all->classes, holder)};
    g_autofree char *holder_text = text_class_file_name(holder);
    g_autofree char *name_text = slice_dup(name);
    g_autofree char *descriptor_text = text_class_file_name(descriptor);
    trace_write_method(all->draft,
                       &(inq_event){.method = site.id,
                                    .holder = holder_text,
                                    .name = name_text,
                                    .descriptor = descriptor_text,
                                    .flags = site.is_application ? INQ_APPLICATION : 0});
    trace_write_site(all->draft, &(inq_event){.site = site.id, .method = site.id});
    add_method(all, text,
               (imported_method){site, false, slice_is(holder, "java/lang/ref/Reference")});
    return true;
}

static const imported_method *method_named(text_events *all, slice text) {
    uint32_t number = name_table_find(all->names, METHODS, text);
    if (G_UNLIKELY(!number) && define_method(all, text))
        number = all->methods->len;
    return number ? &g_array_index(all->methods, imported_method, number - 1) : NULL;
}

/* A thread's name may be anything, except what is left where one line was cut short by the next. */
static bool switch_to(text_events *all, slice name) {
    if (G_LIKELY(slice_equal(name, all->thread->name)))
        return true;
    uint32_t number = name_table_find(all->names, THREADS, name);
    if (!number && text_has_line_within(name))
        return false;
    all->thread = number ? all->threads->pdata[number - 1] : add_thread(all, name);
    trace_write_switch(all->draft, &(inq_event){.thread = all->thread->id});
    return true;
}

static binding mention(text_events *all, text_object object) {
    return imported_objects_mention(&all->objects, object, 0);
}

static void place(const text_events *all, inq_event *event, imported_method method) {
    event->site = method.site.id;
    event->context =
        method.is_found ? 0 : imported_frames_context(&all->thread->stack, method.site);
}

static void add_new(text_events *all, const text_line *line, imported_method method) {
    binding fresh = imported_objects_bind(&all->objects, line->object);
    slice class_name = line->object.class_name;
    bool is_array = class_name.length > 1 && *class_name.start == '[';
    inq_event event;
    place(all, &event, method);
    event.object = fresh.object;
    event.class_id = fresh.class_id;
    event.length = (uint32_t)line->length;
    event.size = line->words * 8;
    uint32_t instance_size = (uint32_t)MIN(event.size, INT32_MAX);
    if (is_array && line->kind == TEXT_NEW)
        object_layouts_see_array(&all->classes.layouts, class_name.start[1], line->length,
                                 event.size);
    all->allocated += !method.is_found;
    if (method.is_found) {
        imported_class *class = imported_class_at(&all->classes, fresh.class_id);
        class->found_size = MIN(class->found_size ? class->found_size : UINT32_MAX, instance_size);
        trace_write_found(all->draft, &event);
    } else if (is_array) {
        trace_write_alloc_array(all->draft, &event);
    } else {
        event.class_id = imported_class_of_size(&all->classes, fresh.class_id, instance_size);
        trace_write_alloc(all->draft, &event);
    }
}

/* Returns the class that has the field. */
static inq_class_id find_mirror(text_events *all, const text_line *line, inq_object_id *mirror) {
    slice class_class = imported_class_at(&all->classes, IMPORTED_MIRROR_CLASS)->name;
    *mirror = mention(all, (text_object){line->object.hash, class_class}).object;
    if (!*mirror)
        return imported_class_named(&all->classes, line->object.class_name);
    bool is_new;
    inq_class_id class_id =
        imported_class_of_mirror(&all->classes, line->object.class_name, *mirror, &is_new);
    if (is_new)
        trace_write_class_load(all->draft, &(inq_event){.class_id = class_id, .object = *mirror});
    return class_id;
}

static void add_put(text_events *all, const text_line *line, imported_method method) {
    inq_event event;
    inq_class_id class_id;
    if (line->is_static) {
        class_id = find_mirror(all, line, &event.object);
    } else {
        binding holder = mention(all, line->object);
        event.object = holder.object;
        class_id = holder.class_id;
    }
    if (method.is_in_reference && slice_is(line->field, "referent"))
        imported_class_at(&all->classes, class_id)->is_reference = true;
    event.value = mention(all, line->value).object;
    event.field = imported_reference_field(&all->classes, class_id, line->field, line->is_static);
    place(all, &event, method);
    (method.is_found ? trace_write_observe : trace_write_store)(all->draft, &event);
}

static void add_put_element(text_events *all, const text_line *line, imported_method method) {
    binding array = mention(all, line->object);
    inq_event event;
    place(all, &event, method);
    event.object = array.object;
    event.index = (uint32_t)line->index;
    event.value = mention(all, line->value).object;
    event.values = (inq_objects){&event.value, 1};
    imported_objects_use_element(&all->objects, array, event.index);
    bool is_nesting = event.value && event.value == all->thread->member;
    if (is_nesting)
        all->thread->member = 0;
    (method.is_found || is_nesting ? trace_write_observe_elements
                                   : trace_write_store_element)(all->draft, &event);
}

static void add_member(text_events *all, const text_line *line) {
    imported_thread *thread = all->thread;
    add_new(all, line, thread->nesting);
    thread->member = thread->awaits_outermost ? 0 : all->objects.newest;
    thread->awaits_outermost = false;
}

static void write_root(const text_events *all, inq_kind kind, root_entry root) {
    if ((int)root.kind != WEAK_STORAGE)
        trace_write(all->draft, &(inq_event){kind, .root_kind = root.kind, .object = root.object,
                                             .loader = root.loader});
}

/* A class root is known by its object and loader, and a set root by its object and address. */
static root_key key_of(const text_line *line, uint64_t hash) {
    bool is_class_root = line->kind == TEXT_ADD_CLASS_ROOT || line->kind == TEXT_DELETE_CLASS_ROOT;
    return (root_key){hash, is_class_root ? ~line->value.hash : line->address};
}

static void add_root(text_events *all, const text_line *line, text_object object, int kind) {
    root_entry root = {imported_objects_mention(&all->objects, object, line->words * 8).object,
                       .kind = kind};
    if (!root.object)
        return;
    if (kind == INQ_ROOT_CLASS_LOADER)
        root.loader = mention(all, line->value).object;
    all->weak_roots += kind == WEAK_STORAGE;
    root_ledger_add(all->roots, key_of(line, object.hash), root);
    write_root(all, INQ_ROOT_ADD, root);
}

/* Returns the root's kind. */
static int delete_root(text_events *all, const text_line *line) {
    root_entry root = {.kind = INQ_ROOT_VM};
    if (root_ledger_take(all->roots, key_of(line, line->object.hash), &root))
        write_root(all, INQ_ROOT_DELETE, root);
    else
        all->unmatched += line->object.hash != 0;
    return (int)root.kind;
}

static int kind_of_storage(slice name) {
    return memmem(name.start, name.length, "Weak", strlen("Weak")) ? WEAK_STORAGE
                                                                   : (int)text_storage_kind(name);
}

static void add_local(text_events *all, const text_line *line, imported_site site) {
    imported_frames *stack = &all->thread->stack;
    all->has_frames = true;
    binding object = mention(all, line->object);
    if (line->kind == TEXT_ADD_PARAMETER)
        imported_frames_add_parameter(stack, site, object);
    else if (line->kind == TEXT_RETURN)
        imported_frames_return(stack, object.object);
    else if (line->kind == TEXT_ADD_LOCAL)
        all->unmatched += !imported_frames_replace(stack, site, line->value.hash, object);
    else
        all->unmatched += !imported_frames_replace(stack, site, object.hash, (binding){0});
}

static void add_event(text_events *all, const text_line *line, imported_method method) {
    switch (line->kind) {
    case TEXT_PAUSE:
        trace_write_gc_start(all->draft, &(inq_event){0});
        trace_write_gc_end(all->draft, &(inq_event){0});
        break;
    case TEXT_NEW:
        add_new(all, line, method);
        break;
    case TEXT_NEW_NESTED:
        all->thread->nesting = method;
        all->thread->awaits_outermost = true;
        break;
    case TEXT_NEW_MEMBER:
        add_member(all, line);
        break;
    case TEXT_PUT:
        add_put(all, line, method);
        break;
    case TEXT_PUT_ELEMENT:
        add_put_element(all, line, method);
        break;
    case TEXT_ADD_CLASS_ROOT:
        add_root(all, line, line->object, INQ_ROOT_CLASS_LOADER);
        break;
    case TEXT_ADD_SET_ROOT:
        add_root(all, line, line->object, kind_of_storage(line->storage));
        break;
    case TEXT_DELETE_CLASS_ROOT:
    case TEXT_DELETE_SET_ROOT:
        delete_root(all, line);
        break;
    case TEXT_REPLACE_SET_ROOT:
        add_root(all, line, line->value, delete_root(all, line));
        break;
    default:
        add_local(all, line, method.site);
    }
}

const char *text_events_add(text_events *all, const text_line *line) {
    if (line->kind < TEXT_PAUSE)
        return NULL;
    if (G_UNLIKELY(MAX(MAX(all->classes.classes->len, all->classes.fields->len), all->site_count) >=
                   INQ_ID_LIMIT - NAMES_PER_LINE))
        return "a trace cannot hold more classes, fields or methods";
    static const imported_method none;
    const imported_method *method = line->method.start ? method_named(all, line->method) : &none;
    if (!method)
        return "expected class.name (descriptor) after M:";
    if (!switch_to(all, line->thread.start ? line->thread : slice_of(TEXT_VM_THREAD)))
        return "this is two lines run together";
    add_event(all, line, *method);
    return NULL;
}

bool text_events_seem_cut(const text_events *all, const text_line *line) {
    if (line->kind == TEXT_NEW_MEMBER || line->kind == TEXT_RETURN)
        return name_table_has_only_longer(all->names, THREADS, line->thread);
    if (line->kind == TEXT_ADD_CLASS_ROOT)
        return imported_classes_have_only_longer(&all->classes, line->object.class_name);
    return line->ends_in_short_id;
}
