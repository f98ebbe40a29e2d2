/* Cores of real JVMs. The oracles are Java's own stack traces, the hs_err log, and gdb. */
#include "crash/core/core.h"
#include "crash/core/model.h"
#include "crash/fault.h"
#include "report/render.h"
#include "support/cores.h"
#include "support/jdks.h"

#include <arpa/inet.h>
#include <elf.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <unistd.h>

typedef struct reading {
    json_t *core;
    const char *text, *json;
} reading;

static const char *rendered(const report *result, bool as_json) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (as_json)
        report_render_json(result, out);
    else
        report_render_text(result, (report_text_style){0}, out);
    fclose(out);
    return keep(text);
}

static reading read_core(const char *path, const crash_log *log, const char *root) {
    g_autoptr(GError) error = NULL;
    g_autoptr(core) opened = core_open(path, root, &error);
    g_assert_no_error(error);
    g_autoptr(report) result = report_new("Core");
    core_report(opened, log, result);
    reading all = {.text = rendered(result, false), .json = rendered(result, true)};
    all.core = json_object_get(outcome_json((outcome){.out = all.json, .err = ""}), "core");
    return all;
}

static const char *text_in(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static const char *fault_part(reading all, const char *key) {
    return text_in(json_object_get(all.core, "fault"), key);
}

static json_t *crashed_stack(reading all) {
    return json_array_get(json_object_get(all.core, "stacks"), 0);
}

static json_t *stack_of(reading all, const char *thread_name) {
    size_t i, j;
    json_t *stack, *thread;
    json_array_foreach(json_object_get(all.core, "stacks"), i, stack) {
        json_array_foreach(json_object_get(stack, "threads"), j, thread) {
            if (g_strcmp0(text_in(thread, "name"), thread_name) == 0)
                return stack;
        }
    }
    g_error("no thread %s in %s", thread_name, all.text);
}

/* In Victim's form. Java's traces may leave a lambda's class out, so both sides do. */
static const char *java_frames(const json_t *stack) {
    GString *text = g_string_new(NULL);
    size_t i;
    json_t *frame;
    json_array_foreach(json_object_get(stack, "frames"), i, frame) {
        if (strstr("interpreted compiled", text_in(frame, "kind")) &&
            !strstr(text_in(frame, "function"), "$$Lambda"))
            g_string_append_printf(text, " %s:%d", text_in(frame, "function"),
                                   (int)json_integer_value(json_object_get(frame, "line")));
    }
    return keep(g_string_free(text, FALSE));
}

static const char *said_by_java(const victim *dead, const char *thread) {
    const char *line = g_strrstr(dead->out, text_of("\n%s ", thread));
    g_assert_nonnull(line);
    g_auto(GStrv) frames = g_strsplit(keep(g_strndup(line + 1, strcspn(line + 1, "\n"))), " ", 0);
    GString *text = g_string_new(NULL);
    for (char **frame = frames + 1; *frame; frame++) {
        /* The main thread looks at its stack from the line that then calls the native method. */
        if (g_str_has_prefix(*frame, "Victim.look"))
            g_string_append(text, " Victim.fault:0");
        else if (!strstr(*frame, "$$Lambda") && !strstr(*frame, "runWith"))
            g_string_append_printf(text, " %s", *frame);
    }
    return keep(g_string_free(text, FALSE));
}

static unsigned line_marked(const char *marker) {
    const char *source = file_text(SOURCE_DIR "/tests/jni/victim.c"), *end = strstr(source, marker);
    unsigned line = 1;
    for (; source < end; source++)
        line += *source == '\n';
    return line;
}

static const char *fault_named(victim_fault fault) {
    return text_of("%d", fault);
}

static void check_null_field(const victim *dead, reading all) {
    g_assert_cmpstr(fault_part(all, "signal"), ==, "SIGSEGV");
    g_assert_cmpstr(fault_part(all, "address"), ==, "0x18");
    g_assert_cmpstr(fault_part(all, "pc"), ==, text_of("0x%" PRIx64, dead->log->error.pc.value));
    g_assert_true(json_is_true(json_object_get(all.core, "belongs_to_log")));
    assert_contains(fault_part(all, "instruction"), "0x18]");
    assert_contains(all.text, "V  VMError::report_and_die");
    assert_contains(all.text,
                    text_of("C  set_balance (victim.c:%u, inlined)", line_marked("@store")));
    assert_contains(all.text, text_of("C  pay (victim.c:%u, libvictim.so)", line_marked("@pay")));
    assert_contains(all.text, "J  Victim.inner");
    assert_contains(all.text, "V  JavaCalls::call_helper");
    g_assert_true(stack_of(all, "main") == crashed_stack(all));
    g_assert_cmpstr(java_frames(crashed_stack(all)), ==, said_by_java(dead, "main"));

    json_t *sleepers = stack_of(all, "sleeper-1");
    g_assert_cmpint(json_count(sleepers, "thread_count"), ==, 3);
    g_auto(GStrv) parts =
        g_regex_split_simple(" java.lang.Thread.runWith:\\d+", java_frames(sleepers), 0, 0);
    g_assert_cmpstr(keep(g_strjoinv("", parts)), ==, said_by_java(dead, "sleeper-1"));
    assert_contains(java_frames(stack_of(all, "spinner")), "java.lang.Thread.run");
    g_assert_null(strstr(all.json, "\"gap\""));

    uint64_t secret;
    memcpy(&secret, VICTIM_SECRET, sizeof secret);
    const char *both = text_of("%s%s", all.text, all.json);
    assert_contains(both, "(text)");
    g_assert_null(strstr(both, VICTIM_SECRET));
    g_assert_null(strstr(both, text_of("%" PRIx64, secret)));
}

static void test_every_jdk(int version G_GNUC_UNUSED, const char *home) {
    g_auto(victim) dead = victim_kill(home, fault_named(VICTIM_NULL_FIELD), CORE_BY_KERNEL);
    check_null_field(&dead, read_core(dead.core, dead.log, NULL));

    reading alone = read_core(dead.core, NULL, NULL);
    g_assert_cmpstr(fault_part(alone, "address"), ==, "0x18");
    assert_contains(alone.text, "is null");
    g_assert_cmpstr(java_frames(crashed_stack(alone)), ==, said_by_java(&dead, "main"));
}

static bool require_gdb(void) {
    g_autofree char *gdb = g_find_program_in_path("gdb");
    if (!gdb)
        g_test_skip("gdb is not installed");
    return gdb;
}

/* A line for each thread: its id, and the pcs of the frames that are really on its stack. */
static const char gdb_script[] =
    "for thread in gdb.selected_inferior().threads():\n"
    "    thread.switch()\n"
    "    frame, pcs = gdb.newest_frame(), []\n"
    "    while frame and len(pcs) < 40:\n"
    "        if frame.type() in (gdb.NORMAL_FRAME, gdb.SIGTRAMP_FRAME):\n"
    "            pcs.append(hex(frame.pc()))\n"
    "        frame = frame.older()\n"
    "    print('thread', thread.ptid[1], *pcs)\n";

/* gdb gets lost at generated code, so each stack is compared as far as that. */
static void compare_with_gdb(const char *home, const char *path, reading all) {
    const char *said =
        run_command("gdb", "-nx", "-batch", "-iex", "set debug-file-directory", "-iex",
                    "set debuginfod enabled off", "-iex", "set auto-load off", "-ex",
                    "set backtrace past-main", "-x", scratch_file("stacks.py", gdb_script),
                    text_of("%s/bin/java", home), path)
            .out;
    size_t i, j, compared = 0;
    json_t *stack, *frame;
    json_array_foreach(json_object_get(all.core, "stacks"), i, stack) {
        json_int_t id = json_count(json_array_get(json_object_get(stack, "threads"), 0), "id");
        const char *line = text_of("thread %d", (int)id);
        json_array_foreach(json_object_get(stack, "frames"), j, frame) {
            if (json_is_true(json_object_get(frame, "inlined")))
                continue;
            if (!strstr("native vm signal", text_in(frame, "kind")))
                break;
            line = text_of("%s %s", line, text_in(frame, "pc"));
            compared++;
        }
        assert_contains(said, line);
    }
    g_test_message("%zu frames agree with gdb", compared);
    g_assert_cmpuint(compared, >, 50);
}

static void test_against_gdb(int version, const char *home) {
    if (version != 17 && !g_test_slow()) {
        g_test_skip("only with -m slow");
    } else if (require_gdb()) {
        g_auto(victim) dead = victim_kill(home, fault_named(VICTIM_NULL_FIELD), CORE_BY_GDB);
        reading all = read_core(dead.core, dead.log, NULL);
        check_null_field(&dead, all);
        compare_with_gdb(home, dead.core, all);
    }
}

static void test_other_deaths(void) {
    const struct {
        const char *fault, *signal, *says, *frame;
    } deaths[] = {
        {fault_named(VICTIM_BAD_CALL), "SIGSEGV", "0x2340, which is not code",
         "C  Java_Victim_fault"},
        {fault_named(VICTIM_ABORT), "SIGABRT", "SIGABRT in Java_Victim_fault", "J  Victim.inner"},
        {"compiled", "SIGSEGV", "address 0x12340", "Victim.readNowhere"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(deaths); i++) {
        g_auto(victim) dead = victim_kill(BUILD_JDK, deaths[i].fault, CORE_BY_KERNEL);
        reading all = read_core(dead.core, dead.log, NULL);
        g_assert_cmpstr(fault_part(all, "signal"), ==, deaths[i].signal);
        assert_contains(all.text, deaths[i].says);
        assert_contains(all.text, deaths[i].frame);
        assert_contains(java_frames(crashed_stack(all)), "Victim.main");
        g_assert_null(strstr(all.text, "overflowed"));
    }
}

/* The JVM has no stack left for its handler, so there is no log, and gdb would miss the death. */
static void test_native_overflow(void) {
    if (!kernel_writes_cores_here()) {
        g_test_skip("the kernel writes no core files here");
        return;
    }
    g_auto(victim) dead =
        victim_kill(BUILD_JDK, fault_named(VICTIM_NATIVE_OVERFLOW), CORE_BY_KERNEL);
    reading all = read_core(dead.core, dead.log, NULL);
    assert_contains(all.text, "it overflowed");
    g_assert_true(g_regex_match_simple("descend \\(.*\\), \\d{4} times", all.text, 0, 0));
    g_assert_cmpstr(java_frames(crashed_stack(all)), ==, said_by_java(&dead, "main"));
}

static void test_instructions(void) {
#ifdef __x86_64__
    static const struct {
        victim_fault fault;
        bool has_address;
        const char *says;
    } faults[] = {
        {VICTIM_WILD_POINTER, false, "= 0xdeadbeefdeadbef8: "},
        {VICTIM_MISALIGNED_VECTOR, false, "4, which must be a multiple of 16"},
        {VICTIM_ATOMIC, true, "atomically updates 4 bytes"},
        {VICTIM_STRING_MOVE, true, "writes 1 byte at rdi = 0x2340"},
        {VICTIM_DIVISION, false, "divides by"},
        {VICTIM_TRAP, false, "is a trap"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_auto(victim) dead = victim_kill(BUILD_JDK, fault_named(faults[i].fault), CORE_NONE);
        instruction decoded = instruction_of_log(dead.log);
        assert_contains(decoded.summary, faults[i].says);
        g_assert_cmpint(decoded.explains_fault, ==, faults[i].has_address);
    }
#else
    g_test_skip("these faults are x86's");
#endif
}

static void test_no_advice_to_give_the_core(void) {
    g_auto(victim) dead = victim_kill(BUILD_JDK, fault_named(VICTIM_NULL_FIELD), CORE_BY_KERNEL);
    assert_contains(run_inquest("crash", dead.log_path).out, "--core");
    const char *joint = run_inquest("crash", "--core", dead.core, dead.log_path).out;
    assert_contains(joint, "The core shows SIGSEGV");
    g_assert_null(strstr(joint, "--core"));
}

static void test_log_of_another_process(void) {
    g_auto(victim) dead = victim_kill(BUILD_JDK, fault_named(VICTIM_NULL_FIELD), CORE_BY_KERNEL);
    g_auto(victim) other = victim_kill(BUILD_JDK, fault_named(VICTIM_ATOMIC), CORE_NONE);
    reading all = read_core(dead.core, other.log, NULL);
    assert_contains(all.text, "The core does not belong to");
    g_assert_null(strstr(all.json, "sleeper"));
    /* As in containers. */
    other.log->error.pid = dead.log->error.pid;
    g_assert_true(json_is_false(
        json_object_get(read_core(dead.core, other.log, NULL).core, "belongs_to_log")));
}

/* As if the core came from a machine with other paths: changes the first letter of each `part`. */
static void misspell_in_core(const char *path, const char *part) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    const char *start = g_mapped_file_get_contents(file),
               *end = start + g_mapped_file_get_length(file);
    FILE *out = fopen(path, "r+");
    for (const char *at = start; (at = memmem(at, end - at, part, strlen(part))); at++) {
        fseek(out, at - start, SEEK_SET);
        fputc('_', out);
    }
    fclose(out);
}

static int listen_on_loopback(unsigned *port) {
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    g_assert_no_errno(bind(listener, (struct sockaddr *)&address, size));
    g_assert_no_errno(listen(listener, 16));
    g_assert_no_errno(getsockname(listener, (struct sockaddr *)&address, &size));
    *port = ntohs(address.sin_port);
    return listener;
}

static void test_libraries(void) {
    g_auto(victim) dead = victim_kill(BUILD_JDK, fault_named(VICTIM_NULL_FIELD), CORE_BY_KERNEL);
    unsigned port;
    int debuginfod = listen_on_loopback(&port);
    g_setenv("DEBUGINFOD_URLS", text_of("http://127.0.0.1:%u", port), TRUE);
    g_setenv("DEBUGINFOD_TIMEOUT", "1", TRUE);

    const char *moved = scratch_path("libvictim.so");
    g_assert_no_errno(g_rename(dead.library, moved));
    reading missing = read_core(dead.core, dead.log, NULL);
    assert_contains(missing.text, "libvictim.so is not here");
    assert_contains(missing.text, "SIGSEGV in libvictim.so+0x");
    g_assert_cmpstr(java_frames(crashed_stack(missing)), ==, said_by_java(&dead, "main"));

    assert_status(run_command("cp", BUILD_DIR "/tests/libtest-bad-disk.so", dead.library), 0);
    reading different = read_core(dead.core, dead.log, NULL);
    assert_contains(different.json, "but the process's had");
    assert_contains(different.text, "SIGSEGV in libvictim.so+0x");

    check_null_field(&dead, read_core(dead.core, dead.log, keep(g_path_get_dirname(moved))));

    misspell_in_core(dead.core, "server/libjvm.so");
    misspell_in_core(dead.core, "linux-gnu/libc.so");
    reading bare = read_core(dead.core, dead.log, NULL);
    g_assert_cmpstr(fault_part(bare, "address"), ==, "0x18");
    assert_contains(bare.text, "Victim.main (from the log)");

    g_assert_cmpint(accept(debuginfod, NULL, NULL), ==, -1);
    close(debuginfod);
    g_unsetenv("DEBUGINFOD_URLS");
}

static const char *error_of(const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(core) opened = core_open(path, NULL, &error);
    if (!opened)
        return text_of("%s", error->message);
    g_autoptr(report) result = report_new("Core");
    core_report(opened, NULL, result);
    return NULL;
}

static void test_damage(void) {
    g_auto(victim) dead = victim_kill(BUILD_JDK, fault_named(VICTIM_NULL_FIELD), CORE_BY_KERNEL);
    GStatBuf status;
    g_assert_no_errno(g_stat(dead.core, &status));
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    FILE *file = fopen(dead.core, "r+");
    /* The headers and notes come first. The damage adds up. */
    for (int round = 0; g_test_slow() && round < 300; round++) {
        for (int i = 0; i < 2000; i++) {
            fseek(file,
                  g_rand_int_range(random, sizeof(Elf64_Ehdr),
                                   i || round < 150 ? (gint32)status.st_size : 0x10000),
                  SEEK_SET);
            fputc((int)g_rand_int(random), file);
        }
        fflush(file);
        error_of(dead.core);
    }
    fclose(file);
    if (!g_test_slow() && kernel_writes_cores_here()) {
        g_assert_no_errno(truncate(dead.core, status.st_size / 2));
        reading half = read_core(dead.core, dead.log, NULL);
        assert_contains(half.text, "The core is cut short");
        assert_contains(half.json, "A fault before it would be");
        g_assert_true(json_is_false(json_object_get(half.core, "complete")));
    }
    for (off_t size = status.st_size / 2; size > 100; size = size / 3) {
        g_assert_no_errno(truncate(dead.core, size));
        error_of(dead.core);
    }
    assert_contains(error_of(dead.core), "cut short");
}

static void test_not_a_core(void) {
    assert_contains(error_of(scratch_path("core")), "No such file");
    assert_contains(error_of(scratch_file("core", "")), "it is empty");
    assert_contains(error_of(scratch_file("core.zst", "\x28\xb5\x2f\xfd....")), "zstd -d");
    assert_contains(error_of(scratch_file("hs_err.log", "#\n# A fatal error")), "not a core file");
    assert_contains(error_of(BUILD_DIR "/tests/libtest-natives.so"), "a program or a library");
    assert_contains(error_of(BUILD_DIR), "must be a plain file");
}

static void test_cxx_names(void) {
    const char *const names[][2] = {{"Pool::run(int, void (*)(int))", "Pool::run (lib.so)"},
                                    {"Job::operator()(int) const", "Job::operator() (lib.so)"},
                                    {"operator()", "operator() (lib.so)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        stack_frame frame = {.owner = &(library){.name = "lib.so"}, .place.function = names[i][0]};
        g_assert_cmpstr(keep(core_describe_frame(&frame)), ==, names[i][1]);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/core/cxx-names", test_cxx_names);
    add_test_for_each_jdk("/core/stacks", 8, test_every_jdk);
    add_test_for_each_jdk("/core/against-gdb", 8, test_against_gdb);
    g_test_add_func("/core/other-deaths", test_other_deaths);
    g_test_add_func("/core/native-overflow", test_native_overflow);
    g_test_add_func("/core/instructions", test_instructions);
    g_test_add_func("/core/no-advice-to-give-the-core", test_no_advice_to_give_the_core);
    g_test_add_func("/core/log-of-another-process", test_log_of_another_process);
    g_test_add_func("/core/libraries", test_libraries);
    g_test_add_func("/core/damage", test_damage);
    g_test_add_func("/core/not-a-core", test_not_a_core);
    return g_test_run();
}
