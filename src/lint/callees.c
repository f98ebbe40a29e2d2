#include "lint/callees.h"

#include "lint/dataflow.h"

enum {
    EFFORT = 16 << 20
};

program *program_new(code_member *member) {
    program *self = g_new(program, 1);
    *self = (program){member, survey_of(member), signatures_new(member),
                      g_hash_table_new_full(NULL, NULL, NULL, g_free), EFFORT};
    return self;
}

void program_free(program *self) {
    survey_free(self->survey);
    signatures_free(self->signatures);
    g_hash_table_unref(self->effects);
    g_free(self);
}

/* Only names that the standards reserve, so that no program's own function has one. */
static bool is_named_for_no_return(const char *name) {
    static const char *const names[] = {"abort",
                                        "exit",
                                        "_exit",
                                        "_Exit",
                                        "quick_exit",
                                        "thrd_exit",
                                        "pthread_exit",
                                        "longjmp",
                                        "_longjmp",
                                        "siglongjmp",
                                        "__longjmp_chk",
                                        "__assert_fail",
                                        "__assert_perror_fail",
                                        "__assert",
                                        "__assert_func",
                                        "__stack_chk_fail",
                                        "__chk_fail",
                                        "__fortify_fail",
                                        "__libc_fatal",
                                        "_Unwind_Resume",
                                        "__cxa_throw",
                                        "__cxa_rethrow",
                                        "__cxa_bad_cast",
                                        "__cxa_bad_typeid",
                                        "__cxa_throw_bad_array_new_length",
                                        "__cxa_call_unexpected",
                                        "__cxa_call_terminate",
                                        "__cxa_pure_virtual",
                                        "__clang_call_terminate",
                                        "_ZSt9terminatev",
                                        NULL};
    return g_strv_contains(names, name) ||
           (g_str_has_prefix(name, "_ZSt") && strstr(name, "__throw_") == name + strlen("_ZSt20"));
}

static void judge_by_name(call_effect *effect, const char *name) {
    effect->never_returns |= is_named_for_no_return(name);
    effect->returns_twice = g_str_has_suffix(name, "setjmp") || g_str_has_suffix(name, "vfork") ||
                            g_str_has_suffix(name, "getcontext");
    if (g_str_has_prefix(name, "__riscv_save_")) { /* -msave-restore */
        effect->written = 1u << RV_T0 | 1u << RV_T1;
        effect->pushed = (unsigned)(strtoul(name + strlen("__riscv_save_"), NULL, 10) / 2 + 1) * 16;
    }
}

typedef struct studied {
    unsigned depth;
    dataflow_exits exits;
} studied;

/* GCC keeps values in caller-saved registers across a call if it knows that the callee leaves
 * them alone, so the callee's code is followed for those too. */
static const dataflow_exits *exits_of(program *self, const code_function *callee, unsigned depth) {
    studied *known = g_hash_table_lookup(self->effects, callee);
    if ((known && known->depth >= depth) || callee->size > self->effort_left)
        return known ? &known->exits : NULL;
    self->effort_left -= callee->size;
    g_autoptr(dataflow) followed = dataflow_of(self, callee, depth - 1);
    known = g_memdup2(&(studied){depth, followed->exits}, sizeof(studied));
    g_hash_table_insert(self->effects, (void *)callee, known);
    return &known->exits;
}

/* NULL unless it is certain which code will run. */
static const code_function *definition_of(const program *self, const step *call) {
    const code_function *callee =
        call->link == LINK_JUMP ? code_function_at(self->member, call->target) : NULL;
    bool is_replaceable = call->symbol && call->symbol->binding == STB_WEAK;
    return callee && callee->address == call->target && !is_replaceable ? callee : NULL;
}

static const char *name_of(const program *self, const step *call, const code_function *callee) {
    if (callee || call->symbol)
        return callee ? callee->name : call->symbol->name;
    const code_relocation *stub =
        call->link == LINK_JUMP ? code_stub_at(self->member, call->target) : NULL;
    return stub && stub->symbol ? stub->symbol->name : NULL;
}

call_effect call_effect_of(program *self, const step *call, unsigned depth) {
    const code_function *callee = definition_of(self, call);
    /* With another link register it is millicode, or a piece that was outlined. */
    bool is_ordinary = call->code.rd == RV_RA || call->code.rd == RV_ZERO;
    call_effect effect = {.name = name_of(self, call, callee),
                          .written = is_ordinary ? RV_CALLER_SAVED : UINT32_MAX};
    signature type = callee ? signature_at(self->signatures, callee) : (signature){0};
    if (effect.name && !type.result.is_known && !type.never_returns)
        type = signature_declared(self->signatures, call->address, effect.name);
    effect.result = type.result.is_known ? type.result : (typed){.known = ANY_BITS};
    effect.never_returns = type.never_returns;
    effect.may_never_return =
        call->link == LINK_JUMP && call->target &&
        code_address_after(self->survey->last_calls, call->target - 1) == call->target;
    if (effect.name)
        judge_by_name(&effect, effect.name);
    const dataflow_exits *exits =
        callee && depth && is_ordinary ? exits_of(self, callee, depth) : NULL;
    if (exits) {
        effect.never_returns |= !exits->returns;
        effect.written &= exits->written;
        effect.result.known = bits_both(effect.result.known, exits->result);
    }
    return effect;
}
