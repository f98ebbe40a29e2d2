/* A crash log's copy: the machine, its memory and its limits. */
#include "crash/parse/parser.h"
#include "redact/crash_logs.h"

#define SIZE "(\\d+[kKMG]?|infinity)"

/* Each figure that the parser knows by a title, as that title and a number. */
static void write_figures(redactor *self, const crash_log *log, const parser_rule *rules) {
    for (const parser_rule *rule = rules; rule->title; rule++) {
        const crash_figure *figure = G_STRUCT_MEMBER_P(log, rule->size_at);
        if (!rule->size_at || rule->parse || !crash_known(*figure))
            continue;
        const char *text = figure->line.text;
        if (!g_str_has_prefix(text, rule->title) && !g_ascii_isdigit(*text))
            continue;
        fprintf(self->out, "%s%s ", rule->title,
                strchr(":=", strchr(rule->title, 0)[-1]) ? "" : ":");
        if (figure->value == CRASH_UNLIMITED)
            fputs("unlimited\n", self->out);
        else if (figure->value % 1024 == 0 && shape_start(self, text, ".*\\d ?[kKM]"))
            fprintf(self->out, "%" PRIu64 " kB\n", figure->value >> 10);
        else
            fprintf(self->out, "%" PRIu64 "\n", figure->value);
    }
}

static void write_memory(redactor *self, const crash_log *log) {
    const crash_host *host = &log->host;
    write_figures(self, log, parser_process_rules);
    write_figures(self, log, parser_system_rules);
    shape_write(self, host->page_size.line.text,
                "Memory: \\d+k page, (system-wide )?physical \\d+[kM]( ?\\(\\d+[kM] free\\))?"
                "(, swap \\d+[kM] ?\\(\\d+[kM] free\\))?");
    shape_write(self, host->page_file.line.text,
                "TotalPageFile size \\d+M \\(AvailPageFile size \\d+M\\)");
    const crash_figure *limit =
        crash_known(host->address_space_limit) ? &host->address_space_limit : &host->process_limit;
    shape_write(self, limit->line.text,
                "rlimit( \\(soft/hard\\))?:( "
                "(STACK|CORE|NPROC|NOFILE|AS|CPU|DATA|FSIZE|MEMLOCK|THREADS) " SIZE "(/" SIZE
                ")? ?,?)+");
    const char *mode = host->huge_pages.text ? strchr(host->huge_pages.text, '[') : NULL;
    if ((mode = shape_start(self, mode, "\\[(always|madvise|never)\\]")))
        fprintf(self->out,
                "/sys/kernel/mm/transparent_hugepage/enabled: %s of always madvise never\n", mode);
}

static void write_times(redactor *self, const crash_jvm *jvm) {
    const char *time =
        shape_start(self, jvm->time.text, "[Tt]ime: \\w{3} \\w{3} +\\d+ [\\d:]{8} \\d{4}");
    if (time || crash_known(jvm->uptime))
        fprintf(self->out, "Time:%s", time ? time + strlen("Time:") : "");
    if (crash_known(jvm->uptime))
        fprintf(self->out, " elapsed time: %.6f seconds", (double)jvm->uptime.value / 1e9);
    const char *built = jvm->built.text ? strstr(jvm->built.text, ", built on ") : NULL;
    built = shape_start(
        self, built, ", built on (\\w{3} +\\d+ \\d{4} [\\d:]{8}|\\d{4}-\\d\\d-\\d\\dT[\\d:]{8}Z)");
    fputc('\n', self->out);
    if (built)
        fprintf(self->out, "vm_info: redacted%s\n", built);
}

void write_system_section(redactor *self, const crash_log *log) {
    const crash_host *host = &log->host;
    fputs("\n---------------  S Y S T E M  ---------------\n\n", self->out);
    const char *system = host->uname.text ? strstr(host->uname.text, "uname:") : NULL;
    shape_write(
        self, system,
        "uname: ?(Linux|Darwin|SunOS|AIX|FreeBSD|OpenBSD|NetBSD|DragonFly)( \\d[\\d.-]*\\d)?");
    const char *cpu = shape_start(
        self, host->cpu,
        "(\\d+th Gen "
        ")?(Intel|AMD|Genuine|Pentium|Hygon|Apple|VirtualApple|QEMU|Common|ARM|AArch64|POWER|x86_64"
        "|\"?(i?Mac|VMware|Parallels))[\\w ().,@/+\"-]*");
    if (cpu)
        fprintf(self->out, "model name: %s\n", cpu);
    shape_write(self, host->cpu_features.text,
                "CPU: ?total \\d+( \\([\\w ,]+\\))*( (family|model|stepping|microcode) \\w+)*(,? "
                "[a-z0-9][a-z0-9_.:]{1,17}\\b)*");
    shape_write(self, host->foreign_cpu.text, "CPU implementer\\s*: 0x[0-9a-f]+");
    if (host->preload.number)
        fputs("LD_PRELOAD=redacted\n", self->out);
    write_memory(self, log);
    write_times(self, &log->jvm);
}
