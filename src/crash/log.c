#include "crash/log.h"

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
    for (guint i = 0; i < log->registers->len; i++) {
        const crash_register *each = &g_array_index(log->registers, crash_register, i);
        if (g_ascii_strcasecmp(each->name, name) == 0)
            return each;
    }
    return NULL;
}

const crash_mapping *crash_log_mapping_at(const crash_log *log, uint64_t address) {
    for (guint i = 0; i < log->mappings->len; i++) {
        const crash_mapping *each = &g_array_index(log->mappings, crash_mapping, i);
        if (crash_range_has(each->range, address))
            return each;
    }
    return NULL;
}

const crash_thread *crash_log_thread(const crash_log *log, uint64_t id) {
    for (guint i = 0; i < log->threads->len; i++) {
        const crash_thread *each = &g_array_index(log->threads, crash_thread, i);
        if (each->id == id)
            return each;
    }
    return id && log->thread.id == id ? &log->thread : NULL;
}

unsigned crash_log_pointer_size(const crash_log *log) {
    static const char *const narrow[] = {"x86", "arm", "ppc", NULL};
    return log->jvm.arch && g_strv_contains(narrow, log->jvm.arch) ? 4 : 8;
}
