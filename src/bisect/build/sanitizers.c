/*
 * Looks for undefined behaviour behind a fault. UBSan goes first, in the fault's files alone, so
 * that what it reports is theirs. ASan must see every allocation, and takes a whole build. They run
 * apart, since GCC's two runtimes do not share a log.
 */
#include "bisect/build/hunt.h"
#include "bisect/scratch.h"
#include "process/files.h"
#include "process/patterns.h"

#include <string.h>
#include <sys/utsname.h>

enum {
    SHOWN_LINES = 8,
    SHOWN_WARNINGS = 3,
    LEAST_SECONDS = 60,
    SLOWNESS = 20,
};

/* For a target that has no libubsan. Each handler's first argument starts with a place. */
static const char own_handlers[] =
    "#include <stdio.h>\n"
    "#include <stdlib.h>\n"
    "struct place { const char *file; unsigned line, column; };\n"
    "static void say(struct place *at, const char *what) {\n"
    "    FILE *log = at->column != ~0u ? fopen(LOG, \"a\") : 0;\n"
    "    if (!log) return;\n"
    "    fprintf(log, \"%s:%u:%u: runtime error: %s\\n\", at->file, at->line, at->column, what);\n"
    "    fclose(log);\n"
    "    at->column = ~0u;\n"
    "}\n"
    "#define ON(name, what, then) __attribute__((weak, visibility(\"hidden\"))) \\\n"
    "    void __ubsan_handle_##name(void *at) { say((struct place *)at, what); then; }\n"
    "ON(add_overflow, \"signed overflow in an addition\", )\n"
    "ON(sub_overflow, \"signed overflow in a subtraction\", )\n"
    "ON(mul_overflow, \"signed overflow in a multiplication\", )\n"
    "ON(negate_overflow, \"signed overflow in a negation\", )\n"
    "ON(divrem_overflow, \"a division by zero, or one that overflows\", )\n"
    "ON(shift_out_of_bounds, \"a shift out of range\", )\n"
    "ON(out_of_bounds, \"an index out of bounds\", )\n"
    "ON(pointer_overflow, \"pointer overflow\", )\n"
    "ON(type_mismatch_v1, \"an access through a null, misaligned or too short pointer\", )\n"
    "ON(alignment_assumption, \"a false assumption of alignment\", )\n"
    "ON(float_cast_overflow, \"a conversion of a number out of range\", )\n"
    "ON(load_invalid_value, \"a load of a value that its type cannot hold\", )\n"
    "ON(invalid_builtin, \"zero passed to a builtin that counts bits\", )\n"
    "ON(vla_bound_not_positive, \"an array length that is not positive\", )\n"
    "ON(nonnull_arg, \"null passed where it is ruled out\", )\n"
    "ON(nonnull_return_v1, \"null returned where it is ruled out\", )\n"
    "ON(missing_return, \"the end of a function that must return a value\", abort())\n"
    "ON(builtin_unreachable, \"a point that was declared unreachable\", abort())\n";

typedef struct sanitizing {
    build_hunt *hunt;
    build_fault *fault;
    const toolchain *bad;
    char *logs; /* a directory */
} sanitizing;

static char *read_logs(const sanitizing *self) {
    GString *all = g_string_new(NULL);
    g_autoptr(GDir) logs = g_dir_open(self->logs, 0, NULL);
    for (const char *name; logs && (name = g_dir_read_name(logs));) {
        g_autofree char *path = g_build_filename(self->logs, name, NULL), *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL))
            g_string_append(all, text);
    }
    return g_string_free(all, FALSE);
}

/* Only a stack with names can say so. */
static bool is_elsewhere(const build_fault *fault, const char *text) {
    for (guint i = 0; i < fault->functions->len; i++) {
        const char *title = fault->functions->pdata[i];
        g_autofree char *name = g_regex_escape_string(title, (int)strcspn(title, "(. "));
        g_autofree char *frame = g_strdup_printf("#\\d+ .* %s(?!\\w)", name);
        if (g_regex_match_simple(frame, text, G_REGEX_RAW, 0))
            return false;
    }
    return fault->is_confirmed && g_regex_match_simple("#0 \\S+ in ", text, G_REGEX_RAW, 0);
}

static void take_report(const sanitizing *self, sanitizer_result *result, const char *text,
                        const char *what) {
    /* ASan's first frames may be its own memcpy. */
    static const char place[] = "(?:^|\\s)(?!\\S*(?:libsanitizer|compiler-rt|/usr/include)/)"
                                "([^\\s:(]+):(\\d+)(?::\\d+)?(?:: runtime|$)";
    g_autofree char *file = pattern_first(place, text, 1), *line = pattern_first(place, text, 2);
    g_auto(GStrv) lines = g_strsplit(text, "\n", SHOWN_LINES + 1);
    for (char **each = lines; *each; each++) {
        if (each - lines == SHOWN_LINES || !**each || strstr(*each, " in __libc_start"))
            **each = '\0';
    }
    GString *details = g_string_new(NULL);
    for (char **each = lines; *each && **each; each++)
        g_string_append_printf(details, "%s\n", *each);
    g_free(result->summary);
    g_free(result->details);
    g_free(result->file);
    *result =
        (sanitizer_result){SANITIZER_REPORTS,
                           is_elsewhere(self->fault, text),
                           g_strdup(what),
                           g_string_free(details, FALSE),
                           file ? g_strdup(builder_short_path(self->hunt->builder, file)) : NULL,
                           line ? (unsigned)g_ascii_strtoull(line, NULL, 10) : 0};
}

/* Takes the first report in a blamed function, or else the first. A crash that ASan catches is no
 * report: it may be the miscompiled code's. */
static void read_reports(const sanitizing *self, sanitizer_result *result) {
    g_autofree char *log = read_logs(self);
    g_autoptr(GRegex) reports = pattern_new(
        "^(?:.*: runtime error: (.*)|.*ERROR: AddressSanitizer: "
        "(?!SEGV|BUS|FPE|ILL|ABRT|TRAP|stack-overflow)((?:attempting )?[a-z][\\w-]+).*)\\n"
        "(?:(?!.*: runtime error: ).+\\n)*",
        NULL);
    for (EACH_MATCH(match, reports, log)) {
        g_autofree char *text = g_match_info_fetch(match, 0);
        g_autofree char *what = g_match_info_fetch(match, g_match_info_get_match_count(match) - 1);
        if (result->verdict != SANITIZER_REPORTS ||
            (result->is_elsewhere && !is_elsewhere(self->fault, text)))
            take_report(self, result, text, what);
    }
}

static char **sanitizer_environment(const sanitizing *self, char **environment) {
    g_autofree char *options =
        g_strdup_printf("log_path=\"%s/log\":print_stacktrace=1:detect_leaks=0:print_summary=0:"
                        "detect_odr_violation=0:detect_stack_use_after_return=1:color=never",
                        self->logs);
    environment = g_environ_setenv(environment, "UBSAN_OPTIONS", options, TRUE);
    return g_environ_setenv(environment, "ASAN_OPTIONS", options, TRUE);
}

/* The reason why the run says nothing, or NULL. */
static char *run_test(const sanitizing *self) {
    const bisect_tester *tester = self->hunt->tester;
    g_auto(GStrv) environment = sanitizer_environment(self, g_get_environ());
    run_setup setup = tester->setup;
    setup.environment = AS_WORDS(environment);
    setup.timeout_seconds = MAX(LEAST_SECONDS, SLOWNESS * tester->slowest_seconds);
    if (tester->setup.timeout_seconds)
        setup.timeout_seconds =
            MIN(setup.timeout_seconds, SLOWNESS * tester->setup.timeout_seconds);
    g_auto(run_result) result = {0};
    g_autoptr(GError) error = NULL;
    if (!run_once(&setup, &result, &error))
        return g_strdup(error->message);
    if (result.ending == RUN_HUNG || (result.status >= 125 && result.status <= 127))
        return g_strconcat("its run ends with ", result.signature, NULL);
    g_autofree char *log = read_logs(self);
    g_autofree char *all = g_strconcat(g_bytes_get_data(result.output, NULL), "\n", log, NULL);
    return pattern_first(
        "^.*(?:undefined (?:symbol: |reference to .{1,3})__(?:ub|a)san|ASan "
        "runtime|Shadow memory range|"
        "Sanitizer:? CHECK failed|Sanitizer failed to|ReserveShadowMemoryRange).*$",
        all, 0);
}

typedef struct instrumenting {
    const char *const *flags; /* for the fault's sources, or for all */
    const char *const *link_flags;
    bool is_for_all;
} instrumenting;

static char **flags_at(const sanitizing *self, const char *level, const char *const *more) {
    g_auto(GStrv) common = joined_words(
        AS_WORDS(self->bad->flags),
        WORD_LIST(level, "-g", "-w", "-fno-lto", "-fno-omit-frame-pointer", "-U_FORTIFY_SOURCE"));
    return joined_words(AS_WORDS(common), more);
}

/* `level` is for the fault's sources. */
static bool build_instrumented(const sanitizing *self, instrumenting how, const char *level) {
    builder *build = self->hunt->builder;
    g_auto(GStrv) suspects = flags_at(self, level, how.flags);
    g_auto(GStrv) others = flags_at(self, "-O1", how.flags);
    g_auto(GStrv) linking = joined_words(AS_WORDS(self->bad->flags), how.link_flags);
    g_autofree build_choice *choices = builder_choose_all(build, SIDE_BAD);
    for (unsigned i = 0; how.is_for_all && i < builder_source_count(build); i++)
        choices[i].flags = AS_WORDS(others);
    for (guint i = 0; i < self->fault->sources->len; i++)
        choices[SOURCE_OF(self->fault, i)->part].flags = AS_WORDS(suspects);
    choices[LINKS_OF(build)].flags = AS_WORDS(linking);

    scratch_remove(self->logs);
    g_mkdir_with_parents(self->logs, 0700);
    char **usual = build->environment; /* the build may run programs that it makes */
    build->environment = sanitizer_environment(self, g_strdupv(usual));
    bool is_built = builder_build(build, choices);
    g_strfreev(build->environment);
    build->environment = usual;
    return is_built;
}

/* GCC optimises checks away even at -O1. But some code builds only with optimisation. */
static void attempt(const sanitizing *self, sanitizer_result *result, instrumenting how) {
    const builder *build = self->hunt->builder;
    bool is_built = build_instrumented(self, how, "-O0") || build_instrumented(self, how, "-O1");
    g_free(result->summary);
    result->summary =
        is_built ? run_test(self) : g_strconcat("it does not build: ", build->trouble, NULL);
    result->verdict = result->summary ? SANITIZER_NOT_RUN : SANITIZER_CLEAN;
    read_reports(self, result);
}

/* The path of its object, or NULL. */
static char *compile_own_handlers(const sanitizing *self) {
    const builder *build = self->hunt->builder;
    g_autofree char *source = builder_path(build, "handlers.c");
    g_autofree char *logs = g_strescape(self->logs, NULL);
    g_autofree char *text = g_strdup_printf("#define LOG \"%s/own\"\n%s", logs, own_handlers);
    const compile_job *like = &SOURCE_OF(self->fault, 0)->job;
    g_auto(GStrv) options = code_flags_of(AS_WORDS(like->options));
    g_auto(GStrv) flags = joined_words(AS_WORDS(self->bad->flags),
                                       WORD_LIST("-w", "-fPIC", "-fno-lto", "-std=gnu99", "-xc"));
    write_file(source, text, -1, 0600, NULL);
    g_auto(compiled) result = object_cache_compile(
        &build->plan.cache, self->bad, &(compile_job){like->directory, FALSE, options, source},
        AS_WORDS(flags), NULL);
    return result.digest ? object_cache_path(&build->plan.cache, result.digest) : NULL;
}

static void look_for_undefined_behaviour(const sanitizing *self) {
    sanitizer_result *result = &self->fault->undefined;
    const char *const *flags =
        WORD_LIST("-fsanitize=undefined,float-cast-overflow", "-fsanitize-recover=all",
                  self->bad->is_clang ? "-fno-sanitize=vptr,function" : "-fno-sanitize=vptr");
    bisect_activity(self->hunt->search, "UBSan");
    attempt(self, result, (instrumenting){flags, flags, false});
    g_autofree char *handlers =
        result->verdict == SANITIZER_NOT_RUN ? compile_own_handlers(self) : NULL;
    if (handlers)
        attempt(self, result, (instrumenting){flags, WORD_LIST(handlers), false});
}

static void look_for_memory_errors(const sanitizing *self) {
    struct utsname host;
    if (uname(&host) != 0 || !g_str_has_prefix(self->bad->target, host.machine)) {
        self->fault->address.summary = g_strdup("the target is not this machine");
        return;
    }
    bisect_activity(self->hunt->search, "ASan");
    const char *const *flags = WORD_LIST("-fsanitize=address");
    attempt(self, &self->fault->address, (instrumenting){flags, flags, true});
}

static char **telling_warnings(const sanitizing *self) {
    g_auto(GStrv) common = joined_words(AS_WORDS(self->fault->flags),
                                        WORD_LIST("-Wall", "-Wno-error", "-g0", "-fno-lto"));
    /* Constant propagation would give an unset variable a value before GCC looks for one. */
    const char *const *for_gcc = WORD_LIST("-Wclobbered", "-fno-tree-ccp");
    g_auto(GStrv) flags = joined_words(AS_WORDS(common), self->bad->is_clang ? NULL : for_gcc);
    g_autoptr(GRegex) telling = pattern_new(
        "^.*\\[-W(?:error[=,](?:-W)?)?(?:(?:maybe-|sometimes-)?uninitialized|strict-aliasing|"
        "return-type|array-bounds|sequence-point|unsequenced|aggressive-loop|return-local-addr|"
        "return-stack-address|dangling|use-after-free|clobbered|restrict).*\\]$",
        NULL);
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    for (guint i = 0, count = 0; i < self->fault->sources->len; i++) {
        g_auto(compiled) result =
            object_cache_compile(&self->hunt->builder->plan.cache, self->bad,
                                 &SOURCE_OF(self->fault, i)->job, AS_WORDS(flags), NULL);
        for (EACH_MATCH(match, telling, result.diagnostics)) {
            g_autofree char *line = g_match_info_fetch(match, 0);
            if (count++ < SHOWN_WARNINGS)
                g_strv_builder_add(found, builder_short_path(self->hunt->builder, line));
        }
    }
    return g_strv_builder_end(found);
}

void run_sanitizers(build_hunt *hunt, build_fault *fault) {
    if (!fault->sources->len)
        return;
    bisect_stage(hunt->search, "Sanitizers");
    g_autofree char *logs = builder_path(hunt->builder, "sanitizer-logs");
    sanitizing self = {hunt, fault, &hunt->builder->plan.sides[SIDE_BAD], logs};
    fault->warnings = telling_warnings(&self);
    if (!hunt->may_sanitize)
        return;
    look_for_undefined_behaviour(&self);
    if (fault->undefined.verdict != SANITIZER_REPORTS || fault->undefined.is_elsewhere)
        look_for_memory_errors(&self);
}
