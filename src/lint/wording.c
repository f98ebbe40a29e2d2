#include "lint/wording.h"

#include "binary/code_fields.h"
#include "binary/demangle.h"

#include <inttypes.h>

static uint64_t listed(const dataflow *followed, uint32_t index) {
    return code_listed_address(followed->function->member, dataflow_step(followed, index)->address);
}

char *step_text(const dataflow *followed, uint32_t index) {
    const step *each = dataflow_step(followed, index);
    const code_function *function = followed->function;
    const uint8_t *bytes = function->bytes + (each->address - function->address);
    disassembly shown = disassemble(ISA_RISCV64, bytes, each->code.length);
    if (shown.length == 0)
        return g_strdup_printf("%s [%0*" PRIx64 "]", each->code.name ? each->code.name : ".insn",
                               2 * each->code.length, code_number(bytes, each->code.length));
    char *offset = strrchr(shown.text, ' ');
    if (each->link != LINK_JUMP || each->code.operation == RV_JALR || !offset || !each->target)
        return g_strdup(shown.text);
    *offset = '\0';
    return g_strdup_printf("%s %" PRIx64, shown.text,
                           code_listed_address(function->member, each->target));
}

static void append_line(GString *listing, const dataflow *followed, uint32_t index,
                        const char *remark) {
    g_autofree char *text = step_text(followed, index);
    code_line line =
        code_line_at(followed->function->member, dataflow_step(followed, index)->address);
    g_autofree char *file = line.file ? g_path_get_basename(line.file) : NULL;
    g_autofree char *place = file ? g_strdup_printf("%s:%u", file, line.line) : g_strdup("");
    g_autofree char *whole = g_strdup_printf("%6" PRIx64 "  %-26s %-*s %s", listed(followed, index),
                                             text, file ? 16 : 0, place, remark);
    g_string_append_printf(listing, "%s\n", g_strchomp(whole));
}

char *loop_listing(const dataflow *followed, const loop *judged, uint32_t origin) {
    const char *name = rv_register_name(judged->number);
    const char *made = "<- makes the value";
    g_autofree char *compares = g_strdup_printf("<- compares all 64 bits of %s", name);
    GString *listing = g_string_new(NULL);
    if (origin != NO_STEP && origin < judged->start) {
        append_line(listing, followed, origin, made);
        g_string_append(listing, origin + 1 < judged->start ? "        ...\n" : "");
    }
    for (uint32_t i = judged->start; i <= judged->end; i++)
        append_line(listing, followed, i,
                    i == judged->start        ? "<- sign-extends what it loads"
                    : i == judged->comparison ? compares
                    : i == origin             ? made
                                              : "");
    if (origin != NO_STEP && origin > judged->end)
        append_line(g_string_append(listing, "        ...\n"), followed, origin, made);
    return g_string_free(listing, FALSE);
}

static char *callee_name(const call_effect *effect) {
    char *demangled = effect->name ? demangle_symbol(effect->name) : NULL;
    return demangled ? demangled : g_strdup(effect->name ? effect->name : "a call");
}

static const char *shape_of(known_bits known) {
    return bits_are_zero_extended(known) ? "zero-extended" : "64 bits wide";
}

/* What follows "a1 ". */
static char *describe(program *whole, const dataflow *followed, const value *compared) {
    blame cause = compared->blame;
    const step *maker = dataflow_step(followed, cause.at);
    uint64_t at = listed(followed, cause.at);
    const char *name = maker->code.name ? maker->code.name : "the instruction";
    bool is_call = cause.cause == CAUSE_RESULT || cause.cause == CAUSE_TYPED_RESULT;
    call_effect effect = is_call ? call_effect_of(whole, maker, 0) : (call_effect){0};
    g_autofree char *callee = callee_name(&effect);
    const typed *type = cause.cause == CAUSE_PARAMETER
                            ? &followed->type.parameters[cause.number - RV_A0]
                            : &effect.result;
    const char *type_name = type->type ? type->type : "an integer";
    switch (cause.cause) {
    case CAUSE_ENTRY:
        return g_strdup_printf("comes from the caller's %s, whose type is not known",
                               rv_register_name(cause.number));
    case CAUSE_STRANGER:
        return g_strdup_printf("was set by whatever jumps to %" PRIx64, at);
    case CAUSE_RESULT:
        return g_strdup_printf("comes from the result of %s, whose type is not known", callee);
    case CAUSE_CLOBBERED:
        return g_strdup_printf("may be changed by %s at %" PRIx64,
                               maker->code.operation == RV_UNKNOWN ? name : "the call", at);
    case CAUSE_LOST_SLOT:
        return g_strdup_printf("is loaded at %" PRIx64 " from a stack slot that was not followed",
                               at);
    case CAUSE_UNBOUNDED:
        return g_strdup_printf("comes from %s at %" PRIx64 ", whose range is not known", name, at);
    case CAUSE_UNREACHED:
        return g_strdup_printf("is wrong only if control gets past %" PRIx64, at);
    case CAUSE_LENT:
        return g_strdup_printf("is loaded from a variable that the call at %" PRIx64 " may set",
                               at);
    case CAUSE_PARAMETER:
        return g_strdup_printf("comes from the parameter %s (%s)",
                               type->name ? type->name : "without a name", type_name);
    case CAUSE_TYPED_RESULT:
        return g_strdup_printf("comes from the result of %s (%s)", callee, type_name);
    default:
        return g_strdup_printf("comes from %s at %" PRIx64, name, at);
    }
}

static const char *advice_for_unknown(const dataflow *followed, const loop *judged) {
    value_cause cause = judged->compared.blame.cause;
    Dwarf_Die unit;
    bool lacks_type =
        judged->reason == REASON_OUTSIDE_MASK || judged->reason == REASON_OUTSIDE_PART ||
        (judged->reason == REASON_VALUE && (cause == CAUSE_ENTRY || cause == CAUSE_RESULT));
    return lacks_type &&
                   !code_unit_at(followed->function->member, followed->function->address, &unit)
               ? "Build with -g, or give the debug file's directory with --debug-dir: types often "
                 "settle this."
               : "Read the instructions, or test the loop with a value that has its top bit set.";
}

static const char *advice_for_suspect(const loop *judged) {
    return judged->reason == REASON_OUTSIDE_MASK
               ? "Zero-extend the expected byte or half before it is shifted into place."
           : judged->reason == REASON_LOADED_WORD || judged->reason == REASON_OUTSIDE_PART
               ? "Extend both sides of the comparison in the same way."
               : "From a compiler's built-in, this is GCC bug 114130 or its like: use a newer "
                 "compiler, or try -fno-tree-ter. In inline assembly, pass the operand as "
                 "(long)(int32_t)x.";
}

static char *why_of(program *whole, const dataflow *followed, const loop *judged) {
    const char *name = rv_register_name(judged->number);
    const value *compared = &judged->compared;
    g_autofree char *source = describe(whole, followed, compared);
    switch (judged->reason) {
    case REASON_EXTENDED_ALIKE:
        return judged->form == FORM_ZERO
                   ? g_strdup("It compares with zero")
                   : g_strdup_printf("%s is extended as the loaded word is", name);
    case REASON_VALUE:
        return judged->verdict == LOOP_SUSPECT
                   ? g_strdup_printf("%s %s, and is %s, with no sext.w after it", name, source,
                                     shape_of(compared->known))
                   : g_strdup_printf("%s %s", name, source);
    case REASON_LOADED_WORD:
        return g_strdup_printf("%s, the loaded side, is %s, and the other side may not be", name,
                               shape_of(compared->known));
    case REASON_OUTSIDE_PART:
        return g_strdup_printf(
            judged->verdict == LOOP_SUSPECT
                ? "One of %s and the part of the loaded word has a sign, and the other has none"
                : "%s may hold what the part of the loaded word cannot",
            name);
    case REASON_OUTSIDE_MASK:
        return g_strdup_printf(judged->verdict == LOOP_SUSPECT
                                   ? "%s was shifted with its sign, so has bits outside the mask"
                                   : "%s may have bits outside the mask",
                               name);
    case REASON_ODD_LOOP:
        return g_strdup("The code does not run straight from lr.w to an sc.w");
    case REASON_LOST_JUMP:
        return g_strdup_printf("The jump at %" PRIx64 " may go anywhere in the function",
                               listed(followed, followed->lost_at));
    default:
        return g_strdup("The function is too large to follow");
    }
}

explanation explain_loop(program *whole, const dataflow *followed, const loop *judged) {
    blame cause = judged->compared.blame;
    bool is_about_value = judged->reason >= REASON_VALUE && judged->reason <= REASON_OUTSIDE_MASK;
    bool has_origin = is_about_value && cause.cause != CAUSE_ENTRY &&
                      cause.cause != CAUSE_PARAMETER && cause.cause != CAUSE_STRANGER;
    return (explanation){why_of(whole, followed, judged),
                         g_strdup(judged->verdict == LOOP_SUSPECT ? advice_for_suspect(judged)
                                  : judged->verdict == LOOP_UNKNOWN
                                      ? advice_for_unknown(followed, judged)
                                      : NULL),
                         has_origin ? cause.at : NO_STEP};
}

void explanation_clear(explanation *self) {
    g_free(self->why);
    g_free(self->advice);
}
