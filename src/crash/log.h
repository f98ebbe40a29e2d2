/*
 * What one hs_err report says, from any JDK and platform. A report may stop anywhere, so anything
 * here may be missing: a text is then NULL, an array empty, and a line's number 0.
 *
 * Texts belong to the log. They are the file's own bytes, in no particular character set.
 */
#ifndef INQUEST_CRASH_LOG_H
#define INQUEST_CRASH_LOG_H

#include "process/each.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct crash_line {
    uint64_t number;  /* in the file, from 1 */
    const char *text; /* without a console's prefix, or space at either end */
} crash_line;

/* A number and where it stands. It is known only if `line.number` is not 0. */
typedef struct crash_figure {
    uint64_t value;
    crash_line line;
} crash_figure;

#define CRASH_UNLIMITED UINT64_MAX

static inline bool crash_known(crash_figure figure) {
    return figure.line.number != 0;
}

/* `end` is the first address past it. Empty if unknown. */
typedef struct crash_range {
    uint64_t start, end;
} crash_range;

static inline bool crash_range_has(crash_range range, uint64_t address) {
    return address >= range.start && address < range.end;
}

typedef enum crash_error_kind {
    CRASH_UNSTATED, /* the file stops before it says */
    CRASH_SIGNAL,   /* or a Windows exception */
    CRASH_INTERNAL_ERROR,
    CRASH_NATIVE_OOM,
} crash_error_kind;

typedef enum crash_access {
    CRASH_ACCESS_UNKNOWN,
    CRASH_READ,
    CRASH_WRITE,
    CRASH_EXECUTE,
} crash_access;

typedef struct crash_error {
    crash_error_kind kind;
    crash_line line;    /* the one with the pid */
    const char *signal; /* SIGSEGV, EXCEPTION_ACCESS_VIOLATION */
    const char *source; /* safepoint.cpp:384 */
    crash_line message; /* guarantee(...) failed: ..., Native memory allocation... */
    crash_figure pc, pid;
    crash_figure tid; /* a pthread_t up to JDK 8 on Linux: the kernel's id is in `thread.id` */
    crash_figure wanted_bytes; /* of the allocation that failed */

    crash_line siginfo;
    const char *code;     /* SEGV_MAPERR, SI_KERNEL */
    crash_figure address; /* as the system reported it */
    crash_access access;  /* on Windows */
    bool was_sent;        /* by kill() or the like, so that the address means nothing */
    crash_figure sender;
} crash_error;

typedef struct crash_frame {
    char kind;           /* C native, V the VM, v a stub, j interpreted, J or A compiled */
    const char *library; /* libjvm.so */
    uint64_t offset;     /* in the library */
    const char *name;    /* a C or C++ symbol, a.B.method, or ~StubRoutines::call_stub */
    const char *mangled; /* the symbol as printed, if `name` had to be demangled */
    uint64_t symbol_offset;
    const char *compiler; /* c1, c2 or jvmci; NULL for a native method's wrapper, and before 8 */
    uint64_t pc;          /* if the line has it, else 0: interpreted frames never do */
    bool may_be_native;   /* a Java frame with no bytecodes, or at its first */
    crash_line line;
} crash_frame;

static inline bool crash_frame_is_java(const crash_frame *frame) {
    return frame->kind == 'j' || frame->kind == 'J' || frame->kind == 'A';
}

typedef struct crash_thread {
    const char *type; /* JavaThread, VMThread...; "native" if the VM does not know it */
    const char *name;
    const char *state; /* _thread_in_native */
    uint64_t id;       /* the system's; 0 if unknown */
    crash_range stack;
    crash_line line;
} crash_thread;

typedef struct crash_register {
    /* In lower case, else as HotSpot prints it: rax and r8; eax; r0 to r30 on aarch64 Linux but x0
     * on macOS and Windows; r3 and lr on ppc. riscv64's `x10(a0)` is x10. */
    char name[12];
    uint64_t value;
    crash_line line;
    /* What the VM made of the value: "is an unknown value". It may quote the program's data. */
    crash_line remark;
} crash_register;

/* The bytes under "Instructions:", in the order of memory. */
typedef struct crash_code {
    GByteArray *bytes;
    uint64_t address; /* of the first */
    /* The heading's. Since JDK 21 it is the caller's when the real pc cannot be read, so compare it
     * with `error.pc`. The bytes may be missing, or stop before it. */
    crash_figure pc;
    crash_line line; /* the row that holds the pc */
} crash_code;

typedef struct crash_mapping {
    crash_range range;   /* macOS and Solaris give only the start, and the end is then 0 */
    char permissions[5]; /* r-xp; empty except on Linux */
    uint64_t offset;     /* in the file */
    const char *path;    /* or [heap] and the like; NULL if anonymous */
    bool is_deleted;
    crash_line line;
} crash_mapping;

typedef struct crash_jvm {
    unsigned major;      /* 8, 17; 0 if unknown */
    const char *version; /* 1.8.0_202-b03, 21.0.2+13-58 */
    const char *os;      /* linux, windows, macos, solaris, aix, bsd */
    /* x86_64, x86, aarch64, arm, ppc64le, ppc64, ppc, s390x, riscv64, sparc, or HotSpot's word */
    const char *arch;
    const char *gc;   /* serial, parallel, cms, g1, shenandoah, z, epsilon */
    bool is_starting; /* it had not yet run any Java code */
    bool is_debug_build;
    crash_line line;        /* Java VM: ... */
    crash_line built;       /* vm_info: ... built on ... */
    crash_line state;       /* VM state: at safepoint (shutting down) */
    crash_line operation;   /* VM_Operation (0x...): Exit, mode: safepoint... */
    crash_line task;        /* the line under "Current CompileTask:" */
    crash_line arguments;   /* may hold secrets */
    crash_line command;     /* likewise */
    crash_line summary;     /* Command Line: the arguments, then the command. Likewise */
    crash_line oops_mode;   /* Heap address: ..., Compressed Oops mode: ... */
    crash_line gc_status;   /* Shenandoah's: Status: marking, not cancelled */
    crash_line code_cache;  /* compilation: disabled (not enough contiguous free space left) */
    crash_line cds_failure; /* Error accessing class data sharing archive... */
    crash_figure heap_errors, metaspace_errors, stack_overflows; /* thrown so far */
    crash_figure uptime;                                         /* nanoseconds */
    crash_line time;
    crash_range heap; /* reserved for Java objects */
} crash_jvm;

/* Sizes are in bytes, and a limit may be CRASH_UNLIMITED. */
typedef struct crash_host {
    const char *cpu;         /* Intel(R) Xeon(R) CPU @ 2.30GHz */
    crash_line cpu_features; /* CPU: total 2 ... family 6 model 85 ... */
    crash_line uname;
    crash_line foreign_cpu; /* a line of /proc/cpuinfo that only an Arm processor has */
    crash_line huge_pages;  /* [always] madvise never */
    crash_line preload;     /* LD_PRELOAD=... or /etc/ld.so.preload:. May hold secrets */
    crash_figure page_size;
    crash_figure memory, free_memory, available_memory, swap, free_swap;
    crash_figure commit_limit, committed, bad_memory;
    crash_figure explicit_huge_pages, ballooned;
    crash_figure page_file, free_page_file; /* Windows's commit limit, and what is left of it */
    crash_figure resident, virtual_size, swapped_out; /* of this process */
    crash_figure cgroup_limit, cgroup_usage, cgroup_task_limit, cgroup_tasks;
    crash_figure address_space_limit, data_limit, process_limit;
    crash_figure max_map_count, threads_max, pid_max;
} crash_host;

/* An entry of one of the VM's rings of recent events. */
typedef struct crash_event {
    double seconds;
    const char *what; /* after the time. An exception's message may be a secret */
    crash_line line;
} crash_event;

typedef struct crash_log {
    char *file;
    uint64_t first_line;
    guint opening_hash; /* of that line with its prefix, which may have a time in it */
    bool is_complete;
    bool is_header_only;    /* as on the console */
    crash_line report_path; /* the console's pointer to the whole report */
    crash_line core;        /* Core dump will be written... */

    crash_error error;
    crash_frame frame;   /* the header's problematic frame; its kind is 0 if there is none */
    crash_thread thread; /* the current one */
    crash_figure sp, free_stack;
    GArray *native_frames, *java_frames; /* of crash_frame, innermost first. They overlap */
    GArray *registers;                   /* of crash_register */
    crash_code code;
    GArray *threads;          /* of crash_thread */
    GArray *mappings;         /* of crash_mapping */
    GArray *events;           /* of crash_event */
    GArray *flags;            /* of crash_line: those under [Global flags] */
    GArray *secondary_errors; /* of crash_line: faults and timeouts while the VM wrote the report */
    crash_jvm jvm;
    crash_host host;

    GStringChunk *texts;
} crash_log;

/* An empty log. */
crash_log *crash_log_new(const char *file);
void crash_log_free(crash_log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(crash_log, crash_log_free)

/* These return NULL if there is none. */
const crash_register *crash_log_register(const crash_log *log, const char *name);
const crash_mapping *crash_log_mapping_at(const crash_log *log, uint64_t address);
const crash_thread *crash_log_thread(const crash_log *log, uint64_t id);

enum {
    CRASH_NULL_ZONE = 64 << 10 /* no system maps anything this low */
};

/* Whether a pointer is less than `distance` from zero, on either side. */
bool crash_is_near_null(const crash_log *log, uint64_t value, uint64_t distance);

/* 4 or 8. */
unsigned crash_log_pointer_size(const crash_log *log);

/* Whether a text of the log is there, and equals or contains another. */
static inline bool crash_is(const char *text, const char *whole) {
    return g_strcmp0(text, whole) == 0;
}

static inline bool crash_has(const char *text, const char *part) {
    return text && strstr(text, part);
}

static inline bool crash_log_is_from_apple_silicon(const crash_log *log) {
    return crash_is(log->jvm.os, "macos") && crash_is(log->jvm.arch, "aarch64");
}

/* Whether a text contains any of several parts, with | between them. One that starts with ^
 * must start it. */
bool crash_has_any(const char *text, const char *parts);

/* What follows the last slash or backslash. Reports show no more of a path than this. */
const char *crash_base_name(const char *path);

#endif
