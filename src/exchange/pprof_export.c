/* The messages and their field numbers are those of pprof's profile.proto. */
#include "exchange/pprof_export.h"
#include "heap/tallies.h"
#include "report/unicode.h"

#include <errno.h>
#include <gio/gio.h>

/* clang-format off */
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
       PROFILE_STRING, PROFILE_DURATION = 10, PROFILE_DEFAULT_TYPE = 14 };
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };
enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };

enum { ALLOC_OBJECTS, ALLOC_SPACE, INUSE_OBJECTS, INUSE_SPACE, VALUE_COUNT };
/* clang-format on */

static const char *const value_types[VALUE_COUNT][2] = {{"alloc_objects", "count"},
                                                        {"alloc_space", "bytes"},
                                                        {"inuse_objects", "count"},
                                                        {"inuse_space", "bytes"}};

typedef struct sample {
    tally_key key;
    uint64_t values[VALUE_COUNT];
} sample;

/* Ids may not be 0, so a location's is its site's plus one, and a function's its method's. */
typedef struct profile {
    const inq_trace *trace;
    GString *bytes;
    GHashTable *strings;
    bool *has_site, *has_method;
} profile;

static void put_varint(GString *to, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(to, (char)(number | 0x80));
    g_string_append_c(to, (char)number);
}

static GString *put_number(GString *to, unsigned field, uint64_t number) {
    put_varint(to, field << 3 | WIRE_VARINT);
    put_varint(to, number);
    return to;
}

/* Takes over `part`. */
static void put_part(GString *to, unsigned field, GString *part) {
    put_varint(to, field << 3 | WIRE_BYTES);
    put_varint(to, part->len);
    g_string_append_len(to, part->str, (gssize)part->len);
    g_string_free(part, TRUE);
}

static GString *pair_of(unsigned first_field, uint64_t first, unsigned second_field,
                        uint64_t second) {
    return put_number(put_number(g_string_new(NULL), first_field, first), second_field, second);
}

static uint64_t intern(profile *self, const char *text) {
    void *index = NULL;
    if (!g_hash_table_lookup_extended(self->strings, text, NULL, &index)) {
        index = GUINT_TO_POINTER(g_hash_table_size(self->strings));
        g_hash_table_insert(self->strings, g_strdup(text), index);
        g_autofree char *valid = unicode_repair(text);
        put_part(self->bytes, PROFILE_STRING, g_string_new(valid));
    }
    return GPOINTER_TO_UINT(index);
}

/* With its package's directory, so that `pprof -list` finds it under a source path. */
static char *source_path(const inq_method *method) {
    g_autofree char *path = g_strdelimit(g_strdup(method->name), ".", '/');
    g_autofree char *class = g_path_get_dirname(path);
    g_autofree char *package = g_path_get_dirname(class);
    return *method->file && strchr(class, '/') ? g_build_filename(package, method->file, NULL)
                                               : g_strdup(method->file);
}

static uint64_t function_of(profile *self, inq_method_id id) {
    if (!self->has_method[id]) {
        const inq_method *method = inq_trace_method(self->trace, id);
        g_autofree char *file = id ? source_path(method) : g_strdup("");
        GString *function = pair_of(FUNCTION_ID, id + 1, FUNCTION_NAME,
                                    intern(self, id ? method->name : "[allocation not recorded]"));
        put_part(self->bytes, PROFILE_FUNCTION,
                 put_number(function, FUNCTION_FILE, intern(self, file)));
        self->has_method[id] = true;
    }
    return id + 1;
}

static uint64_t location_of(profile *self, inq_site_id id) {
    if (!self->has_site[id]) {
        const inq_site *site = inq_trace_site(self->trace, id);
        GString *location = pair_of(LOCATION_ID, id + 1, LOCATION_MAPPING, 1);
        put_part(location, LOCATION_LINE,
                 pair_of(LINE_FUNCTION, function_of(self, site->method), LINE_NUMBER, site->line));
        put_part(self->bytes, PROFILE_LOCATION, location);
        self->has_site[id] = true;
    }
    return id + 1;
}

static void put_sample(profile *self, const sample *counted) {
    const tally_key *key = &counted->key;
    GString *message =
        put_number(g_string_new(NULL), SAMPLE_LOCATION, location_of(self, key->site));
    if (key->context && key->context != key->site)
        put_number(message, SAMPLE_LOCATION, location_of(self, key->context));
    for (size_t i = 0; i < VALUE_COUNT; i++)
        put_number(message, SAMPLE_VALUE, counted->values[i]);
    uint64_t class = intern(self, inq_trace_class(self->trace, key->class_id)->name);
    put_part(message, SAMPLE_LABEL, pair_of(LABEL_KEY, intern(self, "class"), LABEL_TEXT, class));
    put_part(self->bytes, PROFILE_SAMPLE, message);
}

static GString *encode(const live_heap *heap, const tallies *samples) {
    inq_limits limits = inq_trace_limits(heap->trace);
    g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree bool *has_site = g_new0(bool, limits.sites);
    g_autofree bool *has_method = g_new0(bool, limits.methods);
    profile self = {heap->trace, g_string_new(NULL), strings, has_site, has_method};
    intern(&self, "");
    for (size_t i = 0; i < VALUE_COUNT; i++) {
        uint64_t type = intern(&self, value_types[i][0]);
        put_part(self.bytes, PROFILE_SAMPLE_TYPE,
                 pair_of(VALUE_TYPE, type, VALUE_UNIT, intern(&self, value_types[i][1])));
    }
    /* Without this, pprof looks for a binary to take names from. */
    put_part(self.bytes, PROFILE_MAPPING, pair_of(MAPPING_ID, 1, MAPPING_HAS_FUNCTIONS, true));
    for (guint i = 0; i < samples->records->len; i++)
        put_sample(&self, samples->records->pdata[i]);
    put_number(self.bytes, PROFILE_DURATION, heap->nanos);
    return put_number(self.bytes, PROFILE_DEFAULT_TYPE, intern(&self, value_types[INUSE_SPACE][0]));
}

static int write_gzipped(const GString *bytes, FILE *out) {
    g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
    g_autoptr(GZlibCompressor) gzip = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
    g_autoptr(GOutputStream) stream = g_converter_output_stream_new(memory, G_CONVERTER(gzip));
    if (!g_output_stream_write_all(stream, bytes->str, bytes->len, NULL, NULL, NULL) ||
        !g_output_stream_close(stream, NULL, NULL))
        return ENOMEM;
    g_autoptr(GBytes) packed =
        g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(memory));
    return fwrite(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed), 1, out) == 1 ? 0
                                                                                         : errno;
}

static void count(tallies *samples, const live_object *object, int first_value) {
    sample *counted = tallies_at(
        samples, (tally_key){object->site, object->context, .class_id = object->class_id});
    counted->values[first_value]++;
    counted->values[first_value + 1] += object->size;
}

static void count_allocation(void *samples, const live_object *object,
                             G_GNUC_UNUSED uint64_t died) {
    if (!object->is_found)
        count(samples, object, ALLOC_OBJECTS);
}

int pprof_export(inq_trace *trace, const future *known, moment when, FILE *out) {
    if (when.kind == MOMENT_PEAK) {
        g_autoptr(live_heap) peak = heap_at(trace, known, when);
        when = (moment){MOMENT_EVENT, peak->now};
    }
    g_autoptr(tallies) samples = tallies_new(sizeof(sample));
    g_autoptr(live_heap) heap =
        heap_replay(trace, known, when, (replay_listener){.on_death = count_allocation, samples});
    for (size_t i = 0; i < heap->count; i++) {
        count_allocation(samples, &heap->objects[heap->order[i]], 0);
        count(samples, &heap->objects[heap->order[i]], INUSE_OBJECTS);
    }
    g_autoptr(GString) bytes = encode(heap, samples);
    return write_gzipped(bytes, out);
}
