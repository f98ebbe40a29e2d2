#include "bisect/jvm/switches.h"
#include "process/words.h"
#include "stress/run/runner.h"

/* `settings` are options without their -XX:. A switch exists if the JVM has its first flag at
 * another value, and takes along those of the others that the JVM has. */
typedef struct recipe {
    vm_group group;
    const char *name, *settings;
    const char *only_with; /* a flag that must be on, or NULL */
} recipe;

/* clang-format off */
static const recipe recipes[] = {
    {VM_C2_ONLY, "C1", "-TieredCompilation", "UseCompiler"},

    {VM_PARTS, "parallel GC threads", "ParallelGCThreads=1 ConcGCThreads=1", NULL},
    {VM_PARTS, "compressed references", "-UseCompressedOops", NULL},
    {VM_PARTS, "compressed class pointers", "-UseCompressedClassPointers -UseCompactObjectHeaders", NULL},
    {VM_PARTS, "compact object headers", "-UseCompactObjectHeaders", NULL},
    {VM_PARTS, "compact strings", "-CompactStrings", NULL},
    {VM_PARTS, "thread-local allocation", "-UseTLAB", NULL},
    {VM_PARTS, "class unloading", "-ClassUnloading", NULL},
    {VM_PARTS, "string deduplication", "-UseStringDeduplication", NULL},
    {VM_PARTS, "biased locking", "-UseBiasedLocking", NULL},
    {VM_PARTS, "lightweight locking", "LockingMode=1", NULL},
    {VM_PARTS, "large pages", "-UseLargePages", NULL},
    {VM_PARTS, "transparent huge pages", "-UseTransparentHugePages", NULL},
    {VM_PARTS, "NUMA placement", "-UseNUMA", NULL},
    {VM_PARTS, "AVX instructions", "UseAVX=0", NULL},
    {VM_PARTS, "SVE instructions", "UseSVE=0", NULL},
    {VM_PARTS, "RISC-V vector instructions", "-UseRVV", NULL},
    {VM_PARTS, "bytecode rewriting", "-RewriteBytecodes -RewriteFrequentPairs", NULL},
    {VM_PARTS, "fast JNI field accessors", "-UseFastJNIAccessors", NULL},

    {VM_JIT_BEHAVIOUR, "fast throws, which have no stack", "-OmitStackTraceInFastThrow", NULL},
    {VM_JIT_BEHAVIOUR, "implicit null checks", "-ImplicitNullChecks", NULL},
    {VM_JIT_BEHAVIOUR, "constant folding of @Stable fields", "-FoldStableValues", NULL},
    {VM_JIT_BEHAVIOUR, "trust in final fields", "-TrustFinalNonStaticFields", NULL},
    {VM_JIT_BEHAVIOUR, "range check elimination", "-RangeCheckElimination", NULL},
    {VM_JIT_BEHAVIOUR, "C1's motion of loop invariants", "-UseLoopInvariantCodeMotion", NULL},
    {VM_JIT_BEHAVIOUR, "inlining of synchronized methods", "-InlineSynchronizedMethods", NULL},
    {VM_JIT_BEHAVIOUR, "flushing of the code cache", "-UseCodeCacheFlushing", NULL},

    {VM_C2_LOOPS, "vectorised reductions", "-SuperWordReductions", NULL},
    {VM_C2_LOOPS, "vectorisation", "-UseSuperWord", NULL},
    {VM_C2_LOOPS, "loops turned into fills", "-OptimizeFill", NULL},
    {VM_C2_LOOPS, "profiled loop predication", "-UseProfiledLoopPredicate", NULL},
    {VM_C2_LOOPS, "loop predication", "-UseLoopPredicate", NULL},
    {VM_C2_LOOPS, "loop multiversioning", "-LoopMultiversioning", NULL},
    {VM_C2_LOOPS, "loop unswitching", "-LoopUnswitching", NULL},
    {VM_C2_LOOPS, "partial peeling", "-PartialPeelLoop", NULL},
    {VM_C2_LOOPS, "duplication of back edges", "-DuplicateBackedge", NULL},
    {VM_C2_LOOPS, "reassociation of invariants", "-ReassociateInvariants", NULL},
    {VM_C2_LOOPS, "strip mining", "-UseCountedLoopSafepoints LoopStripMiningIter=0", NULL},
    {VM_C2_LOOPS, "splitting of ifs", "-SplitIfBlocks", NULL},
    {VM_C2_LOOPS, "loop unrolling", "LoopUnrollLimit=0", NULL},

    {VM_C2_OTHERS, "fusing of string concatenation", "-OptimizeStringConcat", NULL},
    {VM_C2_OTHERS, "merging of stores", "-MergeStores", NULL},
    {VM_C2_OTHERS, "reduction of allocation merges", "-ReduceAllocationMerges", NULL},
    {VM_C2_OTHERS, "folding of pointer comparisons", "-OptimizePtrCompare", NULL},
    {VM_C2_OTHERS, "elimination of nested locks", "-EliminateNestedLocks", NULL},
    {VM_C2_OTHERS, "lock elimination", "-EliminateLocks", NULL},
    {VM_C2_OTHERS, "elimination of boxing", "-EliminateAutoBox", NULL},
    {VM_C2_OTHERS, "scalar replacement", "-EliminateAllocations", NULL},
    {VM_C2_OTHERS, "escape analysis", "-DoEscapeAnalysis", NULL},
    {VM_C2_OTHERS, "omitted zeroing of fields", "-ReduceFieldZeroing", NULL},
    {VM_C2_OTHERS, "omitted zeroing of arrays", "-ReduceBulkZeroing", NULL},
    {VM_C2_OTHERS, "omitted card marks", "-ReduceInitialCardMarks", NULL},
    {VM_C2_OTHERS, "folding of unstable ifs", "-OptimizeUnstableIf", NULL},
    {VM_C2_OTHERS, "conditional moves", "ConditionalMoveLimit=0", NULL},
    {VM_C2_OTHERS, "jump tables", "-UseJumpTables", NULL},
    {VM_C2_OTHERS, "fused division and remainder", "-UseDivMod", NULL},
    {VM_C2_OTHERS, "type speculation", "-UseTypeSpeculation", NULL},
    {VM_C2_OTHERS, "bimorphic inlining", "-UseBimorphicInlining", NULL},
    {VM_C2_OTHERS, "incremental inlining", "-IncrementalInline", NULL},

    {VM_INTRINSICS, "AES intrinsics", "-UseAESIntrinsics", NULL},
    {VM_INTRINSICS, "GHASH intrinsics", "-UseGHASHIntrinsics", NULL},
    {VM_INTRINSICS, "SHA intrinsics", "-UseSHA", NULL},
    {VM_INTRINSICS, "MD5 intrinsics", "-UseMD5Intrinsics", NULL},
    {VM_INTRINSICS, "ChaCha20 intrinsics", "-UseChaCha20Intrinsics", NULL},
    {VM_INTRINSICS, "Poly1305 intrinsics", "-UsePoly1305Intrinsics", NULL},
    {VM_INTRINSICS, "CRC32 intrinsics", "-UseCRC32Intrinsics", NULL},
    {VM_INTRINSICS, "CRC32C intrinsics", "-UseCRC32CIntrinsics", NULL},
    {VM_INTRINSICS, "Adler-32 intrinsics", "-UseAdler32Intrinsics", NULL},
    {VM_INTRINSICS, "Base64 intrinsics", "-UseBASE64Intrinsics", NULL},
    {VM_INTRINSICS, "BigInteger intrinsics", "-UseMultiplyToLenIntrinsic -UseSquareToLenIntrinsic -UseMulAddIntrinsic", NULL},
    {VM_INTRINSICS, "Montgomery intrinsics", "-UseMontgomeryMultiplyIntrinsic -UseMontgomerySquareIntrinsic", NULL},
    {VM_INTRINSICS, "the mismatch intrinsic", "-UseVectorizedMismatchIntrinsic", NULL},
    {VM_INTRINSICS, "the array hash intrinsic", "-UseVectorizedHashCodeIntrinsic", NULL},
    {VM_INTRINSICS, "the indexOf intrinsics", "-SpecialStringIndexOf", NULL},
    {VM_INTRINSICS, "the compareTo intrinsics", "-SpecialStringCompareTo", NULL},
    {VM_INTRINSICS, "the equals intrinsics", "-SpecialStringEquals -SpecialArraysEquals", NULL},
    {VM_INTRINSICS, "the encoding intrinsics", "-SpecialEncodeISOArray", NULL},
    {VM_INTRINSICS, "intrinsics of exact arithmetic", "-UseMathExactIntrinsics", NULL},
    {VM_INTRINSICS, "Math intrinsics", "-InlineMathNatives", NULL},
    {VM_INTRINSICS, "the arraycopy intrinsic", "-InlineArrayCopy", NULL},
    {VM_INTRINSICS, "the clone and copyOf intrinsics", "-InlineObjectCopy", NULL},
    {VM_INTRINSICS, "the hashCode intrinsic", "-InlineObjectHash", NULL},
    {VM_INTRINSICS, "Class intrinsics", "-InlineClassNatives", NULL},
    {VM_INTRINSICS, "Unsafe intrinsics", "-InlineUnsafeOps", NULL},
    {VM_INTRINSICS, "intrinsics", "-InlineNatives", NULL},

    {VM_JIT_BROADLY, "on-stack replacement", "-UseOnStackReplacement", NULL},
    {VM_JIT_BROADLY, "type profiles", "-UseTypeProfile", NULL},
    {VM_JIT_BROADLY, "loop optimisation", "LoopOptsCount=5", NULL},
    {VM_JIT_BROADLY, "inlining", "-Inline", NULL},

    {VM_COLLECTOR_FEATURES, "parallel reference processing", "-ParallelRefProcEnabled", NULL},
    {VM_COLLECTOR_FEATURES, "a changing number of GC threads", "-UseDynamicNumberOfGCThreads", NULL},
    {VM_COLLECTOR_FEATURES, "class unloading after concurrent marking", "-ClassUnloadingWithConcurrentMark", "UseG1GC"},
    {VM_COLLECTOR_FEATURES, "eager reclaiming of humongous objects", "-G1EagerReclaimHumongousObjects", "UseG1GC"},
    {VM_COLLECTOR_FEATURES, "precleaning of references", "-G1UseReferencePrecleaning", "UseG1GC"},
    {VM_COLLECTOR_FEATURES, "concurrent refinement", "-G1UseConcRefinement", "UseG1GC"},
    {VM_COLLECTOR_FEATURES, "an adaptive start of marking", "-G1UseAdaptiveIHOP", "UseG1GC"},
    {VM_COLLECTOR_FEATURES, "adaptive sizing", "-UseAdaptiveSizePolicy", "UseParallelGC"},
    {VM_COLLECTOR_FEATURES, "chunking of large arrays", "-PSChunkLargeArrays", "UseParallelGC"},
    {VM_COLLECTOR_FEATURES, "the limit on GC overhead", "-UseGCOverheadLimit", "UseParallelGC"},
    {VM_COLLECTOR_FEATURES, "CMS's class unloading", "-CMSClassUnloadingEnabled", "UseConcMarkSweepGC"},
    {VM_COLLECTOR_FEATURES, "CMS's parallel remark", "-CMSParallelRemarkEnabled", "UseConcMarkSweepGC"},
    {VM_COLLECTOR_FEATURES, "ZGC's uncommitting", "-ZUncommit", "UseZGC"},
    {VM_COLLECTOR_FEATURES, "ZGC's generations", "-ZGenerational", "UseZGC"},
    {VM_COLLECTOR_FEATURES, "Shenandoah's uncommitting", "-ShenandoahUncommit", "UseShenandoahGC"},
    {VM_COLLECTOR_FEATURES, "Shenandoah's degenerated cycles", "-ShenandoahDegeneratedGC", "UseShenandoahGC"},
    {VM_COLLECTOR_FEATURES, "System.gc()", "+DisableExplicitGC", NULL},
};

static const struct {
    const char *name, *flag;
    bool is_tried;
} collectors[] = {
    {"Serial", "UseSerialGC", true},         {"Parallel", "UseParallelGC", true},
    {"G1", "UseG1GC", true},                 {"CMS", "UseConcMarkSweepGC", true},
    {"ZGC", "UseZGC", true},                 {"Shenandoah", "UseShenandoahGC", true},
    {"Epsilon", "UseEpsilonGC", false},      {"Parallel", "UseParallelOldGC", false},
    {"ParNew", "UseParNewGC", false},
};
/* clang-format on */

char *vm_options_join(char *first, const char *second) {
    g_autofree char *start = first;
    GString *all = g_string_new(start);
    g_auto(GStrv) present = g_strsplit(all->str, " ", -1);
    g_auto(GStrv) added = g_strsplit(second, " ", -1);
    for (char **option = added; *option; option++) {
        if (!g_strv_contains(AS_WORDS(present), *option))
            g_string_append_printf(all, "%s%s", all->len ? " " : "", *option);
    }
    return g_string_free(all, FALSE);
}

static char *flag_in(const char *setting) {
    setting += *setting == '+' || *setting == '-';
    return g_strndup(setting, strcspn(setting, "="));
}

static const char *value_in(const char *setting) {
    return *setting == '+' ? "true" : *setting == '-' ? "false" : strchr(setting, '=') + 1;
}

/* What is 0 already, such as a number of threads, is not to be raised. */
static bool would_change(const vm_survey *jvm, const char *setting) {
    g_autofree char *flag = flag_in(setting);
    const char *value = vm_survey_value(jvm, flag);
    return value && !g_str_equal(value, value_in(setting)) && !g_str_equal(value, "0");
}

/* Takes `options`, and returns them with this one too. */
static char *with_setting(const vm_survey *jvm, char *options, const char *setting) {
    g_autofree char *name = flag_in(setting);
    const vm_flag *flag = g_hash_table_lookup(jvm->flags, name);
    g_autofree char *option = g_strconcat("-XX:", setting, NULL);
    return vm_options_join(flag && flag->unlock ? vm_options_join(options, flag->unlock) : options,
                           option);
}

static void add_switch(GArray *switches, const char *name, char *options) {
    vm_switch added = {g_intern_string(name), NULL};
    added.options = options;
    g_array_append_val(switches, added);
}

static void add_recipe(const vm_survey *jvm, const recipe *wanted, GArray *switches) {
    g_auto(GStrv) settings = g_strsplit(wanted->settings, " ", -1);
    if (!would_change(jvm, *settings) ||
        (wanted->only_with && !vm_survey_is_on(jvm, wanted->only_with)))
        return;
    char *options = NULL;
    for (char **setting = settings; *setting; setting++)
        options = would_change(jvm, *setting) ? with_setting(jvm, options, *setting) : options;
    add_switch(switches, wanted->name, options);
}

const char *vm_collector_of(const vm_survey *jvm) {
    for (size_t i = 0; i < G_N_ELEMENTS(collectors); i++) {
        if (vm_survey_is_on(jvm, collectors[i].flag))
            return collectors[i].name;
    }
    return g_hash_table_size(jvm->flags) ? "Serial" : NULL; /* JDK 8 sets no flag for it */
}

/* The output of the JVM without the program, or NULL if it does not start. */
static char *ask_jvm(const vm_survey *jvm, const char *options) {
    g_autofree char *java = g_build_filename(jvm->home ? jvm->home : "/", "bin", "java", NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "_JAVA_OPTIONS", options, TRUE);
    environment = g_environ_unsetenv(g_environ_unsetenv(environment, "JAVA_TOOL_OPTIONS"),
                                     "JDK_JAVA_OPTIONS");
    run_setup setup = {WORD_LIST(java, "-XX:ErrorFile=/dev/null", "-Xmx64m", "-version"),
                       .environment = AS_WORDS(environment)};
    g_auto(run_result) result = {0};
    if (!run_once(&setup, &result, NULL))
        return g_strdup(""); /* a program that embeds its JVM may come without a launcher */
    return result.outcome == RUN_PASSED ? g_strdup(g_bytes_get_data(result.output, NULL)) : NULL;
}

static bool is_given(const vm_survey *jvm, const char *flag) {
    g_autofree char *option = g_strconcat("-XX:+", flag, NULL);
    return g_ptr_array_find_with_equal_func(jvm->options, option, g_str_equal, NULL);
}

/* A JVM refuses two collectors, and has flags for those that it was built without. */
static void add_collectors(const vm_survey *jvm, GArray *switches) {
    for (size_t i = 0; i < G_N_ELEMENTS(collectors); i++) {
        if (!collectors[i].is_tried || !vm_survey_value(jvm, collectors[i].flag) ||
            g_strcmp0(collectors[i].name, vm_collector_of(jvm)) == 0)
            continue;
        char *options = NULL;
        for (size_t other = 0; other < G_N_ELEMENTS(collectors); other++) {
            g_autofree char *off = g_strconcat("-", collectors[other].flag, NULL);
            if (other != i && is_given(jvm, collectors[other].flag))
                options = with_setting(jvm, options, off);
        }
        g_autofree char *on = g_strconcat("+", collectors[i].flag, NULL);
        options = with_setting(jvm, options, on);
        g_autofree char *greeting = ask_jvm(jvm, options);
        if (greeting)
            add_switch(switches, collectors[i].name, options);
        else
            g_free(options);
    }
}

/* Only switches and numbers, so no secret. Sizes depend on each other, and on the machine. */
static void add_users_options(const vm_survey *jvm, GArray *switches) {
    g_autoptr(GHashTable) defaults = NULL;
    for (guint i = 0; i < jvm->options->len; i++) {
        const char *option = jvm->options->pdata[i];
        if (!g_regex_match_simple(
                "^-XX:([+-](?!Unlock|Use\\w+GC$)\\w+|\\w+(?<!Size)=[\\d.]+[kKmMgG]?)$", option,
                G_REGEX_RAW, 0))
            continue;
        if (!defaults) {
            g_autofree char *text =
                ask_jvm(jvm, "-XX:+UnlockDiagnosticVMOptions -XX:+UnlockExperimentalVMOptions "
                             "-XX:+PrintFlagsFinal");
            defaults = vm_flags_read(text ? text : "");
        }
        const char *setting = option + strlen("-XX:");
        g_autofree char *flag = flag_in(setting);
        const vm_flag *usual = g_hash_table_lookup(defaults, flag);
        if (!usual || g_str_equal(usual->value, value_in(setting)))
            continue;
        g_autofree char *undone = strchr(setting, '=')
                                      ? g_strconcat(flag, "=", usual->value, NULL)
                                      : g_strconcat(*setting == '+' ? "-" : "+", flag, NULL);
        add_switch(switches, option, with_setting(jvm, NULL, undone));
    }
}

static bool has_c2(const vm_survey *jvm) {
    return vm_survey_is_on(jvm, "UseCompiler") && vm_survey_value(jvm, "DoEscapeAnalysis") &&
           (!vm_survey_is_on(jvm, "TieredCompilation") ||
            g_strcmp0(vm_survey_value(jvm, "TieredStopAtLevel"), "4") == 0);
}

static void clear_switch(void *element) {
    g_free(((vm_switch *)element)->options);
}

GArray *vm_switches_of(const vm_survey *jvm, vm_group group) {
    GArray *switches = g_array_new(FALSE, FALSE, sizeof(vm_switch));
    g_array_set_clear_func(switches, clear_switch);
    if (group == VM_INTERPRETER && vm_survey_is_on(jvm, "UseCompiler"))
        add_switch(switches, "the JIT", g_strdup("-Xint"));
    if (group == VM_C1_ONLY && has_c2(jvm))
        add_switch(
            switches, vm_survey_is_on(jvm, "UseJVMCICompiler") ? "Graal" : "C2",
            g_strconcat(vm_survey_is_on(jvm, "TieredCompilation") ? "" : "-XX:+TieredCompilation ",
                        "-XX:TieredStopAtLevel=1", NULL));
    if (group == VM_COLLECTORS)
        add_collectors(jvm, switches);
    if (group == VM_USERS_OPTIONS)
        add_users_options(jvm, switches);
    for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++) {
        if (recipes[i].group == group)
            add_recipe(jvm, &recipes[i], switches);
    }
    /* Newer JVMs have no flag that says whether it is on. */
    if (group == VM_PARTS && g_strcmp0(vm_survey_value(jvm, "UseSharedSpaces"), "false") != 0)
        add_switch(switches, "class data sharing", g_strdup("-Xshare:off"));
    return switches;
}
