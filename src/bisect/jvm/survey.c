#include "bisect/jvm/survey.h"

#include "process/patterns.h"

static void free_flag(void *data) {
    vm_flag *flag = data;
    g_free(flag->value);
    g_free(flag);
}

GHashTable *vm_flags_read(const char *text) {
    GHashTable *flags = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_flag);
    g_autoptr(GRegex) line =
        pattern_new("^ *\\w+ (\\w+) +:?= (.*?) *\\{([\\w ]+)\\}[^=\\n]*$", NULL);
    for (EACH_MATCH(match, line, text)) {
        g_autofree char *kind = g_match_info_fetch(match, 3);
        vm_flag flag = {g_match_info_fetch(match, 2),
                        strstr(kind, "diagnostic")     ? "-XX:+UnlockDiagnosticVMOptions"
                        : strstr(kind, "experimental") ? "-XX:+UnlockExperimentalVMOptions"
                                                       : NULL};
        g_hash_table_insert(flags, g_match_info_fetch(match, 1), g_memdup2(&flag, sizeof flag));
    }
    return flags;
}

typedef struct reading {
    vm_survey *survey;
    GHashTable *by_name;
    GRegex *event, *hidden, *refusal;
    guint64 latest_start;
} reading;

/* A hidden class has another name in each run, so a pattern stands for all like it. */
static vm_method *method_named(reading *self, const char *printed) {
    g_autofree char *general =
        g_regex_replace_literal(self->hidden, printed, -1, 0, "*::", 0, NULL);
    g_autoptr(GString) name = g_string_new(general);
    g_string_replace(name, "&lt;", "<", 0);
    g_string_replace(name, "&gt;", ">", 0);
    if (strpbrk(name->str, "&/,;()[]")) /* no CompileCommand can name it */
        return NULL;
    vm_method *method = g_hash_table_lookup(self->by_name, name->str);
    if (!method) {
        method = g_new(vm_method, 1);
        *method = (vm_method){g_strdup(name->str), .callees = g_ptr_array_new()};
        g_hash_table_insert(self->by_name, method->name, method);
        g_ptr_array_add(self->survey->methods, method);
    }
    return method;
}

/* Compiler threads take turns in the log. An inlined call belongs to its thread's latest task. */
static void read_compilations(reading *self, const char *log) {
    enum {
        WRITER = 1,
        TIER,
        METHOD,
        CALLEE,
        DECISION
    };
    g_autoptr(GHashTable) tasks = g_hash_table_new(NULL, NULL);
    const char *writer = NULL;
    for (EACH_MATCH(match, self->event, log)) {
        g_auto(GStrv) groups = g_match_info_fetch_all(match);
        if (*groups[WRITER]) {
            writer = g_intern_string(groups[WRITER]);
        } else if (*groups[METHOD]) {
            vm_method *method = method_named(self, groups[METHOD]);
            bool is_c1 = *groups[TIER] >= '1' && *groups[TIER] <= '3';
            if (method)
                *(is_c1 ? &method->by_c1 : &method->by_c2) = true;
            g_hash_table_insert(tasks, (void *)writer, method);
        } else if (!g_regex_match(self->refusal, groups[DECISION], 0, NULL)) {
            vm_method *caller = g_hash_table_lookup(tasks, writer);
            vm_method *callee = caller ? method_named(self, groups[CALLEE]) : NULL;
            if (callee && callee != caller && !g_ptr_array_find(caller->callees, callee, NULL))
                g_ptr_array_add(caller->callees, callee);
        }
    }
}

/* Ours come last, and begin with this one. */
static void read_options(vm_survey *self, const char *log) {
    g_autofree char *flags = pattern_first("^<flags>\\n(.*)", log, 1);
    g_autofree char *arguments = pattern_first("^<args>\\n(.*) -XX:ErrorFile=", log, 1);
    g_autofree char *all = g_strconcat(flags ? flags : "", " \n ", arguments, NULL);
    g_auto(GStrv) words = g_strsplit(all, " ", -1);
    bool is_from_file = true; /* as .hotspotrc has them, without -XX: */
    for (char **word = words; *word; word++) {
        is_from_file &= **word != '\n';
        g_autofree char *option = g_strconcat(is_from_file && **word ? "-XX:" : "", *word, NULL);
        if (g_str_has_prefix(option, "-XX:") &&
            !g_ptr_array_find_with_equal_func(self->options, option, g_str_equal, NULL))
            g_ptr_array_add(self->options, g_steal_pointer(&option));
    }
}

static void read_log(reading *self, const char *log) {
    vm_survey *survey = self->survey;
    g_autofree char *start = pattern_first("^<hotspot_log .*time_ms='(\\d+)'", log, 1);
    if (!start)
        return;
    survey->logs++;
    g_autofree char *home = pattern_first("^java\\.home=(.*)", log, 1);
    survey->is_mixed |= survey->home && g_strcmp0(survey->home, home) != 0;
    read_options(survey, log);
    read_compilations(self, log);
    if (g_ascii_strtoull(start, NULL, 10) < self->latest_start)
        return;
    g_autoptr(GHashTable) flags = vm_flags_read(log);
    if (g_hash_table_size(flags) < g_hash_table_size(survey->flags) / 2) /* it died early */
        return;
    self->latest_start = g_ascii_strtoull(start, NULL, 10);
    g_free(survey->home);
    g_free(survey->version);
    g_hash_table_unref(survey->flags);
    survey->home = g_steal_pointer(&home);
    survey->version = pattern_first("^<info>\\n.* JRE .*\\((.+?)\\), built on", log, 1);
    survey->flags = g_steal_pointer(&flags);
}

bool vm_method_is_jdks(const vm_method *method) {
    static const char *const packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    for (size_t i = 0; i < G_N_ELEMENTS(packages); i++) {
        if (g_str_has_prefix(method->name, packages[i]))
            return true;
    }
    return false;
}

static int rank_of(const vm_method *method) {
    return 3 * vm_method_is_jdks(method) + (method->by_c2 ? 0 : method->by_c1 ? 1 : 2);
}

static int by_rank(const void *first, const void *second) {
    const vm_method *one = *(vm_method *const *)first;
    const vm_method *other = *(vm_method *const *)second;
    return rank_of(one) != rank_of(other) ? rank_of(one) - rank_of(other)
                                          : strcmp(one->name, other->name);
}

static void free_method(void *data) {
    vm_method *method = data;
    g_ptr_array_unref(method->callees);
    g_free(method->name);
    g_free(method);
}

vm_survey *vm_survey_read(const char *directory) {
    vm_survey *survey = g_new(vm_survey, 1);
    *survey = (vm_survey){.flags = vm_flags_read(""),
                          .options = g_ptr_array_new_with_free_func(g_free),
                          .methods = g_ptr_array_new_with_free_func(free_method)};
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GRegex) event =
        pattern_new("^<writer thread='(\\d+)'|"
                    "^ *\\d+ +\\d+ [ %s!b]+([0-4]?) +(\\S+::\\S+) (?:@ \\d+ )?\\(\\d+ bytes\\) *$|"
                    "^[ s!m]+@ \\d+ +(\\S+::\\S+) \\(\\d+ bytes\\)( ?.*)\\n",
                    NULL);
    g_autoptr(GRegex) hidden =
        pattern_new("(?:(?<=\\$\\$Lambda)\\$\\d+)?/(?:0x)?[[:xdigit:]]+::", NULL);
    g_autoptr(GRegex) refusal = pattern_new(
        "fail|too |exclud|not? |n&apos;t|never|unloaded|virtual|disallowed|already|&[lg]t;", NULL);
    reading self = {survey, by_name, event, hidden, refusal, 0};
    g_autoptr(GDir) logs = g_dir_open(directory, 0, NULL);
    for (const char *name; logs && (name = g_dir_read_name(logs));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        g_autofree char *log = NULL;
        if (g_file_get_contents(path, &log, NULL, NULL))
            read_log(&self, log);
    }
    g_ptr_array_sort(survey->methods, by_rank);
    return survey;
}

void vm_survey_free(vm_survey *self) {
    g_free(self->home);
    g_free(self->version);
    g_hash_table_unref(self->flags);
    g_ptr_array_unref(self->options);
    g_ptr_array_unref(self->methods);
    g_free(self);
}

const char *vm_survey_value(const vm_survey *self, const char *flag) {
    const vm_flag *found = g_hash_table_lookup(self->flags, flag);
    return found ? found->value : NULL;
}

bool vm_survey_is_on(const vm_survey *self, const char *flag) {
    return g_strcmp0(vm_survey_value(self, flag), "true") == 0;
}
