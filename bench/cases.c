#include "cases.h"

#include "bisect_build.h"

#include <stddef.h>

#define IN "\"$IN\""
#define PAIR "\"$IN/before\" \"$IN/after\""
#define WORKLOAD "-cp \"$BUILD/bench/workloads.jar\""
#define RISCV "/usr/riscv64-linux-gnu/lib/"

/* Inputs */

/* clang-format off */
#define SIZES(recipe, small, usual, large)                                                         \
    {{(small) ? (recipe) : NULL, small}, {recipe, usual}, {(large) ? (recipe) : NULL, large}}
#define FAMILY(name, title_, unit_, ...)                                                           \
    static const input_family name = {.title = title_, .unit = unit_, .inputs = __VA_ARGS__}

FAMILY(h2_runs, "H2", "%", SIZES("number", 0, 2, 20));
FAMILY(hello, "Hello world", "runs", {{"number", 1}});
FAMILY(traces, "Trace", "events", {{"trace Startup", 1}, {"trace H2", 2}, {"trace H2", 20}});
FAMILY(checked_traces, "Trace", "events",
       {{"trace Startup verify", 1}, {"trace H2 verify", 2}, {"trace H2 verify", 20}});
FAMILY(usual_trace, "Trace", "events", SIZES("trace H2", 0, 1, 0));
FAMILY(long_traces, "allocate's trace", "events", SIZES("trace Allocate", 0, 30, 300));
FAMILY(textbook_trace, "Text", "B", {{"file examples/gc/lost-object.txt", 0}});
FAMILY(texts, "Text", "B", SIZES("text", 1000, 800000, 8000000));

FAMILY(dumps, "Dump", "objects", {{"dump maps", 1}, {"dump h2", 100}, {"dump h2", 1000}});
FAMILY(lesser_dumps, "Dump", "objects", {{"dump maps", 1}, {"dump h2", 10}, {"dump h2", 100}});
FAMILY(javac_dump, "javac's dump", "objects", SIZES("dump javac", 0, 100, 0));
FAMILY(random_dump, "Dump of random references", "objects", SIZES("dump maps", 0, 100, 0));

FAMILY(jit_logs, "Log", "B",
       {{"jit_log Startup 1", 1}, {"jit_log Xalan 1", 50}, {"jit_log AllPrograms 0.02", 50}});
FAMILY(storms, "A storm", "B", SIZES("storm", 0, 12, 120));
FAMILY(crash_logs, "Logs", "logs", SIZES("crash_logs", 1, 400, 4000));
FAMILY(crash_log, "Logs", "logs", {{"crash_logs", 1}});
FAMILY(cores, "Core", "threads", SIZES("core", 0, 100, 1000));
FAMILY(jstack_dumps, "jstack", "threads", SIZES("thread_dump jstack", 20, 10000, 100000));
FAMILY(plain_dumps, "dump_to_file", "threads", SIZES("thread_dump plain", 0, 10000, 100000));
FAMILY(json_dumps, "dump_to_file, JSON", "threads", SIZES("thread_dump json", 0, 10000, 100000));
FAMILY(live_jvms, "A JVM", "threads", SIZES("number", 1, 200, 2000),
       .server = "exec java " WORKLOAD " Idle $AMOUNT");
FAMILY(recorded_jvm, "A JVM", "threads", {{"number", 1}},
       .server = "exec java -agentpath:\"$BUILD/libinquest-agent.so\"=delay=never "
                 WORKLOAD " Idle 1");

FAMILY(test_runs, "An empty test", "runs", SIZES("program bench/tools/nothing.c", 1, 50, 500));
FAMILY(lost_stack, "LostStack", "failures", SIZES("class examples/bisect/LostStack.java", 0, 0, 0));
FAMILY(histories, "History", "commits", SIZES("history", 2, 256, 2560), .is_copied = true);
FAMILY(projects, "Project", "files", SIZES("project", 0, 3, 30), .is_copied = true);
FAMILY(build_logs, "Two logs", "files", SIZES("build_logs", 10, 2000, 20000));
FAMILY(binaries, "Two builds", "B",
       {{"objects tests/asmdiff/program.c", 0}, {"jdk_libraries libawt.so", 0},
        {"jdk_libraries server/libjvm.so", 0}});
FAMILY(riscv_libraries, "Library", "B",
       {{"file " RISCV "libatomic.so.1", 0}, {"file " RISCV "libgomp.so.1", 0},
        {"file " RISCV "libc.so.6", 0}});

/* Yardsticks */

#define BASELINE(name, title_, ...)                                                                \
    static const yardstick name = {.title = title_, .script = __VA_ARGS__}
#define PEER(name, title_, ...) BASELINE(name, title_, __VA_ARGS__, .is_peer = true)

#define H2_RUN WORKLOAD " H2 $AMOUNT"
#define JFR "exec java -XX:StartFlightRecording=settings=profile,filename=out.jfr "
#define REPEAT(command) "for i in $(seq $AMOUNT); do " command " || exit; done"
#define COMMIT_TEST "sh -c 'read n <n; test $n -le $((AMOUNT / 3))'"
#define LOST_STACK "java -cp " IN " LostStack"

BASELINE(api_read, "C API read", "exec bench-api read " IN);
BASELINE(count_lines, "`wc -l`", "exec wc -l " IN);
BASELINE(search_logs, "`grep -rc`", "exec grep -rc 'Problematic frame' " IN);
BASELINE(diff, "`diff`", "exec diff " PAIR, .highest_status = 1);
BASELINE(one_run, "One run", "exec " LOST_STACK " 2>&1", .highest_status = 1);
BASELINE(one_build, "One build", "CC=" CAS_COMPILER " exec " CAS_MAKE);

PEER(jfr_on_h2, "JFR, which samples", JFR H2_RUN);
PEER(jfr_on_hello, "JFR, which samples", JFR WORKLOAD " Startup");
PEER(jfr_check, "`jcmd JFR.check`", "exec jcmd $PID JFR.check");
/* It keeps an index beside the dump, and would find it there the next time. */
PEER(visualvm, "VisualVM",
     "ln " IN " dump && exec java -cp \"$BUILD/bench/visualvm.jar\" RetainedSizes dump 10",
     .is_slow = true);
PEER(xmlwf, "`xmlwf`", "exec xmlwf -r " IN);
PEER(xmlwf_once, "`xmlwf`", "exec xmlwf -r " IN, .is_slow = true);
PEER(gdb_on_core, "gdb",
     "exec gdb -nx -batch -ex 'thread apply all bt' \"$(command -v java)\" " IN " 2>&1");
PEER(jstack, "`jstack -l`", "exec jstack -l $PID");
PEER(shell_loop, "A shell loop", REPEAT(IN));
PEER(gdb_loop, "gdb in a loop", REPEAT("gdb -nx -batch -ex run " IN), .is_slow = true);
PEER(git_bisect, "`git bisect run`",
     "git bisect start all all~$AMOUNT && exec git bisect run " COMMIT_TEST);
PEER(objdump_twice, "`objdump -d` twice", "exec objdump -d " PAIR);
PEER(riscv_objdump, "`objdump -d`", "exec riscv64-linux-gnu-objdump -d " IN);

/* Cases */

#define CASE(verb_, options_, arguments_, family_, beside_, ...)                                   \
    {.verb = verb_, .options = options_, .arguments = arguments_, .family = &(family_),            \
     .beside = &(beside_), __VA_ARGS__}
#define EXPORT(format)                                                                             \
    CASE("export", "--to " format, "-o /dev/null " IN, traces, api_read, .is_text_only = true)

const bench_case cases[] = {
    CASE("record", "", "-- java " WORKLOAD " Startup", hello, jfr_on_hello, .is_text_only = true),
    CASE("record", "", "-- java " H2_RUN, h2_runs, jfr_on_h2, .is_text_only = true),
    CASE("window", "status", "$PID", recorded_jvm, jfr_check),
    CASE("verify", "", IN, checked_traces, api_read),
    CASE("summary", "", IN, traces, api_read, .api = "lifetimes " IN),
    CASE("summary", "", IN, long_traces, api_read, .is_text_only = true),
    CASE("leaks", "", IN, traces, api_read),
    CASE("leaks", "", IN, lesser_dumps, count_lines),
    CASE("heap", "", IN, traces, api_read, .api = "live " IN),
    CASE("heap", "", IN, dumps, visualvm),
    CASE("heap", "", IN, javac_dump, count_lines),
    CASE("heap", "", IN, random_dump, count_lines),
    CASE("why", "", "java.lang.String " IN, traces, api_read,
         .api = "holders " IN " java.lang.String"),
    CASE("why", "", "java.lang.String " IN, lesser_dumps, count_lines),
    EXPORT("text"),
    CASE("export", "--to text -o out", IN, usual_trace, api_read,
         .is_text_only = true, .counts_output = true),
    EXPORT("classes"),
    EXPORT("hprof"),
    EXPORT("pprof"),
    EXPORT("elephant-tracks"),
    EXPORT("tracefilesim"),
    EXPORT("ndjson"),
    CASE("import", "", "-o out " IN, texts, count_lines),
    CASE("gc", "--collector g1", IN, traces, api_read),
    CASE("gc", "--explore", IN, textbook_trace, count_lines),
    CASE("jit", "", IN, jit_logs, xmlwf),
    CASE("jit", "", IN, storms, xmlwf_once),
    CASE("crash", "", IN, crash_logs, search_logs),
    CASE("crash", "--redact out", IN "/*", crash_log, search_logs, .is_text_only = true),
    CASE("crash", "--core", IN " \"${IN%/*}/hs_err.log\"", cores, gdb_on_core),
    CASE("threads", "", IN, jstack_dumps, count_lines),
    CASE("threads", "", IN, plain_dumps, count_lines),
    CASE("threads", "", IN, json_dumps, count_lines),
    CASE("threads", "--redact out", IN, jstack_dumps, count_lines, .is_text_only = true),
    CASE("threads", "--pid", "$PID", live_jvms, jstack),
    CASE("stress", "--no-ptrace", "--logs logs --runs $AMOUNT -- " IN, test_runs, shell_loop),
    CASE("stress", "--no-stalls", "--logs logs --runs $AMOUNT -- " IN, test_runs, gdb_loop),
    CASE("bisect", "jvm", "-- " LOST_STACK, lost_stack, one_run),
    CASE("bisect", "commits", "all~$AMOUNT all -- " COMMIT_TEST, histories, git_bisect),
    CASE("bisect", "build", CAS_SEARCH " --build \"" CAS_MAKE "\"", projects, one_build),
    CASE("bisect", "flags", PAIR, build_logs, diff),
    CASE("asmdiff", "", PAIR, binaries, objdump_twice, .highest_status = 1),
    CASE("lint", "", IN, riscv_libraries, riscv_objdump),
    {0},
};
/* clang-format on */
