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

jit_method *jit_read_method(jit_log *log, const jit_tag *tag) {
    jit_method *method = jit_method_of(log, tag_text(tag, "method"));
    raise_to(&method->bytes, tag_counter(tag, "bytes"));
    raise_to(&method->invocations, tag_counter(tag, "iicount"));
    raise_to(&method->decompiles, tag_counter(tag, "decompiles"));
    raise_to(&method->throwouts, tag_counter(tag, "throwouts"));
    return method;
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
