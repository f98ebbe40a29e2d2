/* The file is one object of up to gigabytes, so each event is cut out and parsed by itself. */
#include "jit/jfr_reader.h"

#include "jit/names.h"
#include "jit/tag.h"

#include <inttypes.h>
#include <jansson.h>

enum {
    EVENT_DEPTH = 3, /* {"recording": {"events": [{ */
    EVENT_LIMIT = 64 << 20
};

typedef struct jfr_reader {
    jit_log *log;
    GString *event; /* so far, without white space */
    size_t depth;
    bool in_string, is_escaped;
    uint64_t events;
    GDateTime *origin;
    char *problem;
} jfr_reader;

static slice text_in(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return slice_of(text ? text : "");
}

static int64_t number_in(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static jit_time time_of(jfr_reader *reader, const json_t *values) {
    g_autoptr(GDateTime) time =
        g_date_time_new_from_iso8601(text_in(values, "startTime").start, NULL);
    if (!time)
        return reader->log->end;
    if (!reader->origin)
        reader->origin = g_date_time_ref(time);
    jit_time since = MAX(g_date_time_difference(time, reader->origin) / 1000, 0);
    reader->log->end = MAX(reader->log->end, since);
    return since;
}

/* PT1M2.5S */
static jit_time duration_of(const json_t *values) {
    slice rest = text_in(values, "duration"), part;
    double seconds = 0;
    slice_skip(&rest, "PT");
    if (slice_cut(&rest, "H", &part))
        seconds += 3600 * text_real(part);
    if (slice_cut(&rest, "M", &part))
        seconds += 60 * text_real(part);
    return (jit_time)MIN(1000 * (seconds + text_real(rest)), INT32_MAX);
}

static jit_method *method_of(jit_log *log, const json_t *values) {
    const json_t *method = json_object_get(values, "method");
    if (!json_is_object(method))
        return log->unknown_method;
    g_autofree char *text =
        g_strjoin(" ", text_in(json_object_get(method, "type"), "name").start,
                  text_in(method, "name").start, text_in(method, "descriptor").start, NULL);
    return jit_method_of(log, slice_of(text));
}

static jit_compilation *compilation_of(jit_log *log, const json_t *values) {
    jit_compilation *code =
        jit_compilation_of(log, as_counter(number_in(values, "compileId")), JIT_STANDARD);
    code->compiler = jit_compiler_named(text_in(values, "compiler"));
    return code;
}

/* The event names only the innermost method, which must stand in for the compiled one. */
static void read_deoptimization(jfr_reader *reader, const json_t *values) {
    jit_log *log = reader->log;
    jit_compilation *code = compilation_of(log, values);
    jit_place place = {method_of(log, values), (int32_t)number_in(values, "bci")};
    if (code->method == log->unknown_method)
        code->method = place.method;
    jit_firing firing = {
        .code = code,
        .reason = jit_trap_reason(log, text_in(values, "reason"), code->compiler),
        .action = jit_word(log, text_in(values, "action")),
        .time = time_of(reader, values),
        .stack = &place,
        .depth = 1,
    };
    jit_add_firing(log, &firing);
    int64_t line = number_in(values, "lineNumber");
    jit_add_line(log, place, line > 0 ? as_counter(line) : 0);
    if (code->retired == JIT_NEVER && !g_str_equal(firing.action, "none") &&
        !g_str_equal(firing.action, "maybe_recompile"))
        code->retired = firing.time;
}

static void read_compilation(jfr_reader *reader, const json_t *values) {
    jit_log *log = reader->log;
    jit_compilation *code = compilation_of(log, values);
    code->method = method_of(log, values);
    code->level = (int32_t)MIN(as_counter(number_in(values, "compileLevel")), JIT_TOP_LEVEL);
    slice thread = text_in(json_object_get(values, "eventThread"), "javaName");
    code->thread = thread.length ? jit_word(log, thread) : NULL;
    code->started = time_of(reader, values);
    code->finished = code->started + duration_of(values);
    code->size = as_counter(number_in(values, "codeSize"));
    code->inlined_bytes = as_counter(number_in(values, "inlinedBytes"));
    /* JFR's own spelling. */
    code->outcome = json_is_false(json_object_get(values, "succeded")) ? JIT_FAILED : JIT_SUCCEEDED;
    log->end = MAX(log->end, code->finished);
    log->tasks++;
}

static void read_cache_full(jfr_reader *reader, const json_t *values) {
    jit_add_cache_full(reader->log, time_of(reader, values));
}

static const struct {
    const char *member;
    void (*read)(jfr_reader *reader, const json_t *values);
} event_types[] = {
    {"\"type\":\"jdk.Deoptimization\"", read_deoptimization},
    {"\"type\":\"jdk.Compilation\"", read_compilation},
    {"\"type\":\"jdk.CodeCacheFull\"", read_cache_full},
};

/* Most of a recording is other events, which need not be parsed. */
static void take_event(jfr_reader *reader) {
    reader->events++;
    slice text = {reader->event->str, reader->event->len};
    for (size_t i = 0; i < G_N_ELEMENTS(event_types); i++) {
        if (!slice_contains(text, event_types[i].member))
            continue;
        json_error_t error;
        json_t *event = json_loadb(text.start, text.length, JSON_ALLOW_NUL, &error);
        if (event)
            event_types[i].read(reader, json_object_get(event, "values"));
        else if (!reader->problem)
            reader->problem = g_strdup_printf("%s: event %" PRIu64 " was left out: %s",
                                              reader->log->name, reader->events, error.text);
        json_decref(event);
    }
    g_string_truncate(reader->event, 0);
}

static void take_byte(jfr_reader *reader, char byte) {
    bool is_structure = !reader->in_string;
    bool is_outside = !reader->depth && byte != '{'; /* such as a shell's prompt */
    if (is_outside || (is_structure && (uint8_t)byte <= ' '))
        return;
    if (byte == '"' && !reader->is_escaped)
        reader->in_string = !reader->in_string;
    reader->is_escaped = byte == '\\' && !reader->is_escaped;
    reader->depth += is_structure && byte == '{';
    if (reader->depth >= EVENT_DEPTH && reader->event->len < EVENT_LIMIT)
        g_string_append_c(reader->event, byte);
    if (!is_structure || byte != '}')
        return;
    if (reader->depth-- == EVENT_DEPTH)
        take_event(reader);
    reader->log->is_complete = reader->depth == 0;
}

char *jit_read_jfr(jit_log *log, input *in) {
    jfr_reader reader = {.log = log, .event = g_string_new(NULL)};
    log->is_from_jfr = true;
    input_allow_long_lines(in);
    for (slice block; jit_next_block(log, in, &block);) {
        for (size_t i = 0; i < block.length; i++)
            take_byte(&reader, block.start[i]);
    }
    g_string_free(reader.event, TRUE);
    g_clear_pointer(&reader.origin, g_date_time_unref);
    return reader.problem ? reader.problem : g_strdup(input_problem(in));
}
