/* A crash log's copy: the process's threads, events, mappings and options. */
#include "crash/options.h"
#include "crash/public_options.h"
#include "redact/crash_logs.h"

#define HEX "0x[0-9a-f]+"

static void write_threads(redactor *self, const crash_log *log) {
    if (log->threads->len)
        fputs("Java Threads: ( and the VM's own )\n", self->out);
    for (EACH_ITEM(crash_thread, each, log->threads)) {
        fputs(each->id && each->id == log->thread.id ? "=>0x0" : "  0x0", self->out);
        write_crash_thread(self, each);
    }
}

static void write_heap(redactor *self, const crash_jvm *jvm) {
    shape_write(self, jvm->oops_mode.text,
                "[Hh]eap address: " HEX ", size: \\d+ MB(, Compressed Oops mode: "
                "(32-bit|Zero based|Non-zero (disjoint base|based)))?(: ?" HEX
                ")?(, Oop shift amount: \\d)?");
    fputs("Heap:\n", self->out);
    if (jvm->heap.end)
        fprintf(self->out, " - [" ADDRESS ", " ADDRESS ")\n", jvm->heap.start, jvm->heap.end);
    shape_write(self, jvm->gc_status.text,
                "Status: ((has forwarded objects|(old |young )?marking|evacuating|updating refs"
                "|(degenerated|full) gc( move)?|concurrent \\w+ roots|(not )?cancelled)(, )?)+");
    shape_write(self, jvm->code_cache.text,
                "[Cc]ompilation: disabled \\(not enough contiguous free space left\\)");
}

/* No class that was only asked for by name, and of an exception only its class. */
static void write_events(redactor *self, const crash_log *log) {
    fputs("\nEvents:\n", self->out);
    for (EACH_ITEM(crash_event, each, log->events)) {
        shape_write(self, each->line.text,
                    "Event: \\d+[.,]\\d+ (Thread " HEX " )?(" SHAPE_COMPILATION
                    "|nmethod \\d+%? " HEX " code \\[" HEX ", " HEX
                    "\\]|flushing (osr )? ?nmethod " HEX
                    "|Uncommon trap: reason=\\w+ action=\\w+ pc=" HEX " method=" SHAPE_JAVA_NAME
                    "(\\([\\w$/;\\[]*\\)[\\w$/;\\[]* @ \\d+)?"
                    "|Executing [a-z -]*VM operation: \\w+(( \\([\\w ]+\\))? done$)?"
                    "|Exception <a '[\\w$/]+'|Implicit null exception at " HEX " to " HEX
                    "|Thread (added|exited): " HEX "|[Ll]oading class sun/misc/Unsafe\\b)");
    }
}

static const char *public_directory(redactor *self, const char *path) {
    const char *known =
        shape_start(self, path,
                    "(/usr)?/lib(64)?/(system/)?|/System/(Library/)?|/dev/shm/|/tmp/|/memfd:"
                    "|(?i)[A-Z]:\\\\Windows\\\\(Temp\\\\|(System32|SysWOW64|WinSxS|SystemApps)\\\\("
                    "DriverStore\\\\)?)?");
    return known ? known : "/";
}

/* The names of libraries stay. Any other file's may say whose data it holds. */
static void write_path(redactor *self, const char *path) {
    const char *base = crash_base_name(path);
    const char *special =
        shape_start(self, path, "\\[(heap|stack|vdso|vvar|vsyscall)\\]$|/dev/zero$");
    if (special || *path == '[') {
        fputs(special ? special : "[redacted]", self->out);
        return;
    }
    const char *directory = public_directory(self, path);
    const char *name = shape_start(
        self, base,
        "[\\w+.-]+\\.(?i:so|dll|dylib|jnilib|drv|exe)(\\.\\d+)*$|jna\\d+\\.tmp$"
        "|(java|modules|classes\\w*\\.jsa|rt\\.jar|qemu-[\\w-]+|rosetta|libRosettaRuntime|box64)$");
    const char *ending = shape_start(self, strrchr(base, '.'), "\\.(jar|zip|jsa|tmp)$");
    fprintf(self->out, "%s%s%s%s%s", directory,
            strstr(path, "hsperfdata") ? "hsperfdata" : "redacted",
            strchr(directory, '\\') ? "\\" : "/", name ? name : alias_numbered(self, "file", path),
            !name && ending ? ending : "");
}

static void write_mappings(redactor *self, const crash_log *log) {
    if (log->mappings->len)
        fputs("\nDynamic libraries:\n", self->out);
    for (EACH_ITEM(crash_mapping, each, log->mappings)) {
        const char *permissions = shape_start(self, each->permissions, "[r-][w-][x-][ps]");
        if (permissions)
            fprintf(self->out, "%" PRIx64 "-%" PRIx64 " %s %08" PRIx64 " 00:00 0 ",
                    each->range.start, each->range.end, permissions, each->offset);
        else if (each->range.end)
            fprintf(self->out, ADDRESS " - " ADDRESS " ", each->range.start, each->range.end);
        else
            fprintf(self->out, ADDRESS " ", each->range.start);
        if (each->path)
            write_path(self, each->path);
        fputs(each->is_deleted ? " (deleted)\n" : "\n", self->out);
    }
}

static void write_options(redactor *self, const crash_log *log) {
    if (!crash_options_line(log).number)
        return;
    g_auto(GStrv) options = crash_public_options(log);
    fputs("\nVM Arguments:\njvm_args:", self->out);
    for (char **option = options; *option; option++) {
        const char *dots = strstr(*option, "...");
        if (!dots)
            fprintf(self->out, " %s", *option);
        else if (dots > *option)
            fprintf(self->out, " %.*sredacted", (int)(dots - *option), *option);
    }
    fputc('\n', self->out);
    if (log->flags->len)
        fputs("\n[Global flags]\n", self->out);
    for (EACH_ITEM(crash_line, each, log->flags)) {
        shape_write(self, each->text,
                    "(bool|u?intx?|uint64_t|size_t|double) +[A-Z]\\w+ +:?= (true|false|-?[\\d.]+)( "
                    "+\\{[\\w ,]+\\})+$");
    }
}

void write_process_section(redactor *self, const crash_log *log) {
    fputs("\n---------------  P R O C E S S  ---------------\n\n", self->out);
    write_threads(self, log);
    fputc('\n', self->out);
    shape_write(self, log->jvm.state.text,
                "VM state: ?(not at safepoint|at safepoint|synchronizing)"
                "( \\((normal execution|shutting down|not fully initiali[sz]ed)\\))?");
    write_heap(self, &log->jvm);
    write_events(self, log);
    write_mappings(self, log);
    write_options(self, log);
}
