#include "snapshot/why.h"
#include "cli/heaps.h"
#include "cli/wrong_files.h"
#include "snapshot/class_names.h"
#include "snapshot/fate.h"

static char *at;

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("at", 0, &at, "WHEN", "The moment of a trace (default end)"),
    CLI_WEAK_OPTION,
    CLI_VALUES_OPTION,
    G_OPTION_ENTRY_NULL,
};

/* How much an operand looks like the file. A class may have the name of a directory. */
static int file_likeness(const char *operand) {
    if (g_str_equal(operand, "-") ||
        (g_file_test(operand, G_FILE_TEST_EXISTS) && !g_file_test(operand, G_FILE_TEST_IS_DIR)))
        return 2;
    return g_regex_match_simple("\\.(inq|hprof|bin|gz|zst)$", operand, G_REGEX_RAW, 0);
}

static bool parse_id(const char *text, guint64 *id) {
    bool is_hex = g_ascii_strncasecmp(text, "0x", 2) == 0;
    return g_ascii_string_to_unsigned(text + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0, G_MAXUINT64, id,
                                      NULL);
}

static int explain_class(cli_call *call, const heap_source *source, const char *subject) {
    const snapshot *heap = source->heap;
    g_autofree char *problem = NULL;
    const char *name = class_name_resolve(heap, subject, &problem);
    if (!name)
        return cli_fail(call, "%s: %s", source->path, problem);
    g_autoptr(root_paths) paths = paths_find(heap);
    g_autoptr(root_paths) before = source->before ? paths_find(source->before) : NULL;
    report_finding *first = why_class(before, paths, name, call->report);
    if (source->dump && report_has_finding(call->report, "holder"))
        cli_advise_recording(source->dump, first, name);
    return CLI_DONE;
}

static int explain_object(cli_call *call, const heap_source *source, const char *subject,
                          uint64_t id) {
    const snapshot *heap = source->heap;
    snapshot_node node = source->dump ? snapshot_find(heap, id) : 0;
    if (source->dump ? !node : !fate_report(heap, source->known, id, call->report))
        return cli_fail(call,
                        "%s has no object %s: `inquest heap` and `inquest why CLASS` show ids",
                        source->path, subject);
    if (node) {
        g_autoptr(root_paths) paths = paths_find(heap);
        report_finding *first = why_object(paths, node, call->report);
        if (paths->sort[node])
            cli_advise_recording(source->dump, first, snapshot_shape_of(heap, node)->title);
    }
    return CLI_DONE;
}

static int run(cli_call *call) {
    guint last = g_strv_length(call->operands) - 1;
    bool files_come_last = file_likeness(call->operands[last]) >= file_likeness(call->operands[0]);
    g_autofree char **paths = g_new0(char *, last + 1);
    memcpy(paths, call->operands + files_come_last, last * sizeof *paths);
    const char *subject = call->operands[files_come_last ? 0 : last];
    heap_source source;
    if (!cli_check_kinds(call, &cli_why, paths) || !cli_open_heaps(call, paths, at, NULL, &source))
        return CLI_FAILED;
    guint64 id;
    bool is_id = parse_id(subject, &id);
    call->report =
        report_new("%s%s in %s", is_id ? "Object " : "What holds ", subject, source.path);
    cli_report_moments(&source, call->report);
    int status =
        is_id ? explain_object(call, &source, subject, id) : explain_class(call, &source, subject);
    if (status == CLI_FAILED)
        g_clear_pointer(&call->report, report_free);
    return cli_close_heaps(call, &source, status);
}

const cli_command cli_why = {
    .name = "why",
    .operands = "CLASS|ID TRACE|DUMP [LATER-DUMP]",
    .summary = "Show what keeps a class's instances or one object alive, and who stored it",
    .details =
        "CLASS may be a simple name. For an ID in a trace it also shows the object's history\n"
        "and its death. WHEN is " MOMENT_FORMS ".",
    .examples = "  inquest why Order app.inq\n"
                "  inquest why 8412907 app.inq --at 30s\n"
                "  inquest why 'HashMap$Node' java_pid4242.hprof\n"
                "  inquest why 0x7ff4a1c08 java_pid4242.hprof --values\n",
    .options = options,
    .operand_count = 2,
    .takes_more = true,
    .reports = true,
    .run = run,
};
