/* The model gathered by place in the program, across compilations. Each list is heaviest first. */
#ifndef INQUEST_JIT_SITES_H
#define INQUEST_JIT_SITES_H

#include "jit/model.h"

/* Anything, with what it is ranked by. Each site below starts with the same member. */
typedef struct jit_ranked {
    uint64_t weight;
    const void *item;
} jit_ranked;

GPtrArray *jit_ranking_new(void);
void jit_rank(GPtrArray *ranking, uint64_t weight, const void *item);
/* Equals keep their order. Returns the ranking. */
GPtrArray *jit_sort_heaviest(GPtrArray *ranking);

typedef struct jit_trap_site {
    uint64_t count;
    const jit_trap *busiest; /* has the place, reason, action and pace */
    jit_time first, last;
    uint32_t compilations;
} jit_trap_site;

GPtrArray *jit_trap_sites(const jit_log *log);

/* The latest C2 compilations of each method that have trees. */
GPtrArray *jit_optimized_code(const jit_log *log);

typedef struct jit_refusal {
    uint64_t weight; /* of the hottest copy */
    jit_place place;
    const jit_call *call; /* that copy */
    const jit_compilation *code;
    uint32_t copies;
} jit_refusal;

/* The calls that the latest C2 code still makes. */
GPtrArray *jit_refusals(const jit_log *log);
bool jit_is_megamorphic(const jit_call *call);

typedef struct jit_remark_site {
    uint64_t weight; /* a branch's count, or else the copies */
    const jit_remark *remark;
    const jit_compilation *code;
} jit_remark_site;

/* In the latest C2 code. `kinds` has the bit 1 << kind for each. */
GPtrArray *jit_remark_sites(const jit_log *log, unsigned kinds);

/* Of jit_ranked: the methods that have ended in an exception, by how often. */
GPtrArray *jit_throwers(const jit_log *log);

typedef struct jit_cause {
    uint64_t count;
    const jit_compilation *example;
} jit_cause;

/* Why a method lost its optimized code. */
GPtrArray *jit_causes(const jit_method *method);

typedef struct jit_use_site {
    uint64_t weight; /* C2's and the later ones come first */
    const jit_use *use;
    uint32_t copies;
} jit_use_site;

/* The verdicts on a watched method. Like ones in one compilation count as one. */
GPtrArray *jit_use_sites(const jit_method *method);

typedef struct jit_churn {
    uint32_t compilations;
    uint32_t invalidations; /* of optimized code, and not for better code */
    uint32_t evictions;     /* compiled again at the same tier, though never made not entrant */
} jit_churn;

jit_churn jit_churn_of(const jit_method *method);

#endif
