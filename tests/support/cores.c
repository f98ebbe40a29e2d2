#include "support/cores.h"

#include "crash/parse/reader.h"
#include "support/jdks.h"

#include <glib/gstdio.h>
#include <sys/resource.h>

bool kernel_writes_cores_here(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_CORE, &limit) == 0 && limit.rlim_max == RLIM_INFINITY &&
           strcmp(file_text("/proc/sys/kernel/core_pattern"), "core\n") == 0 &&
           strcmp(file_text("/proc/sys/kernel/core_uses_pid"), "0\n") == 0;
}

static void keep_log(crash_log *log, void *place) {
    *(crash_log **)place = log;
}

victim victim_kill(const char *jdk, const char *fault, core_maker maker) {
    victim self = {.core = scratch_path("core")};
    self.directory = keep(g_path_get_dirname(self.core));
    self.log_path = text_of("%s/hs_err.log", self.directory);
    self.library = text_of("%s/libvictim.so", self.directory);
    assert_status(run_command("cp", BUILD_DIR "/tests/libtest-natives.so", self.library), 0);
    if (maker == CORE_BY_KERNEL && !kernel_writes_cores_here())
        maker = CORE_BY_GDB;

    words command =
        WORDS("sh", "-c", "cd \"$0\" && ulimit -Sc \"$1\" && shift && exec \"$@\"", self.directory,
              maker == CORE_BY_KERNEL ? "unlimited" : "0", "env", "MALLOC_ARENA_MAX=1");
    if (maker == CORE_BY_GDB)
        command = concat_words(command, WORDS("gdb", "-nx", "-batch", "-readnever", "-iex",
                                              "set debuginfod enabled off", "-iex",
                                              "set auto-load off", "-ex", "set auto-solib-add off",
                                              "-ex", "handle SIGSEGV SIGFPE SIGILL nostop noprint",
                                              "-ex", "run", "-ex", "gcore core", "--args"));
    /* Small, with C2 at work early, and without the mapped files, as most cores are. */
    command = concat_words(
        command, WORDS(text_of("%s/bin/java", jdk), "-Xmx16m", "-Xss512k", "-XX:+UseSerialGC",
                       "-XX:ReservedCodeCacheSize=8m", "-XX:CompressedClassSpaceSize=8m", "-Xbatch",
                       "-XX:-TieredCompilation", "-XX:CompileThreshold=2000",
                       "-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UnlockDiagnosticVMOptions",
                       "-XX:-DumpPrivateMappingsInCore", "-XX:-DumpSharedMappingsInCore",
                       "-XX:ErrorFile=hs_err.log", "-Dpassword=" VICTIM_SECRET, "-cp",
                       JAVA8_CLASSES, "Victim", self.library, fault));
    self.out = run_words(command).out;
    g_assert_true(maker == CORE_NONE || g_file_test(self.core, G_FILE_TEST_EXISTS));
    g_autoptr(input) in = input_open(self.log_path);
    crash_read(in, keep_log, &self.log);
    return self;
}

void victim_clear(victim *self) {
    g_unlink(self->core);
    g_clear_pointer(&self->log, crash_log_free);
}
