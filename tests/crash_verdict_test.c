/* The verdicts that need a machine or a fault that cannot be had here, and those on many logs. */
#include "support/hs_err.h"
#include "support/verdicts.h"

#define WINDOWS JVM_ON("g1", "windows-amd64")
#define ACCESS_VIOLATION SIGNAL("EXCEPTION_ACCESS_VIOLATION", PC) WINDOWS
#define READING(address)                                                                           \
    "siginfo: EXCEPTION_ACCESS_VIOLATION (0xc0000005), reading address " address "\n"
#define MEMINFO(available)                                                                         \
    SYSTEM "MemTotal:        8000000 kB\nMemAvailable:    " available " kB\nSwapFree: 0 kB\n"
#define PLENTY MEMINFO("6000000")
#define NO_THREAD NO_MEMORY("Cannot create worker GC thread. Out of system resources.") JVM
#define COMPILING(method)                                                                          \
    THREAD("JavaThread \"C2 CompilerThread0\"", "")                                                \
    "Current CompileTask:\nC2: 72 58 % ! 4 " method " (27 bytes)\n\n"
#define MAPPED(path)                                                                               \
    PROCESS "Dynamic libraries:\n7f0000500000-7f0000600000 r-xp 00000000 fe:01 35 " path "\n\n"
#define COMPILED "J 12 c2 shop.Cart.total()I (9 bytes) @ " PC " [0x00007f0000001000+0x10]"
#define MARKING_AT(symbol, address)                                                                \
    SEGV JVM FRAME(IN_VM(symbol)) WORKER("G1 Conc#0") FAULT_AT(address)
#define WILD "0x0000123456789000"
#define SAFE_FETCH "v  ~StubRoutines::SafeFetchN"
#define IN_FREE                                                                                    \
    SEGV JVM8_ON("linux-amd64") FRAME("C  [libc.so.6+0x10]  cfree+0x1") THREAD("VMThread", "")     \
        FAULT_AT(WILD)
#define CPU_CLOCK "C  [libpthread.so.0+0x10]  pthread_getcpuclockid+0x4"
#define DUMPING(caller)                                                                            \
    SEGV JVM FRAME(CPU_CLOCK) THREAD("VMThread", "") FRAMES(CPU_CLOCK "\n" caller) FAULT_AT(WILD)
#define COMPILED_AT(address, method)                                                               \
    SEGV JVM FRAME(COMPILED) JAVA_THREAD("Java") FAULT_AT(address) PROCESS HEAP                    \
        "Event: 1.488 Thread 0x10 12 4 " method " (9 bytes)\n" SYSTEM                              \
        "elapsed time: 1.5 seconds\n"

typedef struct family {
    const char *name, *log, *claims[6];
} family;

static const family families[] = {
    {"page-file",
     NO_MALLOC("1050096") WINDOWS SYSTEM
     "Memory: 4k page, system-wide physical 8000M (900M free)\n"
     "TotalPageFile size 10000M (AvailPageFile size 5M)\ncurrent process commit charge (\"private "
     "bytes\"): 273M\n",
     {"cause=page_file", "confidence=high", "evidence~other processes"}},
    {"page-file-on-8",
     NO_MALLOC("32") JVM8_ON("windows-amd64") SYSTEM
     "Memory: 4k page, physical 8000000k(1400000k free), swap 8000000k(6000k free)\n",
     {"cause=page_file", "advice~it has none"}},
    {"native-leak",
     NO_MALLOC("32") JVM PROCESS
     "jvm_args: -Xmx1g\n" MEMINFO("1000") "Resident Set Size: 7000000K\n",
     {"cause=physical_memory", "advice~native leak", "evidence!other processes"}},
    {"address-space-limit",
     NO_MALLOC("32") JVM PLENTY
     "rlimit: STACK 8192k, NPROC 9, AS 4000000k\nVirtual Size: 3999000K\n",
     {"cause=rlimit", "advice~ulimit -v"}},
    {"cgroup",
     NO_MALLOC("32") JVM PLENTY
     "memory_limit_in_bytes: 524288 k\nmemory_usage_in_bytes: 524000 k\n",
     {"cause=cgroup"}},
    {"overcommit",
     NO_MALLOC("32") JVM PLENTY "CommitLimit: 4000000 kB\nCommitted_AS: 3999000 kB\n",
     {"cause=overcommit"}},
    {"32-bit", NO_MALLOC("32") JVM8_ON("linux-x86") PLENTY, {"cause=address_space"}},
    {"heap-base", NO_MALLOC("32") JVM8_ON("solaris-sparc") PROCESS HEAP, {"cause=compressed_oops"}},
    {"task-limit",
     NO_THREAD PLENTY "maximum number of tasks: 100\ncurrent number of tasks: 100\n",
     {"cause=thread_limit"}},
    {"no-limit-seen",
     NO_THREAD PLENTY,
     {"cause=-", "confidence=low", "undecided~none of the limits"}},
    {"compiler-as-victim",
     NO_MALLOC("32") JVM COMPILING("a.B::m") MEMINFO("1000"),
     {"blame=memory_limits", "evidence~victim"}},
    {"compiler-as-glutton",
     NO_MALLOC("536870928") JVM COMPILING("a.B::m @ 3") MEMINFO("1000"),
     {"blame=jit", "advice~`-XX:CompileCommand=exclude,a.B::m`"}},
    {"driver",
     ACCESS_VIOLATION FRAME("C  [atio6axx.dll+0x10]"),
     {"blame=driver", "evidence~AMD's graphics"}},
    {"caller-of-memcpy",
     SEGV JVM FRAME("C  [libc.so.6+0x10]  memcpy+0x1") JAVA_THREAD("native")
         FRAMES("C  [libc.so.6+0x10]  memcpy+0x1\nC  [libh3-java303811247001.so+0x20]"),
     {"blame=library", "suspect=libh3-java*.so"}},
    {"nearest-name",
     ACCESS_VIOLATION FRAME("C  [ntdll.dll+0x9010]  RtlCreateTimer+0x4010"),
     {"title~ntdll.dll+0x9010", "evidence!RtlCreateTimer"}},
    {"off-the-stack",
     SEGV JVM FRAME(COMPILED) JAVA_THREAD(
         "Java") "Top of Stack: (sp=0x00007f0000114000)\n" FAULT_AT("0x00007f0000100000"),
     {"kind=stack_overflow", "confidence=low"}},
    {"forbidden-code",
     SEGV JVM FRAME("v  ~BufferBlob::flush_icache_stub") JAVA_THREAD("vm")
         SIGINFO("2 (SEGV_ACCERR)", PC),
     {"cause=execute_protection", "blame=host"}},
    {"allocator",
     SEGV JVM FRAME("C  [libc.so.6+0x10]  _int_free+0x1") JAVA_THREAD("vm") FAULT_AT("0x8"),
     {"kind=allocator_crash", "confidence=low"}},
    {"agent",
     SEGV JVM FRAME(IN_VM("frame::sender()")) JAVA_THREAD("Java")
         FRAMES(IN_VM("frame::sender()") "\nC  [libasyncProfiler.so+0x20]"),
     {"blame=library", "title~async-profiler"}},
    {"musl",
     SIGNAL("SIGSEGV", "0x3b36") JVM FRAME("C  0x3b36") JAVA_THREAD("native") FAULT_AT("0x3b36")
         MAPPED("/lib/ld-musl-x86_64.so.1"),
     {"kind=bad_jump", "cause=musl"}},
    {"executed-data",
     ACCESS_VIOLATION FRAME("C  " PC) JAVA_THREAD(
         "native") "siginfo: ExceptionCode=0xc0000005, ExceptionInformation=0x0000000000000008 " PC
                   "\n",
     {"cause=function_pointer"}},
    {"all-ones",
     ACCESS_VIOLATION FRAME("V  [jvm.dll+0x10]") WORKER("GC Thread#0") READING("0xffffffffffffffff")
         CODE("RAX=0x0018000000000000", "48 8b 00"),
     {"kind=heap_corruption", "evidence~non-canonical"}},
    {"protection-fault-is-not-null",
     SEGV JVM FRAME("C  [libshop.so+0x10]") JAVA_THREAD("native") PROTECTION_FAULT,
     {"title!null", "evidence~was not null"}},
    {"compiler",
     SEGV JVM FRAME(IN_VM("Node::uncast(bool) const")) COMPILING("a.B$C::m") FAULT_AT("0x2c"),
     {"kind=compiler_crash", "advice~`'-XX:CompileCommand=exclude,a.B$C::m'`"}},
    {"mangled-names",
     SEGV JVM FRAME(IN_VM("_ZN7Compile8OptimizeEv")),
     {"kind=compiler_crash", "evidence~in Compile::Optimize,"}},
    {"compiler-of-6",
     SEGV JVM COMPILING("a.B.m(I)V"),
     {"advice~`-XX:CompileCommand=exclude,a.B::m`"}},
    {"compiled",
     SEGV JVM FRAME(COMPILED) JAVA_THREAD("Java") FAULT_AT("0x00000007fffffff8") PROCESS HEAP,
     {"kind=compiled_code", "evidence~inside the Java heap", "undecided~Unsafe"}},
    {"freed-buffer",
     SEGV JVM FRAME("v  ~StubRoutines::jbyte_disjoint_arraycopy") JAVA_THREAD("Java")
         FRAMES("j  java.nio.DirectByteBuffer.get([B)V+1\nj  a.B.m()V+1") FAULT_AT(WILD),
     {"kind=unsafe_access", "suspect=a.B.m"}},
    {"halt",
     CHECK_FAILED("macroAssembler_x86.cpp:864", "fatal error: DEBUG MESSAGE: unreachable") JVM,
     {"blame=jit", "advice~-XX:TieredStopAtLevel=1"}},
    {"null-in-collector",
     MARKING_AT("G1CMTask::scan()", "0x8"),
     {"kind=collector_crash", "title!orrupt", "confidence=low"}},
    {"misaligned-object",
     MARKING_AT("G1CMTask::scan()", "0x000012345678900b")
         CODE("RAX=0x0000123456789003", "48 8b 40 08"),
     {"kind=heap_corruption", "evidence~An object's address would be a multiple of 8",
      "evidence!misaligned"}},
    {"missing-extension",
     SIGNAL("SIGILL", PC) JVM FRAME("C  [libshop.so+0x10]") JAVA_THREAD("native")
         CODE("RAX=0x0", "62 f1 7c 48 28 c1"),
     {"kind=illegal_instruction", "title~AVX-512"}},
    {"emulation",
     CHECK_FAILED("safepoint.cpp:384", "guarantee(PageArmed == 0) failed: invariant")
         JVM MAPPED("/usr/bin/qemu-x86_64"),
     {"kind=emulation", "blame=host"}},
    {"failed-check",
     CHECK_FAILED("safepoint.cpp:384", "guarantee(PageArmed == 0) failed: invariant") JVM,
     {"kind=vm_crash", "evidence~PageArmed"}},
    {"machine-check",
     SIGNAL("SIGBUS", PC) JVM JAVA_THREAD("Java") SIGINFO("4 (BUS_MCEERR_AR)", WILD),
     {"kind=hardware"}},
    {"full-disk",
     SIGNAL("SIGBUS", PC) JVM JAVA_THREAD("vm") SIGINFO("2 (BUS_ADRERR)", "0x00007f0000500010")
         MAPPED("/tmp/hsperfdata_u/4100 (deleted)"),
     {"kind=mapped_file", "advice~Free space", "evidence~deleted"}},
    {"file-beside-a-stack",
     SIGNAL("SIGBUS", PC) JVM
     "\n---------------  T H R E A D  ---------------\n\n"
     "Current thread (0x00007f0000200000):  JavaThread \"main\" [_thread_in_native, id=4101, "
     "stack(0x00007f0000501000,0x00007f0000601000) (1024K)]\n\n" SIGINFO(
         "2 (BUS_ADRERR)", "0x00007f0000500010") MAPPED("/srv/app.jar"),
     {"kind=mapped_file", "suspect=app.jar"}},
    {"write-or-execute",
     SIGNAL("SIGBUS", PC) JVM_ON("g1", "bsd-aarch64") FRAME(IN_VM("nmethod::mark()"))
         JAVA_THREAD("vm") SIGINFO("1 (BUS_ADRALN)", WILD),
     {"kind=vm_crash", "evidence~write-or-execute"}},
    {"windows-stack",
     SIGNAL("EXCEPTION_STACK_OVERFLOW", PC) WINDOWS FRAME("C  [shop.dll+0x10]"),
     {"kind=stack_overflow", "suspect=shop.dll"}},
    {"shared-deflater",
     SEGV JVM FRAME("C  [libzip.so+0x10]") JAVA_THREAD("native")
         FRAMES("C  [libzip.so+0x10]\nj  java.util.zip.Deflater.deflateBytes()I+0"),
     {"blame=application", "evidence~share a Deflater"}},
    {"fixed-bug",
     SEGV JVM8_ON("linux-amd64") FRAME(IN_VM("ShenandoahUpdateRefsClosure::do_oop(oop*)")),
     {"advice~8u282"}},
    {"foreign-classes",
     CHECK_FAILED("javaClasses.cpp:136", "fatal error: Invalid layout of preloaded class") JVM,
     {"kind=broken_installation"}},
    {"known-cause-wins",
     SEGV JVM8_ON("linux-amd64") FRAME(IN_VM("ShenandoahUpdateRefsClosure::do_oop(oop*)"))
         THREAD("GCTaskThread", "") FAULT_AT(WILD),
     {"kind=collector_crash", "title~that 8u282 fixed", "advice=Update to 8u282 or later.",
      "commands="}},
    {"rotated-log",
     IN_FREE PROCESS "jvm_args: -XX:+UseGCLogFileRotation\n",
     {"title~GC log is rotated", "blame=vm", "advice!Valgrind"}},
    {"log-not-rotated", IN_FREE, {"title=The C allocator crashed in cfree", "evidence!GC log"}},
    {"dump-of-ended-worker",
     DUMPING(IN_VM("G1ConcurrentMark::print_worker_threads_on(outputStream*) const")),
     {"kind=vm_crash", "blame=vm", "title~JVM's own threads", "evidence!marking", "advice!etach"}},
    {"dump-of-ended-native-thread",
     DUMPING(IN_VM("JavaThread::print_on(outputStream*) const")),
     {"blame=library", "title~DetachCurrentThread"}},
    {"thread-library-in-collector",
     SEGV JVM FRAME("C  [libpthread.so.0+0x10]  pthread_mutex_lock+0x4") WORKER("G1 Conc#0")
         FAULT_AT(WILD),
     {"kind=collector_crash"}},
    {"stub-while-writable",
     SIGNAL("SIGBUS", PC) JVM_ON("g1", "bsd-aarch64") FRAME(SAFE_FETCH) JAVA_THREAD("native")
         FRAMES(SAFE_FETCH "\n" IN_VM("jni_DeleteGlobalRef") "\nC  [libshop.dylib+0x20]")
             SIGINFO("1 (BUS_ADRALN)", PC),
     {"cause=write_or_execute", "blame=vm", "advice!profiler", "evidence!no code"}},
    {"bytes-need-no-alignment",
     SEGV JVM FRAME("v  ~StubRoutines::jbyte_disjoint_arraycopy") JAVA_THREAD("Java")
         FAULT_AT("0x0000123456789003") CODE("RAX=0x0000123456789003", "48 8b 00"),
     {"evidence~reads 8 bytes", "evidence!multiple of", "evidence!misaligned"}},
    {"forbidden-method",
     SEGV JVM FRAME(COMPILED) JAVA_THREAD("Java") SIGINFO("2 (SEGV_ACCERR)", PC),
     {"cause=execute_protection", "blame=host"}},
    {"forbidden-library",
     SEGV JVM FRAME("C  [libshop.so+0x1010]") JAVA_THREAD("native") SIGINFO("2 (SEGV_ACCERR)", PC),
     {"title=A part of libshop.so could not be executed"}},
    {"caller-in-place-of-pc",
     SEGV JVM FRAME("C  [libshop.so+0x2468]") JAVA_THREAD("native") SIGINFO("2 (SEGV_ACCERR)", PC),
     {"cause=function_pointer", "suspect=libshop.so"}},
    {"call-to-nowhere",
     SIGNAL("SIGSEGV", "0x2340") JVM_ON("g1", "linux-aarch64") FRAME("C  [libshop.so+0x1010]")
         JAVA_THREAD("native") FAULT_AT("0x2340") CODE("R0=0x2340", "d63f0000"),
     {"kind=bad_jump", "evidence~`blr x0` jumps to x0 = 0x2340"}},
    {"privileged",
     SEGV JVM FRAME(COMPILED) JAVA_THREAD("Java") PROTECTION_FAULT CODE("RAX=0x0", "e6 80"),
     {"title~strayed", "evidence~for the kernel alone", "evidence!pointer"}},
    {"just-off-the-stack",
     SEGV JVM FRAME(COMPILED) JAVA_THREAD(
         "Java") "Stack: [0x00007f0000300000,0x00007f0000400000],  sp=0x00007f00002ffff0,  free "
                 "space=18014398509481983k\n" FAULT_AT("0x00007f00002fffe8"),
     {"kind=stack_overflow", "evidence!was left"}},
    {"emulated-system-call",
     SEGV JVM FRAME("C  [libc.so.6+0x10]") JAVA_THREAD("native")
         FRAMES("C  [libc.so.6+0x10]\nj  java.net.A.lookup()V+0") FAULT_AT("0xffffffffff601000")
             MAPPED("/usr/bin/qemu-x86_64"),
     {"kind=emulation"}},
    {"denied",
     CHECK_FAILED("a.cpp:9", "fatal error: Unable to load /home/hunter2/libb.so: Permission denied")
         JVM,
     {"kind=host_refusal", "blame=host", "evidence~load libb.so: Permission", "advice!-Xcheck"}},
    {"denied-on-windows",
     CHECK_FAILED("a.cpp:9", "fatal error: C:\\Users\\A hunter2\\b.dll: Access is denied") WINDOWS,
     {"cause=permission", "evidence~error: b.dll: Access"}},
    {"debugger-is-the-jdks",
     MARKING_AT("G1CMTask::scan()", WILD) MAPPED("/opt/jdk/lib/libjdwp.so"),
     {"blame=collector", "evidence!outside the JDK"}},
    {"runtime-is-the-systems",
     MARKING_AT("G1CMTask::scan()", WILD) PROCESS
     "Dynamic libraries:\n0x00007ff800000000 - 0x00007ff800003000 "
     "\tC:\\jdk\\bin\\api-ms-win-core-file-l1-1-0.dll\n",
     {"blame=collector"}},
    {"just-compiled",
     COMPILED_AT("0x10", "shop.Cart::total"),
     {"kind=compiled_code", "evidence~compiled 12.0 ms before"}},
    {"inlined-unsafe",
     COMPILED_AT("0x12340", "sun.misc.Unsafe::getInt"),
     {"kind=unsafe_access", "confidence=low"}},
    {"nothing-said", FATAL, {"kind=unknown", "blame=unknown", "undecided~missing"}},
};

static void test_family(const void *data) {
    const family *each = data;
    json_t *log = triage_file(scratch_file("hs_err.log", each->log));
    expect_members(json_object_get(log, "verdict"), each->claims);
    g_assert_cmpstr(member_text(log, "verdict.advice"), !=, "");
    if (g_str_equal(member_text(log, "verdict.confidence"), "low"))
        g_assert_cmpstr(member_text(log, "verdict.undecided"), !=, "-");
}

static void test_thread_leak(void) {
    g_autoptr(GString) log =
        g_string_new(NO_THREAD PROCESS "Java Threads: ( => current thread )\n");
    for (int i = 0; i < 3000; i++)
        g_string_append_printf(
            log, "  0x10 JavaThread \"pool-%d-thread-1\" [_thread_blocked, id=%d]\n", i, i);
    EXPECT_MEMBERS(triage_file(scratch_file("hs_err.log", log->str)), "verdict.cause=thread_leak",
                   "verdict.evidence~3,000 have names like \"pool-");
}

static void test_remarks(void) {
    const char *log = SEGV JVM FRAME(COMPILED) JAVA_THREAD("Java") PROCESS
        "OutOfMemoryError java_heap_errors=13\njvm_args: -Xmx9g -noverify "
        "-javaagent:a.jar=hunter2\n" PLENTY
        "HardwareCorrupted: 4 kB\nTime: Wed Nov 19 10:58:56 2025 UTC elapsed time: 1 seconds\n"
        "vm_info: OpenJDK (21.0.2+13) for linux-amd64 JRE (21.0.2+13), built on "
        "2024-01-05T18:32:24Z\n" END;
    EXPECT_MEMBERS(triage_file(scratch_file("hs_err.log", log)),
                   "remarks~OutOfMemoryError for the heap (13", "remarks~-noverify",
                   "remarks~-javaagent loads", "remarks!hunter2", "remarks~only 7.6 GiB",
                   "remarks~faulty memory", "remarks~22 months old");
}

static json_t *triage_texts(words texts) {
    const char *directory = keep(g_path_get_dirname(scratch_file("README", "not a log\n")));
    for (int i = 0; texts[i]; i++)
        g_assert_true(g_file_set_contents(text_of("%s/%d.log", directory, i), texts[i], -1, NULL));
    return triage_files(WORDS(directory));
}

/* Each log is given a process of its own. */
static json_t *triage_crashes(words texts) {
    words distinct = NULL;
    for (int i = 0; texts[i]; i++) {
        GString *text = g_string_new(texts[i]);
        g_string_replace(text, "pid=4100", text_of("pid=%d", 5000 + i), 1);
        distinct = concat_words(distinct, WORDS(keep(g_string_free(text, FALSE))));
    }
    return triage_texts(distinct);
}

static void test_copies(void) {
#define TIMED(second) SYSTEM "time: Wed Nov 19 10:58:" second " 2025\nelapsed time: 1 seconds\n"
#define RESTARTED FATAL "#  SIGSEGV (0xb) at pc=0x20820, pid=1, tid=7\n" JVM
    const char *whole = SEGV JVM JAVA_THREAD("vm") TIMED("01");
    EXPECT_MEMBERS(triage_texts(WORDS(SEGV JVM, SEGV JVM JAVA_THREAD("vm"), whole, whole)),
                   "crashes=1", "duplicates=3", "other_files=1", "logs.0.duplicate_of=2",
                   "logs.2.duplicate_of=-");
    EXPECT_MEMBERS(triage_texts(WORDS(RESTARTED JAVA_THREAD("vm") TIMED("01"),
                                      RESTARTED JAVA_THREAD("vm") TIMED("09"))),
                   "crashes=2");
    EXPECT_MEMBERS(
        triage_texts(WORDS(RESTARTED RESTARTED RESTARTED, RESTARTED JAVA_THREAD("vm") TIMED("01"))),
        "crashes=3");
    EXPECT_MEMBERS(triage_texts(WORDS(RESTARTED RESTARTED, RESTARTED RESTARTED)), "crashes=2");
#define EMULATED FATAL "#  SIGSEGV (0xb) at pc=" PC ", pid=1, tid=7\n" JVM
    EXPECT_MEMBERS(triage_texts(WORDS(EMULATED EMULATED, "starting\n" EMULATED)), "crashes=2");
    EXPECT_MEMBERS(triage_texts(WORDS(SEGV JVM SEGV JVM)), "crashes=1");
#define VM_INFO JVM PROCESS END
    EXPECT_MEMBERS(triage_texts(WORDS(VM_INFO VM_INFO)), "crashes=1");
    EXPECT_MEMBERS(triage_texts(WORDS(VM_INFO SEGV JVM)), "crashes=1", "logs.0.duplicate_of=1");
}

static void test_signatures(void) {
    json_t *all =
        triage_crashes(WORDS(NO_MALLOC("32") JVM, SEGV JVM FRAME("C  [jna1234567890.tmp+0x10]"),
                             SEGV JVM FRAME("C  [jna9876543210.tmp+0x10]")));
    EXPECT_MEMBERS(all, "crashes=3", "groups.0.crashes=2",
                   "groups.0.signature=native_crash: jna*.tmp+0x10", "groups.1.kind=native_memory",
                   "shared=");
}

static void test_scattered_damage(void) {
    json_t *all = triage_crashes(
        WORDS(MARKING_AT("G1CMTask::drain()", "0x8"), MARKING_AT("oopDesc::size()", WILD),
              SEGV JVM FRAME(COMPILED) JAVA_THREAD("Java") FAULT_AT("0x10") PROCESS
              "Event: 1.5 Executing VM operation: G1TryInitiateConcMark done\n"));
    g_assert_cmpuint(json_array_size(json_object_get(all, "findings")), ==, 1);
    EXPECT_MEMBERS(all, "findings.0.kind=heap_corruption", "findings.0.confidence=medium",
                   "findings.0.title~3 crashes at 3 places, all during concurrent marking");
    const char *same = MARKING_AT("G1CMTask::drain()", "0x8");
    EXPECT_MEMBERS(triage_crashes(WORDS(same, same, same)), "findings.0.kind=collector_crash",
                   "findings.0.crashes=3");
}

static void test_common_ground(void) {
#define ON_HOST SYSTEM "Host: box, Chip 9000, 8 cores, 7G, Linux\n"
    json_t *all = triage_crashes(WORDS(SEGV JVM FRAME("C  [liba.so+0x10]") ON_HOST,
                                       SEGV JVM8_ON("linux-amd64") FRAME(COMPILED) ON_HOST));
    EXPECT_MEMBERS(all, "shared.0.value=Chip 9000", "findings.2.kind=common_ground",
                   "findings.2.advice~the processor did not");
}

static void test_without_llvm(void) {
    const char *log = scratch_file("hs_err.log", SEGV JVM CODE("RAX=0x0", "48 8b 00") END);
    outcome result = run_command("env", "INQUEST_LLVM=missing.so", INQUEST, "crash", log);
    assert_contains(result.out, "- Instructions are not decoded without LLVM: install");
}

static void test_current_directory(void) {
    const char *directory = keep(g_path_get_dirname(scratch_file("a.log", SEGV JVM)));
    outcome result = run_command("env", "-C", directory, INQUEST, "crash", "--json", ".");
    EXPECT_MEMBERS(outcome_json(result), "logs.0.file=a.log");
}

static void test_gate(void) {
    const char *log = scratch_file("hs_err.log", NO_MALLOC("32"));
    assert_status(run_inquest("crash", "--fail-on", "native_memory", log), 1);
    assert_status(run_inquest("crash", "--fail-on", "heap_corruption", log), 0);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        g_test_add_data_func(text_of("/crash/family/%s", families[i].name), &families[i],
                             test_family);
    g_test_add_func("/crash/thread-leak", test_thread_leak);
    g_test_add_func("/crash/remarks", test_remarks);
    g_test_add_func("/crash/copies", test_copies);
    g_test_add_func("/crash/signatures", test_signatures);
    g_test_add_func("/crash/scattered-damage", test_scattered_damage);
    g_test_add_func("/crash/common-ground", test_common_ground);
    g_test_add_func("/crash/without-llvm", test_without_llvm);
    g_test_add_func("/crash/current-directory", test_current_directory);
    g_test_add_func("/crash/gate", test_gate);
    return g_test_run();
}
