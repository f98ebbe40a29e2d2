/* The PROCESS section: threads, heap, recent events, mappings and options. */
#include "crash/parse/parser.h"

enum {
    MOST_FLAGS = 2000 /* more than any JVM has */
};

static void take_heap_address(parser *self, slice rest) {
    uint64_t start, size;
    if (scan_address(&rest, &start) && slice_skip(&rest, ", size:") && scan_size(&rest, &size))
        self->log->jvm.heap = (crash_range){start, start + size};
}

/* Without compressed references, the heap's extent is known only from its parts. */
static void widen_heap(parser *self, slice rest) {
    crash_range part, *heap = &self->log->jvm.heap;
    if (!slice_cut(&rest, "[", NULL) || !scan_range(&rest, &part))
        return;
    heap->start = heap->end ? MIN(heap->start, part.start) : part.start;
    heap->end = MAX(heap->end, part.end);
}

static bool take_heap_part(parser *self, slice line) {
    /* A young generation's collector may be paired with either of two for the old one. */
    static const struct {
        const char *title, *gc;
    } parts[] = {
        {"PSYoungGen ", "parallel"},
        {"PSOldGen ", "parallel"},
        {"ParOldGen ", "parallel"},
        {"PSPermGen ", "parallel"},
        {"def new generation ", NULL},
        {"par new generation ", NULL},
        {"DefNew ", "serial"},
        {"Tenured ", "serial"},
        {"tenured generation ", "serial"},
        {"compacting perm gen ", NULL},
        {"concurrent mark-sweep generation ", "cms"},
        {"concurrent-mark-sweep perm gen ", "cms"},
        {"garbage-first heap ", "g1"},
        {"Shenandoah Heap", "shenandoah"},
        {"- [0x", NULL},
        {"ZHeap ", "z"},
    };
    crash_jvm *jvm = &self->log->jvm;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (*line.start == *parts[i].title && slice_starts(line, parts[i].title)) {
            jvm->gc = jvm->gc ? jvm->gc : parts[i].gc;
            widen_heap(self, line);
            return true;
        }
    }
    if (slice_starts(line, "Status: ") && !jvm->gc_status.number)
        jvm->gc_status = parser_line(self);
    return false;
}

static void take_heap_heading(parser *self, slice rest) {
    if (rest.length == 0 || slice_is(rest, ":"))
        self->list = take_heap_part;
}

static void take_event(parser *self, slice rest) {
    crash_event event = {.line = parser_line(self)};
    if (!scan_seconds(&rest, &event.seconds) || !slice_skip(&rest, " "))
        return;
    event.what = event.line.text + (rest.start - self->text.start);
    g_array_append_val(self->log->events, event);
    /* The heap's history names the collector too, should the VM have failed to print the heap. */
    if (!self->log->jvm.gc && slice_starts(rest, "GC heap "))
        self->list = take_heap_part;
}

/* start-end perms offset device inode path */
static bool parse_linux_mapping(slice *rest, crash_mapping *mapping) {
    const size_t width = sizeof mapping->permissions - 1;
    uint64_t ignored;
    if (!scan_digits(rest, 16, &mapping->range.start) || !slice_skip(rest, "-") ||
        !scan_digits(rest, 16, &mapping->range.end) || !slice_skip(rest, " ") ||
        rest->length < width)
        return false;
    memcpy(mapping->permissions, rest->start, width);
    *rest = slice_from(*rest, width);
    return scan_digits(rest, 16, &mapping->offset) && slice_cut(rest, ":", NULL) &&
           scan_digits(rest, 16, &ignored) && scan_digits(rest, 10, &ignored);
}

static bool take_mapping(parser *self, slice line) {
    crash_mapping mapping = {0};
    if (scan_address(&line, &mapping.range.start)) {
        if (slice_skip(&line, " -"))
            scan_address(&line, &mapping.range.end);
    } else if (!parse_linux_mapping(&line, &mapping)) {
        return false;
    }
    mapping.is_deleted = slice_ends(line, " (deleted)");
    if (mapping.is_deleted)
        line.length -= strlen(" (deleted)");
    mapping.path = parser_keep(self, line);
    mapping.line = (crash_line){self->number, ""}; /* there are many, and none is ever quoted */
    g_array_append_val(self->log->mappings, mapping);
    return true;
}

static bool take_flag(parser *self, slice line) {
    if (!slice_ends(line, "}"))
        return false;
    crash_line flag = parser_line(self);
    if (self->log->flags->len < MOST_FLAGS)
        g_array_append_val(self->log->flags, flag);
    return true;
}

const parser_rule parser_process_rules[] = {
    {"Java Threads: (", .list = parser_listed_thread},
    {"Other Threads:", .list = parser_listed_thread},
    {"Threads with active compile tasks:", .parse = NULL},
    {"VM state:", LINE_AT(jvm.state)},
    {"OutOfMemoryError java_heap_errors=", SIZE_AT(jvm.heap_errors)},
    {"OutOfMemoryError metaspace_errors=", SIZE_AT(jvm.metaspace_errors)},
    {"OutOfMemoryError class_metaspace_errors=", SIZE_AT(jvm.metaspace_errors)},
    {"StackOverflowErrors=", SIZE_AT(jvm.stack_overflows)},
    {"Heap address:", .parse = take_heap_address, LINE_AT(jvm.oops_mode)},
    {"heap address:", .parse = take_heap_address, LINE_AT(jvm.oops_mode)},
    {"compilation: disabled (not enough", LINE_AT(jvm.code_cache)},
    {"Compilation: disabled (not enough", LINE_AT(jvm.code_cache)},
    {"Event: ", .parse = take_event},
    {"Dynamic libraries:", .list = take_mapping},
    {"VM Arguments:", .parse = NULL},
    {"Command Line:", LINE_AT(jvm.summary)},
    {"jvm_args:", LINE_AT(jvm.arguments)},
    {"java_command:", LINE_AT(jvm.command)},
    {"[Global flags]", .list = take_flag},
    {"Logging:", .parse = NULL},
    {"LD_PRELOAD=", LINE_AT(host.preload)},
    {"/etc/ld.so.preload:", LINE_AT(host.preload)},
    {"Heap after GC", .list = take_heap_part},
    {"Heap", .parse = take_heap_heading},
    {0},
};
