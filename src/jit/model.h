/*
 * What the JIT did in one run. Its size follows the program, not the log: a trap that fires a
 * million times is one record, and a method keeps only its latest C2 inline trees, unless the user
 * asked about it.
 */
#ifndef INQUEST_JIT_MODEL_H
#define INQUEST_JIT_MODEL_H

#include "input/input.h"

#include <stdint.h>

/* Milliseconds since the JVM started. */
typedef int64_t jit_time;

enum {
    JIT_NEVER = -1,
    JIT_NO_BCI = -1,
    JIT_TOP_LEVEL = 4,
    JIT_HISTOGRAM_SIZE = 256,
    JIT_MOST_CALLS = 50000, /* in one inline tree */
    JIT_DEEPEST_CALL = 1000
};

typedef struct jit_method jit_method;
typedef struct jit_compilation jit_compilation;

typedef struct jit_place {
    jit_method *method;
    int32_t bci;
} jit_place;

typedef enum jit_verdict {
    JIT_UNDECIDED,
    JIT_INLINED,
    JIT_INTRINSIC,
    JIT_REFUSED,
} jit_verdict;

/* A node of an inline tree. The first is the compiled method, and a parent precedes its children.
 */
typedef struct jit_call {
    jit_method *callee;
    const char *reason;       /* HotSpot's words, or the intrinsic's name; NULL if it gave none */
    const char *receivers[2]; /* the commonest classes, at a virtual call */
    uint32_t receiver_counts[2];
    uint32_t count;  /* in the caller's profile */
    uint32_t weight; /* the share of that which falls to this copy of the caller */
    uint32_t parent;
    int32_t bci;
    jit_verdict verdict;
    uint16_t depth;
    bool is_virtual, is_parsed;
} jit_call;

typedef enum jit_remark_kind {
    JIT_NO_ALLOCATION, /* the text is the class */
    JIT_NO_BOXING,
    JIT_NO_LOCK,
    JIT_FUSED_CONCAT,
    JIT_FAST_THROW,  /* of a shared exception; the text is the trap's reason */
    JIT_SLOW_THROW,  /* by deoptimizing */
    JIT_TRAP_FROZEN, /* the trap's action became `none` */
    JIT_EVEN_BRANCH,
} jit_remark_kind;

/* Something that the compiler did or saw at one place. */
typedef struct jit_remark {
    jit_remark_kind kind;
    jit_place place;
    const char *text;
    uint32_t taken; /* how often a branch was, or a throw's check failed, by the profile */
    uint32_t count; /* of a branch */
} jit_remark;

typedef struct jit_tree {
    jit_call *calls;
    jit_remark *remarks;
    uint32_t call_count, remark_count;
} jit_tree;

/* How fast one guard fires, in all the compilations that have a copy of it. */
typedef struct jit_pace {
    jit_time second;          /* the latest in which it fired */
    uint32_t in_second, peak; /* firings in that second, and in the worst */
} jit_pace;

/* The firings of one guard in one compilation. */
typedef struct jit_trap {
    struct jit_trap *next;      /* of the same compilation */
    struct jit_trap *next_here; /* whose place is in the same method */
    jit_compilation *code;
    jit_place place;
    const char *reason, *action;
    uint64_t count;
    jit_time first, last;
    jit_pace *pace;
    uint32_t caller_count;
    jit_place callers[]; /* through which it was inlined, innermost first */
} jit_trap;

typedef enum jit_compiler {
    JIT_SOME_COMPILER,
    JIT_C1,
    JIT_C2,
    JIT_GRAAL,
} jit_compiler;

typedef enum jit_kind {
    JIT_STANDARD,
    JIT_OSR,
    JIT_WRAPPER, /* around a native method */
} jit_kind;

typedef enum jit_outcome {
    JIT_PENDING,
    JIT_SUCCEEDED,
    JIT_FAILED,
    JIT_STALE, /* dropped from the queue, as the method had gone cold */
} jit_outcome;

/* Why code was made not entrant. */
typedef enum jit_fate {
    JIT_IN_USE,
    JIT_REPLACED,
    JIT_TRAPPED,
    JIT_ASSUMPTION_BROKEN,
    JIT_UNEXPLAINED,
} jit_fate;

/* An assumption about the class hierarchy that a newly loaded class broke. */
typedef struct jit_dependency {
    const char *type, *context, *witness;
    jit_time time;
} jit_dependency;

struct jit_compilation {
    jit_method *method;
    jit_compilation *next; /* of the same method */
    uint32_t id;
    jit_kind kind;
    jit_compiler compiler;
    jit_outcome outcome;
    jit_fate fate;
    int32_t level, osr_bci;
    jit_time queued, started, finished, installed, retired, reclaimed;
    uint32_t invocations, backedges; /* the method's counters when it was queued */
    uint32_t size, code_size, inlined_bytes;
    uint64_t deoptimized_frames;
    const char *trigger, *failure, *thread, *stated_fate;
    jit_trap *traps, *newest_trap;
    const jit_trap *last_trap; /* the latest that may invalidate it; in the end, the one that did */
    const jit_dependency *dependency;
    jit_tree *tree;
    GString *assembly; /* or NULL */
};

/* A verdict on a watched method, in some caller. */
typedef struct jit_use {
    const jit_compilation *code;
    jit_place place;
    jit_verdict verdict;
    const char *reason;
} jit_use;

/* The JVM's decision never to compile a method again. */
typedef struct jit_ban {
    jit_method *method;
    const char *reason;
    jit_time time;
    int32_t level; /* not positive for all levels */
    bool is_osr;
} jit_ban;

struct jit_method {
    const char *name;      /* a.B.m */
    const char *signature; /* (La/C;)V */
    uint32_t class_length; /* of the name's a.B */
    uint32_t bytes;
    uint32_t invocations, decompiles, throwouts; /* the highest that the log shows */
    bool is_watched, has_handlers;
    jit_compilation *compilations; /* in order */
    jit_compilation *optimized[2]; /* the latest with a C2 tree: standard, and OSR */
    GArray *uses;                  /* of jit_use; NULL unless it is watched */
    jit_trap *traps;               /* of its own guards, wherever they were compiled */
    GSList *bans;                  /* of jit_ban, the latest first */
};

typedef struct jit_cache_sample {
    jit_time time;
    uint64_t free;
} jit_cache_sample;

/* Counts over time, in steps that double as time goes on. */
typedef struct jit_histogram {
    uint64_t counts[JIT_HISTOGRAM_SIZE];
    jit_time step;
} jit_histogram;

/* The few JVM options that bear on a diagnosis. The others may be secret, and are not kept. */
typedef struct jit_options {
    bool keeps_stack_traces, is_interpreted, is_logged;
    int stop_level;      /* 0 unless given */
    uint64_t cache_size; /* likewise */
} jit_options;

typedef struct jit_log {
    char *name, *version;
    bool is_from_jfr, is_complete;
    bool has_exited; /* in good order, as the JVM does when its last thread ends */
    jit_options options;
    jit_time end;

    GPtrArray *methods, *compilations, *bans;
    jit_method *unknown_method;
    GArray *cache_samples;
    uint64_t nmethods, traps_fired, traps_planted, not_entrant, zombies, deoptimized_frames, tasks;
    uint64_t cache_full_count;
    jit_time cache_first_full;
    jit_histogram trap_times;
    GHashTable *c1_refusals, *c2_refusals, *intrinsics; /* counts, by word */

    GPtrArray *side_files; /* the paths of those that were read */
    unsigned missing_side_files, foreign_tasks, huge_trees;

    /* Private. */
    struct jit_names *names;
    GHashTable *compilation_index, *trap_index, *pace_index, *line_index;
    GPtrArray *owned;
} jit_log;

/* Methods that match `pattern`, if there is one, are watched: nothing about them is left out. */
jit_log *jit_log_new(const char *name, const char *pattern);
void jit_log_free(jit_log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(jit_log, jit_log_free)

/* Finds or makes it. JDK 7 numbers each kind by itself. */
jit_compilation *jit_compilation_of(jit_log *log, uint32_t id, jit_kind kind);
jit_compilation *jit_find_compilation(const jit_log *log, uint32_t id, jit_kind kind);
jit_compiler jit_compiler_named(slice name);
void jit_drop_tree(jit_compilation *code);

typedef struct jit_firing {
    jit_compilation *code;
    const char *reason, *action;
    jit_time time;
    const jit_place *stack; /* innermost first, and not empty */
    size_t depth;
} jit_firing;

void jit_add_firing(jit_log *log, const jit_firing *firing);
void jit_add_ban(jit_log *log, jit_ban ban);
/* Only a flight recording has these. An unknown line is 0. */
void jit_add_line(jit_log *log, jit_place place, uint32_t line);
uint32_t jit_line_of(const jit_log *log, jit_place place);
void jit_add_cache_sample(jit_log *log, jit_time time, uint64_t free_bytes);
void jit_add_cache_full(jit_log *log, jit_time time);
void jit_tally(GHashTable *counts, const char *word);

/* As input_next_block(), but refuses to go on once the log has more records than any JVM makes. */
bool jit_next_block(const jit_log *log, input *in, slice *block);

/* Once all is read: orders the compilations, and works out their levels and fates. */
void jit_log_settle(jit_log *log);

static inline jit_place jit_call_site(const jit_tree *tree, const jit_call *call) {
    return (jit_place){tree->calls[call->parent].callee, call->bci};
}

static inline bool jit_is_optimizing(const jit_compilation *code) {
    return code->compiler == JIT_C2 || code->compiler == JIT_GRAAL;
}

static inline bool jit_failed_for_room(const jit_compilation *code) {
    return code->outcome == JIT_FAILED && code->failure &&
           strcasestr(code->failure, "cache is full");
}

static inline bool jit_was_invalidated(const jit_compilation *code) {
    return code->fate != JIT_IN_USE && code->fate != JIT_REPLACED;
}

/* JIT_NEVER unless both ends are known. */
static inline jit_time jit_span(jit_time from, jit_time to) {
    return from == JIT_NEVER || to == JIT_NEVER ? JIT_NEVER : MAX(to - from, 0);
}

#endif
