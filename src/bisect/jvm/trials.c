#include "bisect/jvm/trials.h"
#include "bisect/subset.h"
#include "process/files.h"
#include "process/words.h"

enum {
    INTERPRETER_SLOWNESS = 10,
    /* Beyond these JDK 8 ignores the variable, or its end, and does not say so. */
    JDK8_BYTES = 1023,
    JDK8_OPTIONS = 63,
};

static void add_options(GStrvBuilder *options, const char *text) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    add_words(options, AS_WORDS(words));
}

static void add_path(GStrvBuilder *options, const char *flag, const vm_lab *lab, const char *name) {
    g_autofree char *option = g_strdup_printf("-XX:%s=%s/%s", flag, lab->directory, name);
    g_strv_builder_add(options, option);
}

/* A JVM reads one such file, so ours takes in the user's. */
static void add_commands(GStrvBuilder *options, const vm_lab *lab, const char *commands) {
    const char *their_path = vm_survey_value(lab->jvm, "CompileCommandFile");
    g_autofree char *theirs = NULL;
    if (their_path)
        g_file_get_contents(their_path, &theirs, NULL, NULL);
    g_autofree char *text = g_strconcat("quiet\n", commands, theirs, "\n", NULL);
    g_autofree char *path = g_build_filename(lab->directory, "commands", NULL);
    GError *error = NULL;
    if (!write_file(path, text, -1, 0600, &error))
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

static void pass_by_variable(const vm_lab *lab, char **options, bisect_trial *trial) {
    g_autoptr(GString) all = g_string_new(g_getenv("_JAVA_OPTIONS"));
    for (; *options; options++) {
        const char *quote = strchr(*options, '\'') ? "\"" : strpbrk(*options, " \t\"") ? "'" : "";
        g_string_append_printf(all, "%s%s%s%s", all->len ? " " : "", quote, *options, quote);
    }
    trial->prepare = is_too_long(lab, all->str) ? refuse : NULL;
    trial->environment = g_environ_setenv(g_get_environ(), "_JAVA_OPTIONS", all->str, TRUE);
}

static void pass_directly(const vm_lab *lab, char **options, bisect_trial *trial) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    for (unsigned i = 0; i < lab->options_end; i++)
        g_strv_builder_add(command, lab->command[i]);
    add_words(command, AS_WORDS(options));
    g_strv_builder_addv(command, (const char **)lab->command + lab->options_end);
    trial->command = g_strv_builder_end(command);
}

unsigned vm_options_end(const char *const *command) {
    static const char takes_value[] =
        "^(-cp|-classpath|-p|--(class-path|(upgrade-)?module-path|(add|limit)-modules|"
        "add-(exports|opens|reads)|patch-module|enable-native-access|source))$";
    if (!g_regex_match_simple("(^|/)java$", *command, G_REGEX_RAW, 0) || g_getenv("_JAVA_OPTIONS"))
        return 0;
    for (unsigned i = 1; command[i] && *command[i] != '@'; i++) {
        bool starts_jar =
            g_str_equal(command[i], "-jar") && command[i + 1] && *command[i + 1] != '-';
        if (starts_jar ||
            g_regex_match_simple("^([^-]|-m$|--module(=|$))", command[i], G_REGEX_RAW, 0))
            return i;
        i += command[i + 1] && g_regex_match_simple(takes_value, command[i], G_REGEX_RAW, 0);
    }
    return 0;
}

void vm_describe(const vm_lab *lab, const vm_experiment *experiment, bisect_trial *trial) {
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    add_path(options, "ErrorFile", lab, "hs_err%p.log");
    add_path(options, "ReplayDataFile", lab, "replay%p.log");
    add_path(options, "HeapDumpPath", lab, "heap.hprof");
    if (lab->jvm && lab->jvm->is_mixed)
        add_options(options, "-XX:+IgnoreUnrecognizedVMOptions");
    if (experiment->survey) {
        g_autofree char *directory = g_build_filename(lab->directory, experiment->survey, NULL);
        g_autofree char *name = g_build_filename(experiment->survey, "%p.log", NULL);
        g_mkdir_with_parents(directory, 0700);
        add_options(options, VM_SURVEY_OPTIONS);
        add_path(options, "LogFile", lab, name);
    }
    if (experiment->commands)
        add_commands(options, lab, experiment->commands);
    const char *own = experiment->options ? experiment->options : "";
    add_options(options, own);

    g_autofree char *content = g_strjoin("\n", own, experiment->survey ? experiment->survey : "",
                                         experiment->commands, NULL);
    *trial = (bisect_trial){
        .label = g_strdup(experiment->label ? experiment->label
                          : *own            ? own
                                            : "the command as it is"),
        .key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, content, -1),
        .slowness = experiment->is_interpreted ? INTERPRETER_SLOWNESS : 0,
    };
    g_auto(GStrv) words = g_strv_builder_end(options);
    (lab->options_end ? pass_directly : pass_by_variable)(lab, words, trial);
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
