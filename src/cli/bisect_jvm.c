#include "bisect/jvm/search.h"
#include "cli/bisecting.h"
#include "process/words.h"

static const GOptionEntry options[] = {BISECTING_OPTIONS, {0}};

static int run(cli_call *call) {
    const char *const *test = AS_WORDS(call->command);
    /* A class path, or a build tool's project, may be just the current directory. */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    add_words(builder, test);
    g_strv_builder_add_many(builder, ".", g_getenv("CLASSPATH"), NULL);
    g_auto(GStrv) inputs = g_strv_builder_end(builder);
    bisecting *session =
        bisecting_begin(call, &(bisecting_plan){test, WORD_LIST("jvm"), AS_WORDS(inputs),
                                                .chatter = VM_CHATTER, .refusal = VM_REFUSAL});
    if (!session)
        return CLI_FAILED;
    call->report = report_new("The JVM's part in the failure");
    return bisecting_end(session, call,
                         vm_search(session->search, test, session->directory, call->report));
}

const cli_command cli_bisect_jvm = {
    .name = "bisect jvm",
    .operands = "-- COMMAND...",
    .summary = "Find the part of the JVM that a failure needs, and a workaround",
    .details =
        "Runs COMMAND with the interpreter, with C1 only, with other collectors and without one\n"
        "feature after another. If the failure needs the JIT, it finds the method and the\n"
        "optimisation. COMMAND may be java, or a script or build tool that starts it.",
    .examples = "  inquest bisect jvm -- java -cp app.jar com.example.Main\n"
                "  inquest bisect jvm --timeout 30s -- java -jar hangs.jar\n"
                "  inquest bisect jvm --match 'expected:' -- mvn -q test -Dtest=SumTest\n",
    .options = options,
    .reports = true,
    .needs_command = true,
    .run = run,
};
