/* The SUMMARY and SYSTEM sections: the machine, its memory and its limits. */
#include "crash/parse/parser.h"

/* [name, ]CPU, 8 cores, 7G, OS */
static void take_host(parser *self, slice rest) {
    slice before;
    if (!slice_cut(&rest, " cores, ", &before))
        return;
    const char *end = g_strrstr_len(before.start, (gssize)before.length, ", ");
    if (!end)
        return;
    const char *comma = g_strrstr_len(before.start, end - before.start, ", ");
    self->log->host.cpu = parser_keep(self, slice_between(comma ? comma + 1 : before.start, end));
}

static void take_model_name(parser *self, slice rest) {
    if (!self->log->host.cpu)
        self->log->host.cpu = parser_keep(self, scan_after(rest, ":"));
}

static void take_uptime(parser *self, slice rest) {
    double seconds;
    if (scan_seconds(&rest, &seconds))
        parser_set(self, &self->log->jvm.uptime, (uint64_t)(seconds * 1e9));
}

static void take_time(parser *self, slice rest) {
    take_uptime(self, scan_after(rest, "elapsed time:"));
}

static void take_end(parser *self, slice rest) {
    self->log->is_complete = rest.length == 0;
}

static void take_last_line(parser *self, slice rest) {
    self->log->is_complete = slice_contains(rest, " seconds");
    take_uptime(self, rest);
}

/* ...label 7502M (840M free) */
static void take_total_and_free(parser *self, slice rest, const char *label, crash_figure *total,
                                crash_figure *free) {
    uint64_t size;
    rest = scan_after(rest, label);
    if (!scan_size(&rest, &size))
        return;
    parser_set(self, total, size);
    if (slice_cut(&rest, "(", NULL) && scan_size(&rest, &size))
        parser_set(self, free, size);
}

static void take_memory(parser *self, slice rest) {
    crash_host *host = &self->log->host;
    if (!slice_contains(rest, " page, "))
        return;
    parser_set_after(self, &host->page_size, "Memory:", scan_size);
    take_total_and_free(self, rest, "physical", &host->memory, &host->free_memory);
    /* What Windows called swap, up to JDK 10, is memory and page file together. */
    if (crash_is(self->log->jvm.os, "windows"))
        take_total_and_free(self, rest, "swap", &host->page_file, &host->free_page_file);
    else
        take_total_and_free(self, rest, "swap", &host->swap, &host->free_swap);
}

static void take_page_file(parser *self, G_GNUC_UNUSED slice rest) {
    parser_set_after(self, &self->log->host.free_page_file, "AvailPageFile size", scan_size);
}

static void take_limits(parser *self, G_GNUC_UNUSED slice rest) {
    crash_host *host = &self->log->host;
    parser_set_after(self, &host->process_limit, " NPROC ", scan_size);
    parser_set_after(self, &host->address_space_limit, " AS ", scan_size);
    parser_set_after(self, &host->data_limit, " DATA ", scan_size);
}

static bool take_huge_pages(parser *self, slice line) {
    if (!slice_contains(line, "madvise"))
        return false;
    self->log->host.huge_pages = parser_line(self);
    self->list = NULL;
    return true;
}

/* The value is on this line or the next. */
static void take_huge_pages_heading(parser *self, slice rest) {
    take_huge_pages(self, rest);
}

const parser_rule parser_system_rules[] = {
    {"Host: ", .parse = take_host},
    {"Time: ", .parse = take_time, LINE_AT(jvm.time)},
    {"time: ", LINE_AT(jvm.time)},
    {"elapsed time:", .parse = take_last_line},
    {"END.", .parse = take_end},
    {"vm_info:", .parse = parser_vm_info, LINE_AT(jvm.built)},
    {"uname:", LINE_AT(host.uname)},
    {"OS:Bsduname:", LINE_AT(host.uname)},
    {"OS:uname:", LINE_AT(host.uname)},
    {"rlimit", .parse = take_limits},
    {"CPU:", LINE_AT(host.cpu_features)},
    {"model name", .parse = take_model_name},
    {"CPU implementer", LINE_AT(host.foreign_cpu)},
    {"Memory:", .parse = take_memory},
    {"TotalPageFile size", .parse = take_page_file, SIZE_AT(host.page_file)},
    {"current process commit charge (\"private bytes\")", SIZE_AT(host.resident)},
    {"Resident Set Size:", SIZE_AT(host.resident)},
    {"Virtual Size:", SIZE_AT(host.virtual_size)},
    {"Swapped out:", SIZE_AT(host.swapped_out)},
    {"MemTotal:", SIZE_AT(host.memory)},
    {"MemFree:", SIZE_AT(host.free_memory)},
    {"MemAvailable:", SIZE_AT(host.available_memory)},
    {"SwapTotal:", SIZE_AT(host.swap)},
    {"SwapFree:", SIZE_AT(host.free_swap)},
    {"CommitLimit:", SIZE_AT(host.commit_limit)},
    {"Committed_AS:", SIZE_AT(host.committed)},
    {"HardwareCorrupted:", SIZE_AT(host.bad_memory)},
    {"HugePages_Total:", SIZE_AT(host.explicit_huge_pages)},
    {"guest.mem.ballooned =", SIZE_AT(host.ballooned)},
    {"memory_limit_in_bytes:", SIZE_AT(host.cgroup_limit)},
    {"memory_limit:", SIZE_AT(host.cgroup_limit)},
    {"memory_usage_in_bytes:", SIZE_AT(host.cgroup_usage)},
    {"memory_usage:", SIZE_AT(host.cgroup_usage)},
    {"maximum number of tasks:", SIZE_AT(host.cgroup_task_limit)},
    {"current number of tasks:", SIZE_AT(host.cgroup_tasks)},
    {"/proc/sys/vm/max_map_count", SIZE_AT(host.max_map_count)},
    {"/proc/sys/kernel/threads-max", SIZE_AT(host.threads_max)},
    {"/proc/sys/kernel/pid_max", SIZE_AT(host.pid_max)},
    {"/sys/kernel/mm/transparent_hugepage/enabled:", .parse = take_huge_pages_heading,
     .list = take_huge_pages},
    {0},
};
