/*
 * From a log to a verdict. Each rule knows one family of crashes, and the first that decides wins:
 * judge.c has their order. A rule that does not decide leaves the verdict alone.
 */
#ifndef INQUEST_CRASH_JUDGE_JUDGE_H
#define INQUEST_CRASH_JUDGE_JUDGE_H

#include "crash/fault.h"
#include "crash/judge/verdict.h"
#include "crash/phase.h"

/* A log, and what several rules need to know about it. */
typedef struct inquiry {
    const crash_log *log;
    crash_stack stack;
    crash_fault fault;
    crash_phase phase;
    GPtrArray *added_libraries; /* as libraries_added() gives them */
    bool has_core;              /* the user has given it already */
} inquiry;

inquiry inquiry_open(const crash_log *log, bool has_core);
void inquiry_close(inquiry *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(inquiry, inquiry_close)

verdict *judge(const inquiry *about);

typedef bool rule(const inquiry *about, verdict *out);

/* memory.c */
rule judge_native_memory, judge_java_memory;
/* host.c */
rule judge_sent_signal, judge_hardware, judge_mapped_file, judge_emulation,
    judge_illegal_instruction, judge_forbidden_code, judge_refusal, judge_installation;
/* native.c */
rule judge_stack_overflow, judge_bad_jump, judge_unsafe, judge_jni, judge_allocator,
    judge_native_code;
/* vm.c */
rule judge_requested_abort, judge_compiler, judge_collector, judge_generated_code, judge_vm;

/* Adds what is known of crashes in these very frames. In known_faults.c. */
void judge_known_faults(const inquiry *about, verdict *out);
/* Adds what else in the log deserves a look. In remarks.c. */
void judge_remarks(const inquiry *about, verdict *out);

/* What to do about a damaged heap, whether one log shows it or several: then `log` is NULL. */
void advise_on_heap(const crash_log *log, const char *gc, unsigned jdk, verdict *out);

#endif
