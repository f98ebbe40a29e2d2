#include "inquest/trace.h"

#include "trace/decoder.h"
#include "trace/dictionary.h"
#include "trace/file.h"
#include "trace/generations.h"
#include "trace/twin.h"

#include <sys/mman.h>

enum {
    OBJECT_ALIGNMENT = 8
};

struct inq_trace {
    inq_event event;
    uint32_t in_batch; /* events that can be decoded before the next check */
    uint32_t in_chunk; /* events of this chunk that follow the batch */
    uint64_t next_number;
    uint64_t definitions_read, definitions_known; /* the second outlasts a rewind */
    uint64_t end;    /* events of both sorts, if a rewind came after the last */
    uint64_t length; /* the happenings among those */
    bool is_twin;
    bool is_seeking;
    uint64_t sought_number, sought_nanos;
    uint64_t wanted_kinds;
    uint64_t alignment;
    decoder *decoder;
    generations generations;
    dictionary names;
    trace_file file;
    ZSTD_DCtx *zstd;
};

static inq_trace *new_reader(void) {
    inq_trace *trace = g_new0(inq_trace, 1);
    trace->wanted_kinds = trace->end = UINT64_MAX;
    trace->alignment = OBJECT_ALIGNMENT;
    /* A small trace touches little of this, but a sanitizer's malloc would touch it all. */
    trace->decoder =
        mmap(NULL, sizeof(decoder), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (trace->decoder == MAP_FAILED)
        g_error("out of memory");
    trace->zstd = ZSTD_createDCtx();
    return trace;
}

inq_trace *inq_trace_open(const char *path) {
    inq_trace *trace = new_reader();
    dictionary_init(&trace->names);
    trace_file_open(&trace->file, path);
    return trace;
}

uint64_t trace_known_length(const inq_trace *trace) {
    return trace->length;
}

inq_trace *trace_twin(const inq_trace *trace) {
    inq_trace *twin = new_reader();
    twin->is_twin = true;
    twin->end = trace->end;
    twin->definitions_known = UINT64_MAX; /* so that it never writes to the names */
    twin->names = trace->names;
    trace_file_borrow(&twin->file, &trace->file);
    return twin;
}

void inq_trace_close(inq_trace *trace) {
    if (!trace)
        return;
    trace_file_close(&trace->file);
    if (!trace->is_twin)
        dictionary_clear(&trace->names);
    generations_clear(&trace->generations);
    ZSTD_freeDCtx(trace->zstd);
    munmap(trace->decoder, sizeof(decoder));
    g_free(trace);
}

static bool can_skip(const inq_trace *trace, const chunk_header *header) {
    /* The ids that follow a census cannot be read without it. */
    if (header->type == CHUNK_DEFINITIONS ||
        header->kinds & (INQ_KIND_BIT(INQ_SURVIVORS) | INQ_KIND_BIT(INQ_CENSUS)))
        return false;
    return !(header->kinds & trace->wanted_kinds) ||
           header->first_event + header->count <= trace->sought_number ||
           header->last_nanos < trace->sought_nanos;
}

static void reach_end(inq_trace *trace) {
    trace_file *file = &trace->file;
    const char *cause = inq_trace_property(trace, "stopped");
    file->chunk.offset = file->next_offset;
    if (file->next_offset < file->size)
        trace_file_damaged(file, "something follows the trace's end");
    else if (cause)
        trace_file_end(file, INQ_INCOMPLETE, "the recording stopped early: %s", cause);
    else
        trace_file_end(file, INQ_COMPLETE, "it is complete");
}

static void enter_chunk(inq_trace *trace) {
    trace_file *file = &trace->file;
    const chunk_header *header = &file->chunk.header;
    if (header->first_event != trace->next_number) {
        trace_file_damaged(file, "a chunk is missing or out of order");
    } else if (header->type == CHUNK_END) {
        reach_end(trace);
    } else if (header->type == CHUNK_INDEX) {
        trace_file_read_payload(file);
    } else if (header->type != CHUNK_DEFINITIONS && header->type != CHUNK_HAPPENINGS) {
        trace_file_damaged(file, "a chunk is of an unknown type");
    } else if (can_skip(trace, header)) {
        trace->next_number += header->count;
    } else if (trace_file_read_payload(file)) {
        if (decoder_load(trace->decoder, trace->zstd, file->payload, header->size, header->count))
            trace->in_chunk = header->count;
        else
            trace_file_damaged(file, "a chunk cannot be decompressed");
        trace->event.nanos = header->first_nanos;
        trace->event.thread = header->thread;
    }
}

static bool reject_event(inq_trace *trace) {
    trace_file_damaged(&trace->file, "a chunk holds a malformed event");
    trace->in_batch = trace->in_chunk = 0;
    return false;
}

static __attribute__((noinline)) bool start_batch(inq_trace *trace) {
    if (!decoder_is_sound(trace->decoder))
        return reject_event(trace);
    while (trace->in_chunk == 0) {
        if (!trace_file_next_chunk(&trace->file))
            return false;
        enter_chunk(trace);
    }
    uint64_t left = trace->end - MIN(trace->end, trace->next_number + trace->definitions_read);
    trace->in_batch = (uint32_t)MIN(MIN(trace->in_chunk, BATCH_EVENTS), left);
    trace->in_chunk -= trace->in_batch;
    return left > 0;
}

static bool define(inq_trace *trace) {
    const inq_event *event = &trace->event;
    if (event->kind == INQ_PROPERTY && strcmp(event->name, "alignment") == 0) {
        trace->alignment = g_ascii_strtoull(event->text, NULL, 10);
        if (__builtin_popcountll(trace->alignment) != 1)
            return false;
    }
    bool is_new = trace->definitions_read == trace->definitions_known;
    if (is_new && !dictionary_define(&trace->names, event))
        return false;
    trace->definitions_known += is_new;
    trace->definitions_read++;
    return true;
}

/* Whether a happening's member is in range. For most members this folds to true. */
ALWAYS_INLINE bool is_defined(const inq_trace *trace, size_t member) {
    const inq_event *event = &trace->event;
    switch (member) {
    case offsetof(inq_event, site):
        return event->site < trace->names.sites->len;
    case offsetof(inq_event, context):
        return event->context < trace->names.sites->len;
    case offsetof(inq_event, class_id):
        return event->class_id < trace->names.classes->len;
    case offsetof(inq_event, field):
        return event->field < trace->names.fields->len;
    case offsetof(inq_event, root_kind):
        return event->root_kind < INQ_ROOT_KIND_COUNT;
    default:
        return true;
    }
}

ALWAYS_INLINE bool complete_event(inq_trace *trace, inq_kind kind) {
    inq_event *event = &trace->event;
    event->kind = kind;
    event->number = trace->next_number;
    if ((int)kind < INQ_FIRST_HAPPENING)
        return define(trace);
    trace->next_number++;
    if (kind == INQ_ALLOC || kind == INQ_ALLOC_ARRAY) {
        const inq_class *type = inq_trace_class(trace, event->class_id);
        event->length = kind == INQ_ALLOC ? 0 : event->length;
        uint64_t size = type->size + (uint64_t)type->element_size * event->length;
        event->size = (size + trace->alignment - 1) & -trace->alignment;
    }
    if (kind == INQ_SURVIVORS)
        generations_add_survivors(&trace->generations, event->values);
    if (kind == INQ_CENSUS)
        generations_finish_census(&trace->generations);
    return true;
}

static inq_objects widen_list(inq_trace *trace, inq_objects list) {
    inq_object_id *ids = trace->decoder->values;
    for (uint32_t i = 0; trace->generations.current && i < list.count; i++)
        ids[i] = generations_widen(&trace->generations, ids[i]);
    return list;
}

#define WIDEN_KEY(value) value
#define WIDEN_NUMBER(value) value
#define WIDEN_PLAIN(value) value
#define WIDEN_TEXT(value) value
#define WIDEN_FRESH(id) generations_widen(&trace->generations, id)
#define WIDEN_OBJECT(id) generations_widen(&trace->generations, id)
#define WIDEN_OBJECTS(list) widen_list(trace, list)
#define DECODE_MEMBER(coding, member)                                                              \
    trace->event.member = WIDEN_##coding(decode_##coding(d, &state));                              \
    defined &= is_defined(trace, offsetof(inq_event, member));
#define DECODE_EVENT(code, NAME, name, members)                                                    \
    case code:                                                                                     \
        members return (defined || (code) < INQ_FIRST_HAPPENING) &&                                \
            complete_event(trace, INQ_##NAME);

ALWAYS_INLINE bool decode_event(inq_trace *trace) {
    decoder *d = trace->decoder;
    decoding state = decode_begin(d);
    bool defined = true;
    switch (kind_in(state.shape->key)) {
        INQ_EVENTS(DECODE_EVENT, DECODE_MEMBER)
    default:
        return false;
    }
}

static bool is_before_sought(inq_trace *trace) {
    const inq_event *event = &trace->event;
    trace->is_seeking = (int)event->kind < INQ_FIRST_HAPPENING ||
                        event->number < trace->sought_number || event->nanos < trace->sought_nanos;
    return trace->is_seeking;
}

const inq_event *inq_trace_next(inq_trace *trace) {
    do {
        if (UNLIKELY(trace->in_batch == 0) && !start_batch(trace))
            return NULL;
        trace->in_batch--;
        if (UNLIKELY(!decode_event(trace)) && !reject_event(trace))
            return NULL;
    } while (UNLIKELY(trace->is_seeking) && is_before_sought(trace));
    return &trace->event;
}

void inq_trace_seek_event(inq_trace *trace, uint64_t number) {
    trace->is_seeking = true;
    trace->sought_number = number;
    trace_file_use_index(&trace->file);
}

void inq_trace_seek_time(inq_trace *trace, uint64_t nanos) {
    trace->sought_nanos = nanos;
    inq_trace_seek_event(trace, 0);
}

void inq_trace_want(inq_trace *trace, uint64_t kinds) {
    trace->wanted_kinds = kinds;
    trace_file_use_index(&trace->file);
}

void inq_trace_rewind(inq_trace *trace) {
    if (trace->file.is_over) {
        trace->length = trace->next_number;
        trace->end = trace->length + trace->definitions_read;
    }
    trace->event = (inq_event){0};
    trace->in_batch = trace->in_chunk = 0;
    trace->next_number = trace->definitions_read = trace->sought_number = trace->sought_nanos = 0;
    trace->is_seeking = false;
    trace->wanted_kinds = UINT64_MAX;
    trace->alignment = OBJECT_ALIGNMENT;
    memset(trace->decoder, 0, offsetof(decoder, model));
    generations_clear(&trace->generations);
    trace->generations.current = 0;
    trace_file_rewind(&trace->file);
}

inq_status inq_trace_status(const inq_trace *trace) {
    return trace->file.status;
}

const char *inq_trace_problem(const inq_trace *trace) {
    return trace->file.status == INQ_COMPLETE ? NULL : trace->file.problem;
}

uint64_t inq_trace_size(const inq_trace *trace) {
    return trace->file.size;
}

uint64_t inq_trace_offset(const inq_trace *trace) {
    return MIN(trace->file.next_offset, trace->file.size);
}

const inq_class *inq_trace_class(const inq_trace *trace, inq_class_id id) {
    return DICTIONARY_ENTRY(trace->names.classes, inq_class, id);
}

const inq_field *inq_trace_field(const inq_trace *trace, inq_field_id id) {
    return DICTIONARY_ENTRY(trace->names.fields, inq_field, id);
}

const inq_method *inq_trace_method(const inq_trace *trace, inq_method_id id) {
    return DICTIONARY_ENTRY(trace->names.methods, inq_method, id);
}

const inq_site *inq_trace_site(const inq_trace *trace, inq_site_id id) {
    return DICTIONARY_ENTRY(trace->names.sites, inq_site, id);
}

const inq_thread *inq_trace_thread(const inq_trace *trace, inq_thread_id id) {
    return dictionary_thread(&trace->names, id);
}

inq_limits inq_trace_limits(const inq_trace *trace) {
    const dictionary *names = &trace->names;
    return (inq_limits){names->classes->len, names->fields->len, names->methods->len,
                        names->sites->len};
}

const char *inq_trace_property(const inq_trace *trace, const char *name) {
    return g_hash_table_lookup(trace->names.properties, name);
}
