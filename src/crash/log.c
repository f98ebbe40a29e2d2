#include "crash/log.h"

#include "input/slice.h"

#define ARRAY_OF(type) g_array_new(FALSE, FALSE, sizeof(type))

crash_log *crash_log_new(const char *file) {
    crash_log *log = g_new(crash_log, 1);
    *log = (crash_log){
        .file = g_strdup(file),
        .native_frames = ARRAY_OF(crash_frame),
        .java_frames = ARRAY_OF(crash_frame),
        .registers = ARRAY_OF(crash_register),
        .code.bytes = g_byte_array_new(),
        .threads = ARRAY_OF(crash_thread),
        .mappings = ARRAY_OF(crash_mapping),
        .events = ARRAY_OF(crash_event),
        .flags = ARRAY_OF(crash_line),
        .secondary_errors = ARRAY_OF(crash_line),
        .texts = g_string_chunk_new(1 << 15),
    };
    return log;
}

void crash_log_free(crash_log *log) {
    GArray *arrays[] = {log->native_frames, log->java_frames,     log->registers,
                        log->threads,       log->mappings,        log->events,
                        log->flags,         log->secondary_errors};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_byte_array_unref(log->code.bytes);
    g_string_chunk_free(log->texts);
    g_free(log->file);
    g_free(log);
}

const crash_register *crash_log_register(const crash_log *log, const char *name) {
    for (EACH_ITEM(crash_register, each, log->registers)) {
        if (g_ascii_strcasecmp(each->name, name) == 0)
            return each;
    }
    return NULL;
}

const crash_mapping *crash_log_mapping_at(const crash_log *log, uint64_t address) {
    for (EACH_ITEM(crash_mapping, each, log->mappings)) {
        if (crash_range_has(each->range, address))
            return each;
    }
    return NULL;
}

const crash_thread *crash_log_thread(const crash_log *log, uint64_t id) {
    if (log->thread.id == id)
        return &log->thread;
    for (EACH_ITEM(crash_thread, each, log->threads)) {
        if (each->id == id)
            return each;
    }
    return NULL;
}

unsigned crash_log_pointer_size(const crash_log *log) {
    static const char *const narrow[] = {"x86", "arm", "ppc", NULL};
    return log->jvm.arch && g_strv_contains(narrow, log->jvm.arch) ? 4 : 8;
}

bool crash_is_near_null(const crash_log *log, uint64_t value, uint64_t distance) {
    uint64_t top = crash_log_pointer_size(log) == 4 ? UINT32_MAX : UINT64_MAX;
    return value < distance || (value <= top && value > top - distance);
}

bool crash_has_any(const char *text, const char *parts) {
    if (!text)
        return false;
    slice whole = slice_of(text);
    for (const char *end; *parts; parts = end + (*end != 0)) {
        end = strchrnul(parts, '|');
        if (*parts == '^' ? slice_has_prefix(whole, slice_between(parts + 1, end))
                          : memmem(text, whole.length, parts, (size_t)(end - parts)) != NULL)
            return true;
    }
    return false;
}

const char *crash_base_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return name;
}
