/*
 * The culprits are found with `compileonly`, under which nothing else can step in. With `exclude`,
 * a method's caller or callee is often compiled in its place, and any hot callee seems to cure. So
 * `exclude` is searched only afterwards, culprits first, for the workaround.
 */
#include "bisect/jvm/methods.h"
#include "bisect/subset.h"

typedef struct command_search {
    const vm_lab *lab;
    const char *verb;
    const GPtrArray *names;
} command_search;

static bool compiles_only(const char *verb) {
    return g_str_equal(verb, "compileonly");
}

/* With no `compileonly` at all, everything would be compiled. */
static char *commands_for(const char *verb, const GPtrArray *names, const bool *chosen,
                          unsigned *count) {
    GString *commands = g_string_new(compiles_only(verb) ? "compileonly No::method\n" : "");
    *count = 0;
    for (guint i = 0; i < names->len; i++) {
        if (!chosen || chosen[i]) {
            g_string_append_printf(commands, "%s %s\n", verb, (const char *)names->pdata[i]);
            ++*count;
        }
    }
    return g_string_free(commands, FALSE);
}

static void describe_methods(const bool *chosen, bisect_trial *trial, void *context) {
    enum {
        FEW = 5
    };
    const command_search *self = context;
    unsigned count = 0;
    g_autofree char *commands = commands_for(self->verb, self->names, chosen, &count);
    g_autofree char *label =
        g_strdup_printf("%s for %u of %u methods", self->verb, count, self->names->len);
    vm_describe(self->lab,
                &(vm_experiment){label, .commands = *commands ? commands : NULL,
                                 .is_interpreted = compiles_only(self->verb) || count > FEW},
                trial);
}

/* The result borrows the names, and is empty if there is no such subset. */
static GPtrArray *find_among(const vm_lab *lab, const char *verb, const GPtrArray *names) {
    bisect_things things = {names->len, describe_methods, &(command_search){lab, verb, names}};
    g_autoptr(GArray) members =
        bisect_find_subset(lab->search, &things, compiles_only(verb) ? BISECT_FAILS : BISECT_PASSES)
            .members;
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; members && i < members->len; i++)
        g_ptr_array_add(found, names->pdata[g_array_index(members, unsigned, i)]);
    return found;
}

static bool has_name(GPtrArray *names, const char *name) {
    return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

/* Those of the program's own code are few, and come first. */
static GPtrArray *find_in_all(const vm_lab *lab, const char *verb, GPtrArray *first) {
    g_autoptr(GPtrArray) names = first ? g_ptr_array_copy(first, NULL, NULL) : g_ptr_array_new();
    const GPtrArray *methods = lab->jvm->methods;
    for (guint i = 0; i < methods->len; i++) {
        const vm_method *method = methods->pdata[i];
        if (i && vm_method_is_jdks(method) && !vm_method_is_jdks(methods->pdata[i - 1])) {
            g_autoptr(GPtrArray) found = find_among(lab, verb, names);
            if (found->len)
                return g_steal_pointer(&found);
        }
        if (!first || !has_name(first, method->name))
            g_ptr_array_add(names, method->name);
    }
    return find_among(lab, verb, names);
}

/* What is inlined into these when they alone are compiled. The survey owns the names. */
static GPtrArray *callees_of(const vm_lab *lab, GPtrArray *names, vm_survey **survey) {
    unsigned count = 0;
    g_autofree char *commands = commands_for("compileonly", names, NULL, &count);
    vm_try(lab,
           &(vm_experiment){"the culprits, with a log", .commands = commands, .survey = "inlining",
                            .is_interpreted = true},
           bisect_glance);
    *survey = vm_read_survey(lab, "inlining");
    g_autoptr(GHashTable) inlined = g_hash_table_new(NULL, NULL);
    const GPtrArray *methods = (*survey)->methods;
    for (guint i = 0; i < methods->len; i++) {
        const vm_method *caller = methods->pdata[i];
        for (guint j = 0; j < caller->callees->len; j++)
            g_hash_table_add(inlined, caller->callees->pdata[j]);
    }
    GPtrArray *callees = g_ptr_array_new();
    for (guint i = 0; i < methods->len; i++) {
        if (g_hash_table_contains(inlined, methods->pdata[i]))
            g_ptr_array_add(callees, ((vm_method *)methods->pdata[i])->name);
    }
    return callees;
}

/* JDK 8 inlines only what it may also compile, so there the culprits include their callees. */
static GPtrArray *without_callees(GPtrArray *names, GPtrArray *callees) {
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    for (guint i = 0; i < names->len; i++) {
        if (!has_name(callees, names->pdata[i]))
            g_ptr_array_add(roots, names->pdata[i]);
    }
    return g_ptr_array_ref(roots->len ? roots : names);
}

static GStrv copy_of(const GPtrArray *names) {
    GStrv copy = g_new0(char *, names->len + 1);
    for (guint i = 0; i < names->len; i++)
        copy[i] = g_strdup(names->pdata[i]);
    return copy;
}

vm_culprits vm_find_culprits(const vm_lab *lab) {
    bisect_stage(lab->search, "Methods");
    g_autoptr(GPtrArray) needed = find_in_all(lab, "compileonly", NULL);
    g_autoptr(vm_survey) alone = NULL;
    g_autoptr(GPtrArray) callees =
        needed->len ? callees_of(lab, needed, &alone) : g_ptr_array_new();
    g_autoptr(GPtrArray) compiled = without_callees(needed, callees);

    bisect_stage(lab->search, "Inlined methods");
    g_autoptr(GPtrArray) inlined = find_among(lab, "dontinline", callees);

    bisect_stage(lab->search, "Workaround");
    g_autoptr(GPtrArray) plain = find_among(lab, "exclude", compiled);
    g_autoptr(GPtrArray) excluded =
        plain->len ? g_ptr_array_ref(plain) : find_in_all(lab, "exclude", needed);
    return (vm_culprits){copy_of(compiled), copy_of(inlined), copy_of(excluded)};
}

void vm_culprits_clear(vm_culprits *self) {
    g_strfreev(self->compiled);
    g_strfreev(self->inlined);
    g_strfreev(self->excluded);
}

char *vm_command_options(const char *verb, char **methods) {
    GString *options = g_string_new(NULL);
    for (; *methods; methods++)
        g_string_append_printf(options, "%s-XX:CompileCommand=%s,%s", options->len ? " " : "", verb,
                               *methods);
    return g_string_free(options, FALSE);
}
