#include "agent/merge.h"

#include "agent/express.h"
#include "agent/failure.h"
#include "agent/hotspot.h"
#include "agent/ids.h"

#include <string.h>

static const uint64_t quiet_time_interval = 100 * MILLISECOND;

static contents *has;
static trace_writer *writer;
static inq_thread_id current_thread;
static uint64_t last_time;
static bool has_news;

bool merge_start(void) {
    has = pages_reserve(sizeof *has);
    return has != NULL;
}

void merge_restart_ids(void) {
    memset(has->introduced, 0, sizeof has->introduced);
    has->introduced[0] = 1; /* null */
}

void merge_into(trace_writer *next, uint32_t first_unused_block) {
    writer = next;
    current_thread = last_time = 0;
    pages_clear(has, sizeof *has);
    for (uint32_t id = classes_count(); id > 0; id--)
        classes[id].mirror_id = classes[id].loader_id = 0;
    has->introduced[0] = 1;
    for (uint32_t each = FIRST_OWN_ID >> ID_BLOCK_BITS; each < first_unused_block; each++)
        has->introduced[each] = IDS_PER_BLOCK;
}

/* Whoever read this id read it after its introduction was published, in its maker's lane. */
static void pull_introduction(uint32_t id) {
    while (!is_introduced(has, id) && !failure()) {
        lane *maker = &lanes[id < FIRST_OWN_ID ? ids.vm_makers[id % VM_HASH_LIMIT]
                                               : ids.makers[id >> ID_BLOCK_BITS]];
        if (maker->known_position <= maker->read_position)
            maker->known_position = lane_position(maker);
        if (maker->is_draining || maker->known_position <= maker->read_position)
            fail("an object has the id %#x, which the agent did not give it", id);
        else
            merge_lane(maker, maker->read_position + 1);
    }
}

static uint32_t mention(uint32_t hash) {
    uint32_t id = id_of_hash(hash);
    if (!is_introduced(has, id))
        pull_introduction(id);
    return id;
}

static uint32_t introduce(uint32_t hash) {
    uint32_t id = id_of_hash(hash);
    if (id < FIRST_OWN_ID)
        has->vm_hashes[id % VM_HASH_LIMIT] = true;
    else
        note_own_introduction(has, id);
    return id;
}

static uint32_t site_of(uint32_t site) {
    site %= SITE_LIMIT;
    if (!has->definitions.sites[site])
        describe_site(&has->definitions, writer, site);
    return site;
}

static uint32_t class_of(uint32_t class_id) {
    if (!has->definitions.classes[class_id])
        describe_class(&has->definitions, writer, class_id);
    return class_id;
}

static uint32_t field_of(uint32_t field) {
    if (!has->definitions.fields[field])
        class_of(fields[field].holder);
    return field;
}

static void switch_to(inq_thread_id thread) {
    current_thread = thread;
    trace_write_switch(writer, &(inq_event){.thread = thread});
}

/* Call this after every mention(), which may write other threads' events. */
static void place(inq_event *event, const lane *source, const record *r) {
    if (source->thread != current_thread)
        switch_to(source->thread);
    event->site = site_of(r->site);
    event->context = site_of(context_of(r));
}

static void allocate(inq_event *event, const lane *source, const record *r) {
    place(event, source, r);
    event->object = introduce(r->object);
    event->class_id = class_of(r->detail);
    event->length = r->value;
}

static void connect(inq_event *event, const lane *source, const record *r) {
    event->object = mention(r->object);
    event->value = mention(r->value);
    place(event, source, r);
}

static void write_found(const lane *source, const record *r) {
    /* Threads that meet at once may each introduce one of the VM's hashes. */
    if (r->object < FIRST_OWN_ID && has->vm_hashes[r->object % VM_HASH_LIMIT])
        return;
    inq_event event;
    place(&event, source, r);
    const class_entry *class = &classes[r->detail];
    bool is_old = r->kind == RECORD_KIND(FOUND_AGAIN) && r->object >= FIRST_OWN_ID;
    event.object = is_old ? id_of_hash(r->object) : introduce(r->object);
    event.class_id = class_of(r->detail);
    event.length = class->element_size ? r->value : 0;
    uint64_t size = class->element_size || !r->value
                        ? class->size + (uint64_t) class->element_size * r->value
                        : r->value;
    event.size = (size + (uint64_t)hotspot.alignment - 1) & -(uint64_t)hotspot.alignment;
    trace_write_found(writer, &event);
}

static void write_range(const lane *source, record *r) {
    static inq_object_id values[RECORD_KIND(VALUES_PER_RECORD)];
    uint32_t *hashes = (uint32_t *)(r + 1);
    uint32_t count = r->value;
    inq_event event;
    event.object = mention(r->object);
    for (uint32_t i = 0; i < count; i++)
        hashes[i] = mention(hashes[i]);
    for (uint32_t i = 0; i < count; i++)
        values[i] = hashes[i];
    place(&event, source, r);
    event.index = r->detail;
    event.values = (inq_objects){values, count};
    (r->kind == RECORD_KIND(COPY) ? trace_write_copy : trace_write_observe_elements)(writer,
                                                                                     &event);
}

/* A loader keeps its classes. With no mirror, this deletes the root. */
static void set_class_root(uint32_t class_id, uint32_t mirror, uint32_t loader) {
    class_entry *class = &classes[class_id];
    if (mirror || class->mirror_id)
        trace_write(writer, &(inq_event){.kind = mirror ? INQ_ROOT_ADD : INQ_ROOT_DELETE,
                                         .root_kind = INQ_ROOT_CLASS_LOADER,
                                         .object = mirror ? mirror : class->mirror_id,
                                         .loader = mirror ? loader : class->loader_id});
    class->mirror_id = mirror;
    class->loader_id = loader;
}

/* See lane_emit(). */
static void write_emitted(const lane *source, const record *r) {
    static inq_object_id values[EMITTED_VALUES_LIMIT];
    const uint8_t *in = (const uint8_t *)(r + 1);
    inq_event event;
    memcpy(&event, in + r->value * sizeof *values, sizeof event);
    if (event.kind == INQ_ROOT || event.kind == INQ_LOCAL)
        pull_introduction((uint32_t)(event.kind == INQ_ROOT ? event.object : event.value));
    memcpy(values, in, r->value * sizeof *values);
    in += r->value * sizeof *values;
    event.values.ids = values;
    event.name = event.text = (const char *)in + sizeof event;
    event.site = site_of(event.site);
    event.class_id = class_of(event.class_id);
    inq_thread_id thread = event.thread ? event.thread : source->thread;
    if ((int)event.kind >= INQ_FIRST_HAPPENING && thread != current_thread)
        switch_to(thread);
    if (event.kind == INQ_CLASS_UNLOAD)
        set_class_root(event.class_id, 0, 0);
    trace_write(writer, &event);
}

static void write_uncommon(const lane *source, const record *r) {
    static const inq_kind kinds[] = {
        [RECORD_KIND(OBSERVE)] = INQ_OBSERVE,
        [RECORD_KIND(OBSERVE_ELEMENT)] = INQ_OBSERVE_ELEMENTS,
        [RECORD_KIND(REFERENT_CLEAR)] = INQ_REFERENT_CLEAR,
        [RECORD_KIND(REFERENT_READ)] = INQ_REFERENT_READ,
        [RECORD_KIND(CLASS_LOAD)] = INQ_CLASS_LOAD,
        [RECORD_KIND(THREAD_START)] = INQ_THREAD_START,
        [RECORD_KIND(THREAD_END)] = INQ_THREAD_END,
    };
    inq_event event;
    connect(&event, source, r);
    event.kind = kinds[r->kind];
    event.loader = event.value;
    event.values = (inq_objects){&event.value, 1};
    event.index = r->detail;
    if (event.kind == INQ_CLASS_LOAD)
        event.class_id = class_of(r->detail);
    if (event.kind == INQ_OBSERVE || event.kind == INQ_REFERENT_CLEAR)
        event.field = field_of(r->detail);
    trace_write(writer, &event);
    if (event.kind == INQ_CLASS_LOAD)
        set_class_root(event.class_id, (uint32_t)event.object, (uint32_t)event.loader);
}

static uint64_t wide_value(const record *r) {
    return r->object | (uint64_t)r->value << 32;
}

static void follow(uint64_t stripe) {
    const int bits = RECORD_KIND(POSITION_BITS);
    merge_lane(&lanes[stripe >> bits], stripe & ((UINT64_C(1) << bits) - 1));
}

/* Leaves the record itself to express_write(), which then has all that it needs. */
static void prepare_frame_record(const lane *source, const record *r) {
    for (uint32_t i = 0; i < hash_count(r); i++)
        mention(hashes_of(r)[i]);
    site_of(r->site);
    if (source->thread != current_thread)
        switch_to(source->thread);
}

static void write_record(const lane *source, record *r) {
    inq_event event;
    switch (r->kind) {
    case RECORD_KIND(STORE):
        connect(&event, source, r);
        event.field = field_of(r->detail);
        trace_write_store(writer, &event);
        break;
    case RECORD_KIND(ALLOC):
        allocate(&event, source, r);
        trace_write_alloc(writer, &event);
        break;
    case RECORD_KIND(ALLOC_ARRAY):
        allocate(&event, source, r);
        trace_write_alloc_array(writer, &event);
        break;
    case RECORD_KIND(STORE_ELEMENT):
        connect(&event, source, r);
        event.index = r->detail;
        trace_write_store_element(writer, &event);
        break;
    case RECORD_KIND(COPY):
    case RECORD_KIND(OBSERVE_ELEMENTS):
        write_range(source, r);
        break;
    case RECORD_KIND(FOUND):
    case RECORD_KIND(FOUND_AGAIN):
        write_found(source, r);
        break;
    case RECORD_KIND(AFTER):
        follow(wide_value(r));
        break;
    case RECORD_KIND(EVENT):
        write_emitted(source, r);
        break;
    default:
        write_uncommon(source, r);
    }
}

static uint8_t *next_block(lane *source) {
    block *finished = source->read_block;
    source->read_block = finished->next;
    lanes_recycle(finished);
    return source->read_block->bytes;
}

/* Returns the size of the records that it has dealt with, which may be none yet. */
static size_t merge_some(lane *source, record *r, uint64_t available) {
    size_t size = writer && source->thread == current_thread
                      ? express_write(writer, has, (uint8_t *)r, available)
                      : 0;
    if (size)
        return size;
    size = size_of(r);
    if (r->kind == RECORD_KIND(THREAD)) {
        source->thread = wide_value(r);
    } else if (writer && !is_of_frame(r)) {
        write_record(source, r);
    } else if (writer && !failure()) {
        prepare_frame_record(source, r);
        return 0;
    }
    return size;
}

void merge_lane(lane *source, uint64_t position) {
    /* A lane further up this thread's stack is past anything that can be asked of it. */
    if (source->is_draining || source->read_position >= position)
        return;
    source->is_draining = has_news = true;
    uint8_t *read = source->read;
    uint64_t reached = source->read_position;
    while (reached < position) {
        record *r = (record *)read;
        if (r->kind == RECORD_KIND(END_OF_BLOCK)) {
            read = next_block(source);
            continue;
        }
        size_t size = merge_some(source, r, position - reached);
        read += size;
        reached += size;
    }
    source->read = read;
    source->read_position = reached;
    source->is_draining = false;
}

void merge_own_event(const inq_event *event) {
    if (current_thread != 0)
        switch_to(0);
    trace_write(writer, event);
    has_news = true;
}

void merge_time(uint64_t nanos) {
    if (!has_news && nanos - last_time < quiet_time_interval)
        return;
    trace_write_time(writer, &(inq_event){.nanos = nanos});
    last_time = nanos;
    has_news = false;
}
