/* Out of memory: which limit was hit, and who used it up. */
#include "crash/judge/evidence.h"
#include "crash/options.h"

#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

enum {
    DEFAULT_MAX_MAP_COUNT = 65530,
    MANY_THREADS = 2000,
};

typedef struct shortage {
    const crash_log *log;
    const crash_host *host;
    uint64_t wanted;
    bool is_for_thread;
    verdict *out;
} shortage;

typedef bool cause(const shortage *lack);

static bool conclude(const shortage *lack, const char *name, verdict_confidence confidence,
                     const char *reason) {
    const char *what = lack->log->jvm.is_starting ? "The JVM could not start"
                       : lack->is_for_thread      ? "A thread could not be started"
                                                  : "Native memory ran out";
    lack->out->cause = name;
    return verdict_decide(lack->out, VERDICT_native_memory, BLAME_MEMORY_LIMITS, confidence,
                          "%s: %s", what, reason);
}

static const char *bytes(const shortage *lack, uint64_t count) {
    return verdict_bytes(lack->out, count);
}

static bool is_limited(crash_figure limit) {
    return crash_known(limit) && limit.value != CRASH_UNLIMITED;
}

/* The figures were read a moment after the failure, so close is enough. */
static bool is_near(uint64_t used, uint64_t limit) {
    return used >= limit - limit / 20;
}

static uint64_t mapped_bytes(const crash_log *log, bool only_data) {
    uint64_t sum = 0;
    for (EACH_ITEM(crash_mapping, each, log->mappings)) {
        bool is_data = each->permissions[1] == 'w' && each->permissions[3] == 'p';
        if (each->permissions[0] && (is_data || !only_data))
            sum += each->range.end - each->range.start;
    }
    return sum;
}

/* Says whether this JVM or its neighbours took the memory, and what to do about either. */
static void share_out(const shortage *lack, uint64_t total) {
    verdict *out = lack->out;
    crash_figure own = lack->host->resident, heap = crash_max_heap(lack->log);
    bool is_others = crash_known(own) && own.value + lack->wanted < total / 2;
    if (crash_known(own))
        verdict_quote(out, own.line, "this JVM was using %s%s.", bytes(lack, own.value),
                      is_others ? ", so other processes had most of the memory" : "");
    if (crash_known(heap))
        verdict_cite(out, heap.line, "its heap may grow to %s.", bytes(lack, heap.value));
    if (is_others || !crash_known(own))
        verdict_advise(out, "See what else is using the machine's memory, and stop or move it.");
    if (lack->log->jvm.is_starting)
        verdict_advise(out, "Ask for less at the start: lower -Xms, or leave it out.");
    else if (!is_others)
        verdict_advise(out, "Lower -Xmx, to leave room for the rest of the process.");
    if (crash_known(own) && crash_known(heap) && own.value > heap.value + MAX(heap.value, GIB))
        verdict_advise(out, "The process is far larger than its heap. Look for a native leak with "
                            "-XX:NativeMemoryTracking=summary and `jcmd PID VM.native_memory`.");
}

static bool hit_malloc_limit(const shortage *lack) {
    if (!crash_has_option(lack->log, "-XX:MallocLimit=") ||
        !crash_has(lack->log->error.message.text, "(malloc)"))
        return false;
    verdict_cite(lack->out, crash_options_line(lack->log), "-XX:MallocLimit is set.");
    verdict_advise(lack->out, "Raise or remove -XX:MallocLimit.");
    return conclude(lack, "malloc_limit", CONFIDENCE_MEDIUM, "it reached -XX:MallocLimit");
}

static bool hit_map_count(const shortage *lack) {
    crash_figure limit = lack->host->max_map_count;
    uint64_t most = crash_known(limit) ? limit.value : DEFAULT_MAX_MAP_COUNT;
    const GArray *mappings = lack->log->mappings;
    if (mappings->len == 0 || mappings->len < most - most / 100)
        return false;
    verdict *out = lack->out;
    verdict_cite(out, g_array_index(mappings, crash_mapping, 0).line,
                 "the process has %s mappings.", verdict_count(out, mappings->len));
    verdict_quote(out, limit.line, "vm.max_map_count %s %s.",
                  crash_known(limit) ? "is" : "is by default", verdict_count(out, most));
    verdict_advise(out, "Raise the limit: `sysctl -w vm.max_map_count=1048576`.");
    verdict_advise(out, "If the count keeps growing, look for threads or mapped buffers that are "
                        "never released.");
    return conclude(lack, "map_count", CONFIDENCE_HIGH,
                    "the process reached the kernel's limit on mappings");
}

static bool hit_rlimit(const shortage *lack, crash_figure limit, uint64_t used, const char *what,
                       char option) {
    if (!is_limited(limit) || (used && !is_near(used + lack->wanted + 64 * MIB, limit.value)))
        return false;
    verdict *out = lack->out;
    verdict_quote(out, limit.line, "the limit on %s is %s%s%s.", what, bytes(lack, limit.value),
                  used ? ", and the process had " : "", used ? bytes(lack, used) : "");
    verdict_advise(out,
                   "Lift the limit with `ulimit -%c unlimited`: a JVM reserves far more than "
                   "it uses.",
                   option);
    return conclude(lack, "rlimit", used ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM,
                    verdict_format(out, "the process reached its limit on %s", what));
}

static bool hit_rlimits(const shortage *lack) {
    const crash_host *host = lack->host;
    uint64_t size = MAX(host->virtual_size.value, mapped_bytes(lack->log, false));
    return hit_rlimit(lack, host->address_space_limit, size, "address space", 'v') ||
           hit_rlimit(lack, host->data_limit, mapped_bytes(lack->log, true), "data", 'd');
}

static bool hit_task_limit(const shortage *lack) {
    const crash_host *host = lack->host;
    const struct {
        crash_figure limit;
        uint64_t used;
        const char *name;
    } limits[] = {
        {host->cgroup_task_limit, host->cgroup_tasks.value, "the container's pids.max"},
        {host->process_limit, lack->log->threads->len, "ulimit -u"},
        {host->threads_max, lack->log->threads->len, "kernel.threads-max"},
        {host->pid_max, lack->log->threads->len, "kernel.pid_max"},
    };
    for (size_t i = 0; lack->is_for_thread && i < G_N_ELEMENTS(limits); i++) {
        crash_figure limit = limits[i].limit;
        if (!is_limited(limit) || !is_near(limits[i].used, limit.value))
            continue;
        verdict *out = lack->out;
        verdict_quote(out, limit.line, "%s allows %s threads, and there were %s.", limits[i].name,
                      verdict_count(out, limit.value), verdict_count(out, limits[i].used));
        verdict_advise(out, "Raise %s.", limits[i].name);
        return conclude(lack, "thread_limit", CONFIDENCE_HIGH, "the limit on threads was reached");
    }
    return false;
}

static bool hit_page_file(const shortage *lack) {
    crash_figure total = lack->host->page_file, left = lack->host->free_page_file;
    if (!crash_known(left) || left.value > lack->wanted + total.value / 20)
        return false;
    verdict_quote(lack->out, left.line,
                  "of the %s that memory and page file can back, %s was left.",
                  bytes(lack, total.value), bytes(lack, left.value));
    share_out(lack, total.value);
    bool has_page_file = total.value > lack->host->memory.value + 64 * MIB;
    verdict_advise(lack->out, has_page_file ? "Enlarge the page file, and leave it room on disk."
                                            : "Give Windows a page file: it has none.");
    return conclude(lack, "page_file",
                    left.value > lack->wanted + total.value / 100 ? CONFIDENCE_MEDIUM
                                                                  : CONFIDENCE_HIGH,
                    "Windows had committed all of its memory and page file");
}

static bool hit_physical_memory(const shortage *lack) {
    const crash_host *host = lack->host;
    crash_figure left =
        crash_known(host->available_memory) ? host->available_memory : host->free_memory;
    uint64_t room = left.value + host->free_swap.value;
    if (!crash_known(left) || crash_known(host->page_file) ||
        room > lack->wanted + host->memory.value / 50)
        return false;
    verdict *out = lack->out;
    verdict_quote(out, left.line, "of %s of memory, %s was %s.", bytes(lack, host->memory.value),
                  bytes(lack, left.value),
                  crash_known(host->available_memory) ? "available" : "free");
    if (crash_known(host->free_swap))
        verdict_quote(out, host->free_swap.line, "%s.",
                      host->swap.value ? verdict_format(out, "of %s of swap, %s was free",
                                                        bytes(lack, host->swap.value),
                                                        bytes(lack, host->free_swap.value))
                                       : "there is no swap");
    if (host->ballooned.value)
        verdict_quote(out, host->ballooned.line, "the hypervisor had taken memory back.");
    share_out(lack, host->memory.value);
    verdict_advise(out, "Add memory or swap.");
    return conclude(lack, "physical_memory",
                    crash_known(host->available_memory) ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM,
                    lack->wanted > host->memory.value ? "it asked for more than the machine has"
                                                      : "the machine had too little memory left");
}

static bool hit_cgroup(const shortage *lack) {
    crash_figure limit = lack->host->cgroup_limit, used = lack->host->cgroup_usage;
    if (!is_limited(limit) || !is_near(used.value + lack->wanted, limit.value))
        return false;
    verdict_quote(lack->out, limit.line, "the container may use %s, and was using %s.",
                  bytes(lack, limit.value), bytes(lack, used.value));
    verdict_advise(lack->out, "Raise the container's limit, or size the heap from it with "
                              "-XX:MaxRAMPercentage=70 in place of -Xmx and -Xms.");
    return conclude(lack, "cgroup", CONFIDENCE_MEDIUM, "the container was at its memory limit");
}

static bool hit_address_space(const shortage *lack) {
    if (crash_log_pointer_size(lack->log) != 4)
        return false;
    verdict_quote(lack->out, lack->log->jvm.line,
                  "a 32-bit JVM has 2 to 4 GiB of addresses for everything.");
    verdict_advise(lack->out, "Use a 64-bit JVM. Until then, lower -Xmx and -Xss.");
    return conclude(lack, "address_space", CONFIDENCE_MEDIUM, "the 32-bit address space was full");
}

/* The log does not give vm.overcommit_memory. But only in mode 2 does the kernel hold the total
 * below the limit, and refuse a request while memory is free. */
static bool hit_commit_limit(const shortage *lack) {
    crash_figure limit = lack->host->commit_limit, used = lack->host->committed;
    if (!crash_known(limit) || used.value > limit.value ||
        !is_near(used.value + lack->wanted, limit.value))
        return false;
    verdict_quote(lack->out, limit.line, "the kernel's commit limit is %s.",
                  bytes(lack, limit.value));
    verdict_quote(lack->out, used.line, "processes had committed %s of that.",
                  bytes(lack, used.value));
    verdict_advise(lack->out, "Check `sysctl vm.overcommit_memory`. If it is 2, set it to 0, raise "
                              "vm.overcommit_ratio, or add swap.");
    return conclude(lack, "overcommit", CONFIDENCE_MEDIUM,
                    "the kernel refused to overcommit, though memory was free");
}

/* Solaris's malloc grows only by brk, upwards, until it meets the heap. */
static bool hit_java_heap(const shortage *lack) {
    const crash_jvm *jvm = &lack->log->jvm;
    if (!crash_has_any(jvm->os, "solaris|aix") ||
        crash_has(lack->log->error.message.text, "mmap") ||
        !crash_has_any(jvm->oops_mode.text, "32-bit|Zero based"))
        return false;
    verdict_quote(lack->out, jvm->oops_mode, "the C heap has only the %s below the Java heap.",
                  bytes(lack, jvm->heap.start));
    verdict_advise(lack->out, "Move the Java heap up with -XX:HeapBaseMinAddress=32g.");
    return conclude(lack, "compressed_oops", CONFIDENCE_MEDIUM,
                    "the C heap grew up to the base of the Java heap");
}

static bool hit_unseen_limit(const shortage *lack) {
    const crash_host *host = lack->host;
    verdict *out = lack->out;
    crash_figure left =
        crash_known(host->available_memory) ? host->available_memory : host->free_memory;
    if (crash_known(left))
        verdict_quote(out, left.line, "the machine still had %s.", bytes(lack, left.value));
    out->doubt = crash_known(left) ? "none of the limits that it shows was reached."
                                   : "it lacks the figures on memory and limits.";
    if (!lack->is_for_thread) {
        verdict_advise(out, "Check free memory and swap, `ulimit -v -d`, the container's limit and "
                            "`sysctl vm.overcommit_memory vm.max_map_count`.");
        if (crash_has_any(lack->log->jvm.oops_mode.text, "32-bit|Zero based"))
            verdict_advise(out, "The Java heap may block the C heap's growth: move it up with "
                                "-XX:HeapBaseMinAddress=32g.");
        return conclude(lack, NULL, CONFIDENCE_LOW, "the system refused it memory");
    }
    if (is_limited(host->process_limit))
        verdict_quote(out, host->process_limit.line,
                      "ulimit -u allows %s threads, in all of this user's processes together.",
                      verdict_count(out, host->process_limit.value));
    verdict_advise(out, "Count the user's threads with `ps -L -u USER | wc -l`, and compare "
                        "`ulimit -u` and the container's pids.max.");
    if (lack->log->jvm.is_starting)
        verdict_advise(out, "In a container, update Docker or runc: old seccomp rules refuse the "
                            "clone3 call with which glibc 2.34 and later start threads.");
    return conclude(lack, NULL, CONFIDENCE_LOW, "the system refused it a thread");
}

static cause *const causes[] = {
    hit_malloc_limit, hit_map_count,       hit_task_limit,   hit_rlimits,
    hit_page_file,    hit_physical_memory, hit_cgroup,       hit_address_space,
    hit_commit_limit, hit_java_heap,       hit_unseen_limit,
};

/* The name that most threads have, but for its digits. */
static const char *commonest_thread_name(const crash_log *log, guint *most, verdict *out) {
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *commonest = NULL;
    for (EACH_ITEM(crash_thread, each, log->threads)) {
        const char *name = each->name ? each->name : "";
        char *family = g_strndup(name, strcspn(name, "0123456789"));
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, family)) + 1;
        g_hash_table_insert(counts, family, GUINT_TO_POINTER(count));
        if (count > *most) {
            *most = count;
            commonest = name;
        }
    }
    return verdict_keep(out, commonest);
}

static void blame_threads(const shortage *lack) {
    const GArray *threads = lack->log->threads;
    verdict *out = lack->out;
    guint most = 0;
    const char *name = commonest_thread_name(lack->log, &most, out);
    verdict_cite(out, g_array_index(threads, crash_thread, 0).line,
                 "there are %s threads, each with a stack; %s have names like \"%s\".",
                 verdict_count(out, threads->len), verdict_count(out, most), name);
    verdict_advise(out, "Find the pool that is never shut down, or has no bound: "
                        "`inquest threads --pid PID` groups a live JVM's threads.");
    conclude(lack, "thread_leak", CONFIDENCE_MEDIUM,
             verdict_format(out, "%s threads had piled up", verdict_count(out, threads->len)));
    out->blame = BLAME_APPLICATION;
    out->doubt = NULL;
}

static void weigh_compiler(const shortage *lack) {
    crash_line task = lack->log->jvm.task;
    if (lack->wanted < 128 * MIB) {
        verdict_quote(lack->out, task,
                      "the request came from a compilation, which is probably only the victim.");
        return;
    }
    verdict_quote(lack->out, task, "one compilation asked for all of that.");
    lack->out->suspect = compiled_method(lack->log, lack->out);
    if (lack->out->suspect)
        advise_exclusion(lack->out->suspect, lack->out);
    conclude(lack, "compiler_arena", CONFIDENCE_MEDIUM, "one compilation grew without bound");
    lack->out->blame = BLAME_JIT;
    lack->out->doubt = NULL;
}

bool judge_native_memory(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    if (log->error.kind != CRASH_NATIVE_OOM)
        return false;
    const crash_line *message = &log->error.message;
    shortage lack = {log, &log->host, log->error.wanted_bytes.value,
                     crash_has(message->text, "Cannot create") && crash_has(message->text, "hread"),
                     out};
    if (lack.wanted)
        verdict_quote(out, *message, "a request for %s failed.", bytes(&lack, lack.wanted));
    else if (message->number)
        verdict_quote(out, *message, "%s",
                      lack.is_for_thread ? "the JVM could not start a thread of its own."
                                         : "the JVM could not get what it needed.");
    for (cause *const *each = causes; !(*each)(&lack); each++) {
    }
    if (log->threads->len >= MANY_THREADS)
        blame_threads(&lack);
    else if (log->jvm.task.number && crash_has(message->text, "Chunk"))
        weigh_compiler(&lack);
    return true;
}

bool judge_java_memory(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    const char *label = "OutOfMemory encountered: ";
    if (!crash_has(log->error.message.text, label))
        return false;
    const char *what = strstr(log->error.message.text, label) + strlen(label);
    bool is_metaspace = crash_has_any(what, "Metaspace|class space|PermGen");
    crash_figure limit =
        is_metaspace ? crash_option_size(log, "-XX:MaxMetaspaceSize=") : crash_max_heap(log);
    verdict_quote(out, log->error.message,
                  "nothing crashed: -XX:+CrashOnOutOfMemoryError stopped the JVM.");
    if (crash_known(limit))
        verdict_cite(out, limit.line, "the limit is %s.", verdict_bytes(out, limit.value));
    cite_callers(about, out);
    out->cause = is_metaspace ? "metaspace" : "heap";
    if (is_metaspace) {
        verdict_advise(out, "Look for class loaders that stay reachable, with "
                            "`jcmd PID VM.classloader_stats`, or raise -XX:MaxMetaspaceSize.");
    } else {
        verdict_advise(out, "Add -XX:+HeapDumpOnOutOfMemoryError, and give the dump to "
                            "`inquest leaks`. If nothing leaks, raise -Xmx.");
    }
    return verdict_decide(out, VERDICT_java_out_of_memory, BLAME_MEMORY_LIMITS, CONFIDENCE_HIGH,
                          "The program ran into an OutOfMemoryError: %s", what);
}
