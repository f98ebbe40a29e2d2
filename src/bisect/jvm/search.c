#include "bisect/jvm/search.h"

enum {
    MOST_CURES = 2 /* from one group */
};

static void clear_result(void *element) {
    g_free(((vm_result *)element)->tried.options);
}

static GArray *new_results(void) {
    GArray *results = g_array_new(FALSE, FALSE, sizeof(vm_result));
    g_array_set_clear_func(results, clear_result);
    return results;
}

static vm_result try_switch(const vm_lab *lab, vm_group group, vm_switch tried,
                            bisect_verdict (*judge)(bisect_search *, bisect_trial *)) {
    vm_experiment experiment = {.options = tried.options,
                                .is_interpreted = strstr(tried.options, "-Xint")};
    return (vm_result){
        group, {tried.name, g_strdup(tried.options)}, vm_try(lab, &experiment, judge)};
}

/* Tries each by itself, and returns how many cure. */
static unsigned try_group(const vm_lab *lab, vm_group group, vm_results *results) {
    g_autoptr(GArray) switches = vm_switches_of(lab->jvm, group);
    unsigned cures = 0;
    for (guint i = 0; i < switches->len; i++) {
        vm_result result =
            try_switch(lab, group, g_array_index(switches, vm_switch, i), bisect_judge);
        g_array_append_val(results->experiments, result);
        cures += result.outcome.verdict == BISECT_PASSES;
    }
    return cures;
}

static bool is_known(const vm_results *results, const char *options) {
    for (guint i = 0; i < results->experiments->len; i++) {
        if (g_str_equal(RESULT(results->experiments, i)->tried.options, options))
            return true;
    }
    return false;
}

static unsigned search_switches(const vm_lab *lab, vm_group group, GArray *switches, unsigned most,
                                vm_results *results) {
    unsigned cures = 0;
    for (; cures < most; cures++) {
        vm_switch cure = vm_find_cure(lab, switches);
        g_autofree char *options = cure.options;
        if (!options)
            break;
        if (!is_known(results, options)) {
            vm_result result = try_switch(lab, group, cure, bisect_judge);
            g_array_append_val(results->experiments, result);
        }
    }
    return cures;
}

static unsigned search_group(const vm_lab *lab, vm_group group, vm_results *results) {
    g_autoptr(GArray) switches = vm_switches_of(lab->jvm, group);
    return search_switches(lab, group, switches, MOST_CURES, results);
}

/* What fails in the interpreter needs no compiler, unless it is only too slow there. */
static void try_compilers(const vm_lab *lab, vm_results *results) {
    bisect_stage(lab->search, "Compilers");
    bool needs_jit = try_group(lab, VM_INTERPRETER, results);
    bool is_cleared = results->experiments->len &&
                      RESULT(results->experiments, 0)->outcome.verdict == BISECT_FAILS &&
                      !bisect_seeks_hang(lab->search);
    if (try_group(lab, VM_C1_ONLY, results) && !is_cleared)
        results->compiler = RESULT(results->experiments, results->experiments->len - 1)->tried.name;
    else if (needs_jit)
        results->compiler = try_group(lab, VM_C2_ONLY, results) ? "C1" : "the JIT";
}

static void narrow_compiler(const vm_lab *lab, vm_results *results) {
    bisect_stage(lab->search, "Optimisations");
    unsigned cures = search_group(lab, VM_JIT_BEHAVIOUR, results);
    if (g_str_equal(results->compiler, "C2"))
        cures += search_group(lab, VM_C2_LOOPS, results) + search_group(lab, VM_C2_OTHERS, results);
    if (!cures && !search_group(lab, VM_INTRINSICS, results))
        search_group(lab, VM_JIT_BROADLY, results);
    results->culprits = vm_find_culprits(lab);
}

/* For a failure that either of two parts can bring. One other collector stands for all. */
static void search_combinations(const vm_lab *lab, vm_results *results) {
    bisect_stage(lab->search, "Combinations");
    g_autoptr(GArray) switches = g_array_new(FALSE, FALSE, sizeof(vm_switch));
    for (guint i = results->experiments->len; i--;) {
        const vm_result *each = RESULT(results->experiments, i);
        bool is_collector = each->group == VM_COLLECTORS;
        bool is_first = !is_collector || i == 0 || each[-1].group != VM_COLLECTORS;
        vm_switch part = {is_collector ? vm_collector_of(lab->jvm) : each->tried.name,
                          each->tried.options};
        if (each->outcome.verdict == BISECT_FAILS && is_first)
            g_array_append_val(switches, part);
    }
    search_switches(lab, VM_PARTS, switches, 1, results);
}

static void confirm(const vm_lab *lab, vm_group group, vm_switch cure, vm_results *results) {
    vm_result result = try_switch(lab, group, cure, bisect_confirm);
    if (result.outcome.verdict == BISECT_PASSES)
        g_array_append_val(results->workarounds, result);
    else
        clear_result(&result);
}

static void confirm_command(const vm_lab *lab, const char *verb, char **methods, const char *name,
                            vm_results *results) {
    g_autofree char *options = methods && *methods ? vm_command_options(verb, methods) : NULL;
    if (options)
        confirm(lab, VM_JIT_BROADLY, (vm_switch){name, options}, results);
}

/* The first cure of these groups that holds up. */
static void confirm_one_of(const vm_lab *lab, vm_group first, vm_group last, vm_results *results) {
    guint before = results->workarounds->len;
    for (guint i = 0; i < results->experiments->len && results->workarounds->len == before; i++) {
        vm_result *each = RESULT(results->experiments, i);
        if (each->group >= first && each->group <= last && each->outcome.verdict == BISECT_PASSES)
            confirm(lab, each->group, each->tried, results);
    }
}

/* By new runs, with the very options that the user is told to add. */
static void confirm_workarounds(const vm_lab *lab, vm_results *results) {
    bisect_stage(lab->search, "Confirming");
    confirm_one_of(lab, VM_JIT_BEHAVIOUR, VM_INTRINSICS, results);
    confirm_command(lab, "exclude", results->culprits.excluded, "compiling it", results);
    confirm_command(lab, "dontinline", results->culprits.inlined, "inlining it", results);
    static const vm_group others[] = {VM_USERS_OPTIONS, VM_COLLECTOR_FEATURES, VM_PARTS,
                                      VM_COLLECTORS,    VM_JIT_BROADLY,        VM_C2_ONLY,
                                      VM_C1_ONLY,       VM_INTERPRETER};
    for (size_t i = 0; i < G_N_ELEMENTS(others) && !results->workarounds->len; i++)
        confirm_one_of(lab, others[i], others[i], results);
}

static void investigate(const vm_lab *lab, vm_results *results) {
    try_compilers(lab, results);
    bisect_stage(lab->search, "Collectors");
    unsigned collectors = try_group(lab, VM_COLLECTORS, results);
    bisect_stage(lab->search, "Parts of the VM");
    unsigned cures = collectors + try_group(lab, VM_PARTS, results);
    bisect_stage(lab->search, "Your options");
    cures += search_group(lab, VM_USERS_OPTIONS, results);
    if (results->compiler) {
        narrow_compiler(lab, results);
    } else if (collectors || !cures) {
        bisect_stage(lab->search, "The collector");
        cures += search_group(lab, VM_COLLECTOR_FEATURES, results);
    }
    if (!cures && !results->compiler)
        search_combinations(lab, results);
    confirm_workarounds(lab, results);
}

static void stop(const vm_lab *lab, const char *why) {
    bisect_stop(lab->search, g_error_new_literal(G_OPTION_ERROR, G_OPTION_ERROR_FAILED, why));
}

/* It runs until it fails, so that the logs name the methods that matter. It always uses the
 * variable, to see whether java starts more JVMs. If so, and the test bears it, so do all runs. */
static vm_survey *survey(vm_lab *lab) {
    vm_experiment logged = {"the command, with a log",
                            "-XX:+UnlockExperimentalVMOptions -XX:+PrintFlagsFinal",
                            .survey = "survey"};
    vm_outcome seen =
        vm_try(&(vm_lab){lab->search, .directory = lab->directory}, &logged, bisect_judge);
    vm_survey *jvm = vm_read_survey(lab, "survey");
    const bisect_evidence *runs = seen.evidence;
    if (seen.verdict != BISECT_SKIPPED && jvm->logs > runs->failures + runs->passes + runs->others)
        lab->options_end = 0;
    if (!g_hash_table_size(jvm->flags))
        stop(
            lab,
            lab->options_end
                ? "java does not start, or is no HotSpot JVM. Run the command by itself to see why"
                : "the command starts no HotSpot JVM that gets _JAVA_OPTIONS and takes its "
                  "options. A daemon, a container, sudo or env -i would keep the variable from it");
    return jvm;
}

/* Had the failure gone by itself, whatever was tried next would seem to cure it. */
static void check_still_bad(const vm_lab *lab) {
    g_auto(bisect_trial) as_it_is = {0};
    vm_describe(lab, &(vm_experiment){0}, &as_it_is);
    if (bisect_confirm(lab->search, &as_it_is) == BISECT_PASSES &&
        bisect_insist(lab->search, &as_it_is) == BISECT_PASSES)
        stop(lab, "the command no longer fails as it is, so no option can be said to cure it. Has "
                  "the program, or what it reads, changed during the search?");
}

bool vm_search(bisect_search *search, const char *const *command, const char *directory,
               report *out) {
    vm_lab lab = {search, directory, NULL, command, vm_options_end(command)};
    g_auto(bisect_trial) as_it_is = {0};
    vm_describe(&lab, &(vm_experiment){0}, &as_it_is);
    if (bisect_check_bad(search, &as_it_is, out) != BISECT_FAILS)
        return false;
    g_autoptr(vm_survey) jvm = lab.jvm = survey(&lab);
    if (bisect_is_stopped(search))
        return false;
    g_autoptr(GArray) experiments = new_results();
    g_autoptr(GArray) workarounds = new_results();
    vm_results results = {experiments, .workarounds = workarounds,
                          .uses_variable = !lab.options_end};
    investigate(&lab, &results);
    if (workarounds->len)
        check_still_bad(&lab);
    if (!bisect_is_stopped(search))
        vm_report(jvm, &results, bisect_known_bad(search).passes, out);
    vm_culprits_clear(&results.culprits);
    return workarounds->len;
}
