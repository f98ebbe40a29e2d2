/* A crash log's copy: its header, and the section on the thread that crashed. */
#include "redact/crash_logs.h"

#include "crash/parse/reader.h"

enum {
    CODE_ROW = 16
};

#define C_NAME "[\\w:~<>,*&()\\[\\] .@$=!+/?'-]+"

static void write_header_line(redactor *self, const char *text, const char *shape) {
    const char *kept = shape_start(self, text, shape);
    if (kept)
        fprintf(self->out, "# %s\n", kept);
}

/* An assertion's condition, and the first clause of its message. Values follow a colon or a quote.
 */
static void write_message(redactor *self, const crash_error *error) {
    write_header_line(
        self, error->message.text,
        "Native memory allocation \\(\\w+\\) failed to \\w+ \\d+ bytes[\\w .:]*"
        "|java\\.lang\\.OutOfMemoryError: requested \\d+ bytes[\\w .:]*"
        "|Cannot create [\\w ]+[tT]hread\\. Out of system resources\\."
        "|fatal error: OutOfMemory encountered: (Java heap space|Metaspace|Compressed class space"
        "|GC overhead limit exceeded|Requested array size exceeds VM limit)?"
        "|fatal error: Saw [\\w.$]+"
        "|((guarantee|assert)\\(.*?\\) failed|fatal error|Error)"
        "(: ((?!0x|\\d{7})[\\w ().,=<>!-]|::)*)?");
}

static void write_error_line(redactor *self, const crash_error *error) {
    const char *text = error->line.text;
    if (!text)
        return;
    if (error->kind == CRASH_SIGNAL) {
        const char *name = shape_start(self, text, "\\w+( \\w+)* \\(0x[0-9a-f]+\\)");
        fprintf(self->out, "#  %s at pc=" ADDRESS "%s", name ? name : "SIGNAL (0x0)",
                error->pc.value,
                error->was_sent && strstr(text, "(sent by") ? " (sent by kill)" : "");
    } else {
        const char *source = shape_start(self, error->source, "[\\w.-]+:\\d+");
        fprintf(self->out, "#  %s (%s)",
                error->kind == CRASH_NATIVE_OOM ? "Out of Memory Error" : "Internal Error",
                source ? source : "redacted");
    }
    fprintf(self->out, ", pid=%" PRIu64 ", tid=%" PRIu64 "\n", error->pid.value, error->tid.value);
}

/* A private build has its builder's name after "adhoc". */
static const char *public_version(redactor *self, const crash_jvm *jvm) {
    const char *version =
        shape_start(self, jvm->version, "((?!-?adhoc|-internal)[\\w.+~-])+(-internal)?");
    return version ? version : "";
}

static void write_versions(redactor *self, const crash_jvm *jvm) {
    const char *version = public_version(self, jvm);
    if (*version || jvm->is_starting)
        fprintf(self->out, "# JRE version: (%s) (%sbuild %s)\n", version,
                jvm->is_debug_build ? "debug " : "", jvm->is_starting ? "" : version);
    if (!jvm->line.number && !jvm->os)
        return;
    const char *name = shape_start(self, jvm->line.text,
                                   "Java VM: (OpenJDK|Java HotSpot\\(TM\\))( 64-Bit)? \\w+ VM");
    const char *arch = shape_start(self, jvm->arch, "\\w+");
    fprintf(self->out, "# %s (", name ? name : "Java VM:");
    if (*version)
        fprintf(self->out, "%s, ", version);
    else if (jvm->major)
        fprintf(self->out, "%u, ", jvm->major);
    fputs(crash_has(jvm->line.text, "interpreted mode") ? "interpreted mode" : "mixed mode",
          self->out);
    if (crash_has(jvm->line.text, "compressed oops"))
        fputs(", compressed oops", self->out);
    if (jvm->gc)
        fprintf(self->out, ", %s gc", crash_is(jvm->gc, "cms") ? "concurrent mark sweep" : jvm->gc);
    if (jvm->os && arch)
        fprintf(self->out, ", %s-%s", crash_is(jvm->os, "macos") ? "bsd" : jvm->os,
                crash_is(arch, "x86_64") ? "amd64" : arch);
    fputs(")\n", self->out);
}

static void write_frame(redactor *self, const char *margin, const crash_frame *frame) {
    fputs(margin, self->out);
    if (crash_frame_is_java(frame)) {
        if (!shape_write(self, frame->line.text,
                         "[jJA] +(\\d+%? +)?((?i:c1|c2|jvmci) +)?" SHAPE_JAVA_NAME
                         "\\([\\w$/;\\[]*\\)[\\w$/;\\[]*(\\+\\d+)?( [a-z][\\w.]*(@\\d[\\d.]*)?)?"
                         "( \\(\\d+ bytes\\))?( @ 0x[0-9a-f]+ \\[0x[0-9a-f]+\\+0x[0-9a-f]+\\])?"))
            fprintf(self->out, "%c  %s()V\n", frame->kind,
                    alias_numbered(self, "redacted.method", frame->name));
    } else if (frame->kind == 'v') {
        if (!shape_write(self, frame->line.text, "v +(~[\\w:() -]+|blob( 0x[0-9a-f]+)?)"))
            fputs("v  ~redacted\n", self->out);
    } else if (!frame->library) {
        fprintf(self->out, "%c  " ADDRESS "\n", frame->kind, frame->pc);
    } else {
        fprintf(self->out, "%c  [%s+0x%" PRIx64 "]", frame->kind,
                shape_or_alias(self, crash_base_name(frame->library), SHAPE_FILE_NAME, "library"),
                frame->offset);
        const char *offset =
            frame->name ? shape_start(self, g_strrstr(frame->line.text, "+0x"), "\\+0x[0-9a-f]+")
                        : NULL;
        if (offset)
            fprintf(self->out, "  %s%s", shape_or_alias(self, frame->name, C_NAME, "symbol"),
                    offset);
        fputc('\n', self->out);
    }
}

static void write_header(redactor *self, const crash_log *log) {
    const crash_error *error = &log->error;
    bool is_shortage = error->kind == CRASH_NATIVE_OOM;
    fputs(is_shortage
              ? "#\n# There is insufficient memory for the Java Runtime Environment to continue.\n"
              : "#\n# A fatal error has been detected by the Java Runtime Environment:\n#\n",
          self->out);
    if (is_shortage)
        write_message(self, error);
    write_error_line(self, error);
    if (!is_shortage)
        write_message(self, error);
    fputs("#\n", self->out);
    write_versions(self, &log->jvm);
    if (log->frame.kind) {
        fputs("# Problematic frame:\n", self->out);
        write_frame(self, "# ", &log->frame);
    }
    write_header_line(self, log->core.text,
                      "Core dump will be written\\. Default location: (Determined by|Core dumps "
                      "may be processed with)|"
                      "Core dump (will be )?written|No core dump will be written"
                      "|Failed to write core dump|CreateCoredumpOnCrash turned off");
    fputs("#\n# This copy was redacted by Inquest. It has no hex dumps of data, environment,\n"
          "# properties, paths or messages. Thread names and wild pointers may be stand-ins.\n#\n",
          self->out);
    for (EACH_ITEM(crash_line, each, log->secondary_errors)) {
        const char *kept = shape_start(self, each->text,
                                       "\\[(error|timeout) occurred during error reporting( "
                                       "\\([\\w ,-]+\\))?(, id 0x[0-9a-f]+)?"
                                       "|\\[Too many errors|------ Timeout during error reporting");
        if (kept)
            fprintf(self->out, "%s]\n", kept);
    }
}

void write_crash_thread(redactor *self, const crash_thread *thread) {
    const char *type = shape_start(self, thread->type, "[A-Z]\\w*Thread$");
    const char *state =
        shape_start(self, thread->state, "_thread_(new|in_native|in_vm|in_Java|blocked)(_trans)?$");
    fprintf(self->out, " %s", type ? type : "Thread");
    if (thread->name)
        fprintf(self->out, " \"%s\"", alias_of_thread(self, thread->name));
    fprintf(self->out, " [%s%sid=%" PRIu64 ", stack(" ADDRESS "," ADDRESS ")]\n",
            state ? state : "", state ? ", " : "", thread->id, thread->stack.start,
            thread->stack.end);
}

static void write_siginfo(redactor *self, const crash_error *error) {
    const char *start =
        shape_start(self, error->siginfo.text,
                    "siginfo: ?si_signo[:=] ?\\w+( \\(\\w+\\))?[:,] ?(si_errno=\\d+, )?si_code[:=] "
                    "?-?\\d+( \\(\\w+\\))?"
                    "|siginfo: ?(ExceptionCode=0x[0-9a-f]+|[A-Z_]+ \\(0x[0-9a-f]+\\))");
    if (!start)
        return;
    static const char *const labels[] = {
        [CRASH_ACCESS_UNKNOWN] = "si_addr:",
        [CRASH_READ] = "reading address",
        [CRASH_WRITE] = "writing address",
        [CRASH_EXECUTE] = "data execution prevention violation at address",
    };
    fprintf(self->out, "\n%s", start);
    if (crash_known(error->address))
        fprintf(self->out, ", %s " ADDRESS, labels[error->access], error->address.value);
    if (crash_known(error->sender))
        fprintf(self->out, ", si_pid: %" PRIu64, error->sender.value);
    fputc('\n', self->out);
}

static void write_frames(redactor *self, const char *heading, const GArray *frames) {
    if (frames->len)
        fprintf(self->out, "%s\n", heading);
    for (EACH_ITEM(crash_frame, each, frames)) {
        write_frame(self, "", each);
    }
}

static void write_machine(redactor *self, const crash_log *log) {
    if (log->registers->len)
        fputs("\nRegisters:\n", self->out);
    for (EACH_ITEM(crash_register, each, log->registers)) {
        if (shape_start(self, each->name, "([a-z]{1,3}\\d{0,2}|eflags|rflags|trapno|cpsr|pstate)$"))
            fprintf(self->out, "%s=" ADDRESS "\n", each->name, each->value);
    }
    if (crash_known(log->sp))
        fprintf(self->out, "\nTop of Stack: (sp=" ADDRESS ")\n", log->sp.value);
    const crash_code *code = &log->code;
    if (!crash_known(code->pc))
        return;
    fprintf(self->out, "\nInstructions: (pc=" ADDRESS ")", code->pc.value);
    for (guint i = 0; i < code->bytes->len; i++) {
        if (i % CODE_ROW == 0)
            fprintf(self->out, "\n" ADDRESS ":  ", code->address + i);
        fprintf(self->out, " %02x", code->bytes->data[i]);
    }
    fputc('\n', self->out);
}

static void write_thread_section(redactor *self, const crash_log *log) {
    const crash_thread *thread = &log->thread;
    fputs("\n---------------  T H R E A D  ---------------\n\n", self->out);
    if (crash_is(thread->type, "native")) {
        fputs("Current thread is native thread\n", self->out);
    } else if (thread->type) {
        fputs("Current thread (0x0): ", self->out);
        write_crash_thread(self, thread);
    }
    if (log->jvm.task.number) {
        fputs("\nCurrent CompileTask:\n", self->out);
        if (!shape_write(self, log->jvm.task.text, "\\w+:" SHAPE_COMPILATION))
            fputs("redacted\n", self->out);
    }
    if (thread->stack.end) {
        fprintf(self->out, "\nStack: [" ADDRESS "," ADDRESS "]", thread->stack.start,
                thread->stack.end);
        if (crash_known(log->free_stack))
            fprintf(self->out, ",  free space=%" PRIu64 "k", log->free_stack.value >> 10);
        fputc('\n', self->out);
    }
    write_frames(self,
                 "Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)",
                 log->native_frames);
    write_frames(self, "\nJava frames: (J=compiled Java code, j=interpreted, Vv=VM code)",
                 log->java_frames);
    write_siginfo(self, &log->error);
    shape_write(self, log->jvm.cds_failure.text, "Error accessing class data sharing archive");
    write_machine(self, log);
    shape_write(self, log->jvm.operation.text,
                "VM_Operation \\(0x[0-9a-f]+\\): \\w+(, mode: [a-z ]+)?");
}

static void write_log(crash_log *taken, void *context) {
    g_autoptr(crash_log) log = taken;
    redactor *self = context;
    scrub_words(log);
    write_header(self, log);
    if (log->is_header_only)
        return;
    write_thread_section(self, log);
    write_process_section(self, log);
    write_system_section(self, log);
    fputs(log->is_complete ? "\nEND.\n" : "\n", self->out);
}

unsigned redact_crash_logs(redactor *self, input *in) {
    return crash_read(in, write_log, self);
}
