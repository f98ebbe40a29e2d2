/* What `bisect build` found, and what that says of the cause. */
#include "bisect/build/hunt.h"
#include "report/shell.h"

#include <string.h>

enum {
    NAMED_IN_A_TITLE = 3,
};

typedef enum cause {
    CAUSE_UNDEFINED,
    CAUSE_LIKELY_UNDEFINED,
    CAUSE_FLOATING_POINT,
    CAUSE_MEANING,
    CAUSE_LIKELY_COMPILER,
    CAUSE_LINK,
    CAUSE_CONFIGURATION,
    CAUSE_UNKNOWN,
} cause;

static const struct {
    const char *kind, *phrase;
} causes[] = {
    [CAUSE_UNDEFINED] = {"undefined_behaviour", "undefined behaviour"},
    [CAUSE_LIKELY_UNDEFINED] = {"likely_undefined_behaviour", "probably undefined behaviour"},
    [CAUSE_FLOATING_POINT] = {"floating_point", "floating-point shortcuts"},
    [CAUSE_MEANING] = {"different_meaning", "the source means something else on the bad side"},
    [CAUSE_LIKELY_COMPILER] = {"likely_compiler_bug", "probably a bug in the compiler"},
    [CAUSE_LINK] = {"link", "the link's flags"},
    [CAUSE_CONFIGURATION] = {"configuration", "a probe or a generated file"},
    [CAUSE_UNKNOWN] = {"unknown", "not settled: a fault in the source, or in the compiler"},
};

static const sanitizer_result *best_report(const build_fault *fault) {
    const sanitizer_result *undefined = &fault->undefined, *address = &fault->address;
    if (undefined->verdict == SANITIZER_REPORTS &&
        !(undefined->is_elsewhere && address->verdict == SANITIZER_REPORTS))
        return undefined;
    return address->verdict == SANITIZER_REPORTS ? address : NULL;
}

static const telling_flag *cure_that_teaches(const build_fault *fault, flag_lesson lesson) {
    for (guint i = 0; i < fault->cures->len; i++) {
        const telling_flag *telling = ((const cure *)fault->cures->pdata[i])->candidate->telling;
        if (telling && telling->lesson == lesson)
            return telling;
    }
    return NULL;
}

/* A flag that defines what UBSan has looked for in vain cures by chance. But GCC folds some signed
 * arithmetic before UBSan sees it, and does so even at -O0. */
static const telling_flag *hint_of_undefined(const build_fault *fault) {
    const telling_flag *unseen = cure_that_teaches(fault, LESSON_UNSANITIZED);
    const telling_flag *seen = cure_that_teaches(fault, LESSON_SANITIZED);
    if (unseen || !seen || fault->fails_unoptimised)
        return unseen ? unseen : seen;
    bool is_best = seen == ((const cure *)fault->cures->pdata[0])->candidate->telling;
    bool is_ruled_out =
        fault->undefined.verdict == SANITIZER_CLEAN && !g_str_has_prefix(seen->flag, "-fwrapv");
    return is_best && !is_ruled_out ? seen : NULL;
}

static cause cause_of(const build_hunt *hunt, const build_fault *fault) {
    const sanitizer_result *reported = best_report(fault);
    if (!fault->sources->len)
        return g_array_index(fault->parts, unsigned, 0) == LINKS_OF(hunt->builder)
                   ? CAUSE_LINK
                   : CAUSE_CONFIGURATION;
    if (reported && !reported->is_elsewhere)
        return CAUSE_UNDEFINED;
    if (cure_that_teaches(fault, LESSON_FLOATING))
        return CAUSE_FLOATING_POINT;
    if (reported || (hint_of_undefined(fault) && !fault->has_suspect_loop))
        return CAUSE_LIKELY_UNDEFINED;
    if (fault->fails_unoptimised)
        return CAUSE_MEANING;
    /* Sanitizers miss too much for their silence to accuse a compiler: that takes wrong code. */
    bool is_miscompiled = fault->has_suspect_loop && fault->undefined.verdict == SANITIZER_CLEAN;
    return is_miscompiled && fault->cures->len ? CAUSE_LIKELY_COMPILER : CAUSE_UNKNOWN;
}

/* Lists of names, each of which ends with NULL. They own nothing. */
typedef struct names {
    GPtrArray *files, *functions, *cures;
} names;

static void add_once(GPtrArray *list, const char *name) {
    if (!g_ptr_array_find_with_equal_func(list, name, g_str_equal, NULL))
        g_ptr_array_add(list, (char *)name);
}

static names names_of(const build_hunt *hunt, build_fault *const *faults, guint count) {
    names all = {g_ptr_array_new_null_terminated(1, NULL, TRUE),
                 g_ptr_array_new_null_terminated(1, NULL, TRUE),
                 g_ptr_array_new_null_terminated(1, NULL, TRUE)};
    for (guint i = 0; i < count; i++) {
        for (guint j = 0; j < faults[i]->sources->len; j++)
            add_once(all.files, builder_part(hunt->builder, SOURCE_OF(faults[i], j)->part)->title);
        for (guint j = 0; j < faults[i]->functions->len; j++)
            add_once(all.functions, faults[i]->functions->pdata[j]);
        for (guint j = 0; j < faults[i]->cures->len; j++)
            add_once(all.cures, ((const cure *)faults[i]->cures->pdata[j])->candidate->name);
    }
    return all;
}

static void names_clear(names *self) {
    g_ptr_array_unref(self->files);
    g_ptr_array_unref(self->functions);
    g_ptr_array_unref(self->cures);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(names, names_clear)

static report_value list_of(const GPtrArray *list) {
    return report_list(list->len ? AS_WORDS(list->pdata) : NULL);
}

static char *in_a_phrase(const GPtrArray *list) {
    return enumerate_words(AS_WORDS(list->pdata), NAMED_IN_A_TITLE);
}

static char *parts_in_a_phrase(const build_hunt *hunt, const build_fault *fault) {
    g_autoptr(GPtrArray) titles = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (guint i = 0; i < fault->parts->len; i++) {
        const build_part *part =
            builder_part(hunt->builder, g_array_index(fault->parts, unsigned, i));
        g_ptr_array_add(titles,
                        part->is_variant
                            ? g_strdup_printf("%s (as %s)", part->title,
                                              builder_short_path(hunt->builder, part->step->output))
                            : g_strdup(part->title));
    }
    return in_a_phrase(titles);
}

static void add_cures(const build_fault *fault, report *under) {
    static const report_column columns[] = {{"flags", "Cure", REPORT_TEXT},
                                            {"instructions", "Instructions changed", REPORT_COUNT},
                                            {0}};
    report_table *table = report_add_table(under, "cure_changes", "", columns);
    for (guint i = 0; i < fault->cures->len; i++) {
        const cure *each = fault->cures->pdata[i];
        REPORT_ROW(table, report_text(each->candidate->name),
                   each->change < 0 ? report_none() : report_count((uint64_t)each->change));
    }
}

static void add_function_evidence(const build_fault *fault, report_finding *finding) {
    const char *reference =
        fault->compared_with ? fault->compared_with->candidate->name : "the good side";
    unsigned changed = fault->changed_functions;
    if (fault->is_confirmed)
        report_add_evidence(
            finding,
            "Confirmed by swapping: it fails with only %s bad, and passes with only "
            "%s good.",
            fault->functions->len == 1 ? "that function" : "those functions",
            fault->functions->len == 1 ? "that one" : "those");
    else if (changed)
        report_add_evidence(
            finding, "%u function%s from the code with %s. None could be tried alone%s.", changed,
            changed == 1 ? " differs" : "s differ", reference,
            changed == 1 ? "" : ", so those near atomics come first, then small changes");
    else if (fault->objects)
        report_add_evidence(finding,
                            "No function was found to differ from the code with %s: look "
                            "at the data.",
                            reference);
}

static void add_flag_evidence(const build_fault *fault, report_finding *finding) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%u flags gave %u other object%s", fault->flags_tried,
                    fault->distinct_objects, fault->distinct_objects == 1 ? "" : "s");
    if (fault->flags_skipped)
        g_string_append_printf(text, "; %u broke the build or the test", fault->flags_skipped);
    report_add_evidence(finding, "%s.%s", text->str,
                        fault->objects_untested ? " A higher --cures would test more of them."
                        : fault->cures->len     ? ""
                                                : " None cures it.");
}

static void add_culprit(const build_hunt *hunt, const build_fault *fault, const names *named,
                        report *out) {
    g_autofree char *parts = parts_in_a_phrase(hunt, fault);
    g_autofree char *functions = in_a_phrase(named->functions);
    bool names_functions = fault->is_confirmed || fault->changed_functions == 1;
    report_finding *finding =
        report_add_finding(out, REPORT_ERROR, "culprit", "The failure comes from %s%s%s%s",
                           names_functions ? functions : "", names_functions ? " in " : "", parts,
                           fault->parts->len > 1 ? " together" : "");
    report_add_evidence(finding, "The test fails with only %s from the bad side%s.",
                        fault->parts->len > 1 ? "these" : parts,
                        hunt->is_rest_innocent && hunt->faults->len == 1
                            ? ", and passes with all else from there"
                            : "");
    if (!fault->is_minimal)
        report_add_evidence(finding,
                            "Fewer may do: some mixes of the two sides could not be tested.");
    add_function_evidence(fault, finding);
    if (fault->objects)
        add_flag_evidence(fault, finding);
    if (fault->cures->len) {
        const char *best = named->cures->pdata[0];
        bool is_removal = *best != '-';
        report_add_advice(finding, "Build %s %s%s%s.%s", parts, is_removal ? "" : "with ", best,
                          fault->is_without_lto ? ", and -fno-lto" : "",
                          hunt->do_cures_hold ? " The whole bad side passes that way."
                                              : " But that alone did not mend the whole bad side.");
    }
    report_add_detail(finding, "files", list_of(named->files));
    report_add_detail(finding, "functions", list_of(named->functions));
    report_add_detail(finding, "confirmed", report_flag(fault->is_confirmed));
    report_add_detail(finding, "cause", report_text(causes[cause_of(hunt, fault)].kind));
    add_cures(fault, report_under_finding(finding));
}

static void add_sanitizer_evidence(const char *name, const sanitizer_result *result,
                                   report_finding *finding) {
    if (result->verdict == SANITIZER_CLEAN)
        report_add_evidence(finding, "%s reports nothing in the test's run.", name);
    else if (result->verdict == SANITIZER_NOT_RUN && result->summary)
        report_add_evidence(finding, "%s could not be used: %s.", name, result->summary);
}

static report_finding *add_reported(const build_fault *fault, const char *kind, report *out) {
    const sanitizer_result *reported = best_report(fault);
    g_autofree char *place = reported->file
                                 ? g_strdup_printf(" at %s:%u", reported->file, reported->line)
                                 : g_strdup("");
    report_finding *finding =
        report_add_finding(out, REPORT_ERROR, kind, "Undefined behaviour%s", place);
    report_add_evidence(finding, "%s reports: %s.", reported == &fault->address ? "ASan" : "UBSan",
                        reported->summary);
    if (reported->is_elsewhere)
        report_add_evidence(finding, "The blamed code is not on its stack, so this may be another "
                                     "fault.");
    report_add_advice(finding, "Mend the source: a compiler may do as it likes with such code.%s",
                      reported->is_elsewhere ? " If the test still fails, search again." : "");
    const telling_flag *defining = cure_that_teaches(fault, LESSON_SANITIZED);
    if (defining && fault->cures->len > 1)
        report_add_advice(finding,
                          "Until then %s is the safest cure, since it allows %s. The others "
                          "may only hide it.",
                          defining->flag, defining->what);
    report_add_detail(finding, "file", report_name(reported->file));
    report_add_detail(finding, "line", reported->file ? report_id(reported->line) : report_none());
    report_add_listing(report_under_finding(finding), "report",
                       strchr(reported->details, '#') ? "" : NULL, reported->details);
    return finding;
}

static report_finding *add_hinted(const telling_flag *hint, cause why, report *out) {
    bool is_floating = why == CAUSE_FLOATING_POINT;
    report_finding *finding =
        report_add_finding(out, REPORT_WARNING, causes[why].kind, "The code %srelies on %s",
                           is_floating ? "" : "probably ", hint->what);
    report_add_evidence(finding, "A cure has %s. %s", hint->flag,
                        is_floating
                            ? "The bad side allows the compiler to compute otherwise."
                            : "That flag makes such code harmless, which is otherwise "
                              "undefined; but any flag may hide a compiler's bug by chance.");
    return finding;
}

static report_finding *add_meaning(const build_fault *fault, report *out) {
    report_finding *finding = report_add_finding(out, REPORT_WARNING, causes[CAUSE_MEANING].kind,
                                                 "The source means something else on the bad side");
    report_add_evidence(finding,
                        "It fails without optimisation too, so a compiler's bug is unlikely.");
    report_add_advice(finding,
                      fault->cures->len
                          ? "Read the code that the cure switches or reinterprets."
                          : "Look for what the language leaves open, such as the order in "
                            "which arguments are evaluated, and for tests of the compiler's "
                            "own macros.");
    return finding;
}

static report_finding *add_suspected_compiler(const build_hunt *hunt, cause why, report *out) {
    report_finding *finding = report_add_finding(
        out, REPORT_WARNING, causes[why].kind, "%s %s",
        why == CAUSE_UNKNOWN ? "Either undefined behaviour, or a bug in" : "Probably a bug in",
        hunt->builder->plan.sides[SIDE_BAD].version);
    if (why == CAUSE_UNKNOWN)
        report_add_advice(finding,
                          "Before you report it, read the code for what UBSan and ASan miss: "
                          "uninitialised memory (try valgrind), a data race, a missing `volatile` "
                          "around a signal or setjmp, a false `restrict`, `const` or `pure`, and "
                          "inline assembly that does not declare all that it changes.");
    return finding;
}

static report_finding *add_cause(const build_hunt *hunt, const build_fault *fault, cause why,
                                 report *out) {
    if (why == CAUSE_FLOATING_POINT)
        return add_hinted(cure_that_teaches(fault, LESSON_FLOATING), why, out);
    if (best_report(fault))
        return add_reported(fault, causes[why].kind, out);
    if (why == CAUSE_LIKELY_UNDEFINED)
        return add_hinted(hint_of_undefined(fault), why, out);
    return why == CAUSE_MEANING ? add_meaning(fault, out) : add_suspected_compiler(hunt, why, out);
}

static void add_kit_advice(const build_hunt *hunt, const build_fault *fault,
                           report_finding *finding) {
    report_add_advice(finding, "The preprocessed file and both commands are in `%s`.%s",
                      hunt->kit_directory, fault->script ? " To reduce the file:" : "");
    if (!fault->script)
        return;
    g_autofree char *directory = shell_word(hunt->kit_directory);
    g_autofree char *script = g_path_get_basename(fault->script);
    g_autofree char *file = g_path_get_basename(fault->preprocessed);
    report_add_command(finding, "cd %s && cvise %s %s", directory, script, file);
}

static void add_explanation(const build_hunt *hunt, const build_fault *fault, report *out) {
    cause why = cause_of(hunt, fault);
    if (why == CAUSE_CONFIGURATION)
        report_add_note(out, "The probes are all the other uses of $CC: a configure script's, -E "
                             "and -S, and sources with temporary names. Compare what they leave, "
                             "such as config.h.");
    if (!fault->sources->len)
        return;
    report_finding *finding = add_cause(hunt, fault, why, out);
    if (!best_report(fault)) {
        add_sanitizer_evidence("UBSan", &fault->undefined, finding);
        add_sanitizer_evidence("ASan", &fault->address, finding);
    }
    const telling_flag *defining = cure_that_teaches(fault, LESSON_SANITIZED);
    if (defining && !fault->has_suspect_loop && why == CAUSE_UNKNOWN)
        report_add_evidence(finding, "But %s cures it too, so look for %s.", defining->flag,
                            defining->what);
    if (fault->has_suspect_loop)
        report_add_evidence(finding, "`inquest lint` suspects a compare-and-swap in the bad code, "
                                     "and not in the code that passes.");
    for (char **warning = fault->warnings; warning && *warning; warning++)
        report_add_evidence(finding, "%s", *warning);
    if (fault->preprocessed && why != CAUSE_UNDEFINED && why != CAUSE_FLOATING_POINT &&
        why != CAUSE_MEANING)
        add_kit_advice(hunt, fault, finding);
}

static void add_kit(const build_hunt *hunt, const build_fault *first, report *out) {
    const build_fault none = {0};
    first = first ? first : &none;
    report_add_fact(out, "bug_report.directory", NULL,
                    report_name(first->preprocessed ? hunt->kit_directory : NULL));
    report_add_fact(out, "bug_report.preprocessed", NULL, report_name(first->preprocessed));
    report_add_fact(out, "bug_report.script", NULL, report_name(first->script));
    report_add_fact(out, "bug_report.good_command", NULL,
                    report_text(first->kit_commands[SIDE_GOOD]));
    report_add_fact(out, "bug_report.bad_command", NULL,
                    report_text(first->kit_commands[SIDE_BAD]));
}

static void add_remarks(const build_hunt *hunt, report *out) {
    const builder *build = hunt->builder;
    for (guint i = 0; i < build->remarks->len; i++)
        report_add_note(out, "%s", (const char *)build->remarks->pdata[i]);
    if (hunt->faults->len && !hunt->is_rest_innocent)
        report_add_note(out, "With these files from the good side, the test still does not pass. "
                             "There may be more to find once they are mended.");
    if (hunt->broken_builds)
        report_add_note(out, "%u trial%s skipped, as the build failed. The first was %s",
                        hunt->broken_builds, hunt->broken_builds == 1 ? " was" : "s were",
                        hunt->broken_build);
    if (!hunt->faults->len)
        report_add_note(
            out,
            "The build compiled %u file%s with $CC or $CXX. The sides do not reach what "
            "it compiles in another way, and probes that run only once see the bad side.",
            builder_source_count(build), builder_source_count(build) == 1 ? "" : "s");
}

static void add_list(report *out, const char *key, const char *one, const char *many,
                     const GPtrArray *list) {
    report_add_fact(out, key, list->len == 0 ? NULL : list->len == 1 ? one : many, list_of(list));
}

void report_faults(const build_hunt *hunt, report *out) {
    build_fault *const *faults = (build_fault *const *)hunt->faults->pdata;
    const build_fault *first = hunt->faults->len ? faults[0] : NULL;
    g_auto(names) all = names_of(hunt, faults, hunt->faults->len);
    add_list(out, "files", "File", "Files", all.files);
    add_list(out, "functions", "Function", "Functions", all.functions);
    add_list(out, "cures", "Cure", "Cures", all.cures);
    cause why = first ? cause_of(hunt, first) : CAUSE_UNKNOWN;
    report_add_fact(out, "cause", NULL, report_text(first ? causes[why].kind : NULL));
    if (hunt->faults->len == 1)
        report_add_fact(out, NULL, "Cause", report_text(causes[why].phrase));
    g_autoptr(GString) instructions = g_string_new(NULL);
    for (guint i = 0; i < hunt->faults->len; i++) {
        g_auto(names) own = names_of(hunt, faults + i, 1);
        add_culprit(hunt, faults[i], &own, out);
        add_explanation(hunt, faults[i], out);
        if (faults[i]->instructions)
            g_string_append_printf(instructions, "%s%s", instructions->len ? "\n" : "",
                                   faults[i]->instructions);
    }
    report_add_listing(out, "instructions",
                       instructions->len
                           ? "Instructions: - is only in the code that passes, + only "
                             "in the bad code"
                           : NULL,
                       instructions->str);
    add_kit(hunt, first, out);
    report_add_fact(out, "sources", NULL, report_count(builder_source_count(hunt->builder)));
    report_add_fact(out, "builds", NULL, report_count(hunt->builder->builds));
    add_remarks(hunt, out);
}
