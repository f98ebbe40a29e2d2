#include "bisect/vm_trials.h"
#include "bisect/scratch.h"
#include "bisect/subset.h"

enum {
    INTERPRETER_SLOWNESS = 10,
    /* Beyond these JDK 8 ignores the variable, or its end, and does not say so. */
    JDK8_BYTES = 1023,
    JDK8_OPTIONS = 63,
};

static void add_path(GString *options, const char *flag, const vm_lab *lab, const char *name) {
    g_autofree char *path = g_build_filename(lab->directory, name, NULL);
    const char *quote = strchr(path, '\'') ? "\"" : strpbrk(path, " \t\"") ? "'" : "";
    g_string_append_printf(options, " %s-XX:%s=%s%s", quote, flag, path, quote);
}

/* A JVM reads one such file, so ours takes in the user's. */
static void add_commands(GString *options, const vm_lab *lab, const char *commands) {
    const char *their_path = vm_survey_value(lab->jvm, "CompileCommandFile");
    g_autofree char *theirs = NULL;
    if (their_path)
        g_file_get_contents(their_path, &theirs, NULL, NULL);
    g_autofree char *text = g_strconcat("quiet\n", commands, theirs, "\n", NULL);
    g_autofree char *path = g_build_filename(lab->directory, "commands", NULL);
    GError *error = NULL;
    if (!scratch_write(path, text, -1, 0600, &error))
        bisect_stop(lab->search, error);
    add_path(options, "CompileCommandFile", lab, "commands");
}

static bool refuse(bisect_trial *trial) {
    g_free(trial->trouble);
    trial->trouble = g_strdup("JDK 8 reads only 1,023 bytes of _JAVA_OPTIONS");
    return false;
}

static bool is_too_long(const vm_lab *lab, const char *options) {
    g_auto(GStrv) words = g_strsplit(options, " ", -1);
    return lab->jvm && lab->jvm->version && g_str_has_prefix(lab->jvm->version, "1.") &&
           (strlen(options) > JDK8_BYTES || g_strv_length(words) > JDK8_OPTIONS);
}

void vm_describe(const vm_lab *lab, const vm_experiment *experiment, bisect_trial *trial) {
    g_autoptr(GString) options = g_string_new(g_getenv("_JAVA_OPTIONS"));
    add_path(options, "ErrorFile", lab, "hs_err%p.log");
    add_path(options, "ReplayDataFile", lab, "replay%p.log");
    add_path(options, "HeapDumpPath", lab, "heap.hprof");
    if (lab->jvm && lab->jvm->is_mixed)
        g_string_append(options, " -XX:+IgnoreUnrecognizedVMOptions");
    if (experiment->survey) {
        g_autofree char *directory = g_build_filename(lab->directory, experiment->survey, NULL);
        g_autofree char *name = g_build_filename(experiment->survey, "%p.log", NULL);
        g_mkdir_with_parents(directory, 0700);
        g_string_append(options, " " VM_SURVEY_OPTIONS);
        add_path(options, "LogFile", lab, name);
    }
    if (experiment->commands)
        add_commands(options, lab, experiment->commands);
    const char *own = experiment->options ? experiment->options : "";
    g_string_append_printf(options, " %s", own);

    g_autofree char *content = g_strjoin("\n", own, experiment->survey ? experiment->survey : "",
                                         experiment->commands, NULL);
    *trial = (bisect_trial){
        .label = g_strdup(experiment->label ? experiment->label
                          : *own            ? own
                                            : "the command as it is"),
        .key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, content, -1),
        .prepare = is_too_long(lab, options->str) ? refuse : NULL,
        .environment =
            g_environ_setenv(g_get_environ(), "_JAVA_OPTIONS", g_strstrip(options->str), TRUE),
        .slowness = experiment->is_interpreted ? INTERPRETER_SLOWNESS : 0,
    };
}

vm_outcome vm_try(const vm_lab *lab, const vm_experiment *experiment,
                  bisect_verdict (*judge)(bisect_search *, bisect_trial *)) {
    g_auto(bisect_trial) trial = {0};
    vm_describe(lab, experiment, &trial);
    bisect_verdict verdict = judge(lab->search, &trial);
    return (vm_outcome){verdict, bisect_evidence_of(lab->search, trial.key)};
}

vm_survey *vm_read_survey(const vm_lab *lab, const char *survey) {
    g_autofree char *directory = g_build_filename(lab->directory, survey, NULL);
    return vm_survey_read(directory);
}

typedef struct panel {
    const vm_lab *lab;
    const GArray *switches;
} panel;

static void describe_switches(const bool *chosen, bisect_trial *trial, void *context) {
    const panel *self = context;
    g_autofree char *options = g_strdup("");
    unsigned count = 0;
    for (guint i = 0; i < self->switches->len; i++) {
        if (chosen[i])
            options = vm_options_join(options, g_array_index(self->switches, vm_switch, i).options);
        count += chosen[i];
    }
    g_autofree char *label =
        count > 2 ? g_strdup_printf("%u of %u options", count, self->switches->len) : NULL;
    vm_describe(self->lab,
                &(vm_experiment){label, options, .is_interpreted = strstr(options, "-Xint")},
                trial);
}

vm_switch vm_find_cure(const vm_lab *lab, GArray *switches) {
    bisect_things things = {switches->len, describe_switches, &(panel){lab, switches}};
    g_autoptr(GArray) members = bisect_find_subset(lab->search, &things, BISECT_PASSES).members;
    vm_switch cure = {0};
    for (guint i = 0; members && i < members->len; i++) {
        guint index = g_array_index(members, unsigned, i) - i;
        const vm_switch *part = &g_array_index(switches, vm_switch, index);
        g_autofree char *name = g_strconcat(i ? cure.name : "", i ? " or " : "", part->name, NULL);
        cure = (vm_switch){g_intern_string(name), vm_options_join(cure.options, part->options)};
        g_array_remove_index(switches, index);
    }
    return cure;
}
