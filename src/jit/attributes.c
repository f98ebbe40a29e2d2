#include "jit/attributes.h"

#include "jit/names.h"

#define CENTURY_SECONDS 3e9 /* as nanoseconds, any time still fits 64 bits */

jit_time jit_read_stamp(jit_log *log, const jit_tag *tag) {
    slice stamp = tag_text(tag, "stamp");
    if (!stamp.start)
        return log->end;
    double seconds = text_real(stamp);
    jit_time time = (jit_time)(MIN(seconds, CENTURY_SECONDS) * 1000 + 0.5001);
    log->end = MAX(log->end, time);
    return time;
}

static void raise_to(uint32_t *highest, uint32_t value) {
    *highest = MAX(*highest, value);
}

static jit_method *read_counters(jit_method *method, const jit_tag *tag) {
    raise_to(&method->bytes, tag_counter(tag, "bytes"));
    raise_to(&method->invocations, tag_counter(tag, "iicount"));
    raise_to(&method->decompiles, tag_counter(tag, "decompiles"));
    raise_to(&method->throwouts, tag_counter(tag, "throwouts"));
    return method;
}

jit_method *jit_read_method(jit_log *log, const jit_tag *tag) {
    return read_counters(jit_method_of(log, tag_text(tag, "method")), tag);
}

jit_compilation *jit_read_compilation(jit_log *log, const jit_tag *tag) {
    slice kind = tag_text(tag, "compile_kind");
    jit_compilation *code = jit_compilation_of(log, tag_counter(tag, "compile_id"),
                                               !kind.length            ? JIT_STANDARD
                                               : slice_is(kind, "osr") ? JIT_OSR
                                                                       : JIT_WRAPPER);
    if (!code->compiler && code->kind != JIT_WRAPPER)
        code->compiler = jit_compiler_named(tag_text(tag, "compiler"));
    if (!code->level)
        code->level = (int32_t)MIN(tag_counter(tag, "level"), JIT_TOP_LEVEL);
    return code;
}

jit_compilation *jit_read_compiled_method(jit_log *log, const jit_tag *tag) {
    jit_compilation *code = jit_read_compilation(log, tag);
    code->method = code->method == log->unknown_method ? jit_read_method(log, tag)
                                                       : read_counters(code->method, tag);
    return code;
}
