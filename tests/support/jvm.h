/* Running and recording Java programs on the JDK under test: the one that INQUEST_TEST_JDK names,
 * or else the one that built the project. */
#ifndef TESTS_SUPPORT_JVM_H
#define TESTS_SUPPORT_JVM_H

#include "support/run.h"

#include <stdbool.h>

#define AGENT BUILD_DIR "/libinquest-agent.so"
#define TEST_PROGRAMS BUILD_DIR "/tests/programs.jar"
#define WORKLOADS BUILD_DIR "/bench/workloads.jar"

/* Flags under which C2 has compiled any method that has run a few thousand times. */
#define UNDER_C2 "-Xbatch", "-XX:-TieredCompilation", "-XX:CompileThreshold=2000"

/* A checkpoint may meet a StackOverflowError on its way to a handler, when only the VM has it. A
 * backtrace of the usual 1,024 frames is 2% of a small program's edges. */
#define SHORT_BACKTRACES "-XX:MaxJavaStackTraceDepth=128"

/* The path of "java", "javac" and so on. */
const char *jdk_tool(const char *name);
/* 17, 21, 25... */
int jdk_version(void);
/* Whether the JVM starts with these flags. If not, the current test is marked as skipped. */
bool require_jvm_flags(words flags);
/* Compiles one source file and returns a class path of its classes and the test programs. */
const char *compile_java(const char *source);

/* The -javaagent option for a class on the class path, which may redefine and retransform. */
const char *java_agent_option(const char *class_name, const char *options);

/* `java` with the test programs on its class path, then `arguments`, where a later -cp wins. */
words java_command(words arguments);
/* The output of an unrecorded run, which must succeed. */
const char *plain_output(words arguments);

/* The same command with the agent. `options` follow output=TRACE and may be empty. */
words agent_command(const char *trace, const char *options, words arguments);
/* Where the agent puts its nth trace, counting from 1, when it is asked for `trace`. */
const char *nth_trace(const char *trace, int n);

typedef struct recording {
    const char *trace;
    const char *out, *err;
} recording;

/* Runs the program with the agent; it must succeed. */
recording record_java(const char *options, words arguments);

/* What `inquest verify --json` says. Its exit status must agree with its count of mismatches. */
json_t *verify_trace(const char *trace);
/* Fails the current test unless the replayed heap is the real one, edge by edge. */
json_t *expect_exact(const char *trace);
/* The same, but each of these threads may add its Continuation.tail to what the VM keeps. */
json_t *expect_exact_while_parked(const char *trace, int virtual_threads);
/* Records with checkpoints and any further options, and expects the trace to be complete and
 * exact, and the output to be that of an unrecorded run. */
recording expect_faithful(const char *options, words arguments);

#endif
