#include "lint/execute.h"

operands operands_of(const state *now, const step *each, uint32_t index) {
    const rv_instruction *code = &each->code;
    operands both = {now->registers[code->rs1], now->registers[code->rs2]};
    if (each->link == LINK_LOWER && code->operation != RV_STORE)
        both.second = value_new(code->has_immediate && code->rs1 ? bits_signed(12) : ANY_BITS,
                                CAUSE_UNBOUNDED, index);
    else if (code->has_immediate)
        both.second =
            value_new(bits_constant((uint64_t)(int64_t)code->immediate), CAUSE_COMPUTED, index);
    return both;
}

static void assign(state *now, unsigned number, value result, uint32_t index) {
    result.id = result.id ? result.id : first_id(index, ID_WRITTEN) + number;
    state_set(now, number, result);
}

static void clobber(state *now, uint32_t registers, uint32_t index) {
    value lost = value_new(ANY_BITS, CAUSE_CLOBBERED, index);
    lost.kind = VALUE_POINTER;
    for (unsigned i = 0; i < RV_REGISTERS; i++) {
        if (registers >> i & 1)
            assign(now, i, lost, index);
    }
}

static value loaded(const state *now, const step *each, uint32_t index) {
    const rv_instruction *code = &each->code;
    const value *base = &now->registers[code->rs1];
    int64_t offset = each->link == LINK_LOWER ? 0 : code->immediate;
    unsigned count = 8u * code->width;
    const value *spilled = count == 64 ? state_load(now, base, offset) : NULL;
    if (spilled)
        return *spilled;
    value result =
        value_new(code->operation == RV_LOAD_UNSIGNED ? bits_unsigned(count) : bits_signed(count),
                  count == 64 && value_is_in_stack(base) ? CAUSE_LOST_SLOT : CAUSE_COMPUTED, index);
    if (count == 64) {
        result.kind = VALUE_POINTER;
    } else if (count == 32 && base->kind == VALUE_IN_TABLE) {
        result.kind = VALUE_TABLE_ENTRY;
        result.place = base->place + (uint64_t)offset;
    }
    return result;
}

static value computed(const state *now, const step *each, uint32_t index) {
    if (each->link == LINK_ADDRESS) {
        value address = value_new(
            ANY_BITS, each->code.operation == RV_AUIPC ? CAUSE_COMPUTED : CAUSE_UNBOUNDED, index);
        address.kind = each->target ? VALUE_ADDRESS : VALUE_POINTER;
        address.place = each->target;
        return address;
    }
    operands both = operands_of(now, each, index);
    value result = value_compute(&each->code, index, &both.first, &both.second);
    if (each->link == LINK_LOWER && each->code.operation == RV_ADD) {
        result.kind = both.first.kind == VALUE_ADDRESS ? VALUE_ADDRESS : VALUE_POINTER;
        result.place = both.first.place;
    }
    return result;
}

void execute(state *now, const step *each, uint32_t index) {
    const rv_instruction *code = &each->code;
    const value *base = &now->registers[code->rs1], *stored = &now->registers[code->rs2];
    switch (code->operation) {
    case RV_NOTHING:
        now->is_exposed |= value_is_in_stack(base);
        break;
    case RV_EBREAK: /* __builtin_trap() ends there, but a breakpoint goes on */
        state_excuse(now, index);
        break;
    case RV_FENCE:
        state_lend(now, 0);
        break;
    case RV_UNKNOWN:
        state_lend(now, UINT32_MAX);
        clobber(now, UINT32_MAX, index);
        break;
    case RV_ECALL:
        state_lend(now, RV_CALLER_SAVED);
        clobber(now, 1u << RV_A0 | 1u << RV_A1, index);
        break;
    case RV_STORE:
    case RV_STORE_OTHER:
        state_store(now, base, code->immediate, code->width,
                    code->operation == RV_STORE ? stored : NULL);
        break;
    case RV_SC:
    case RV_AMO:
        now->is_exposed |= value_is_in_stack(stored);
        state_store(now, base, 0, code->width, NULL);
        /* sc gives 0, or a small code for its failure. */
        assign(
            now, code->rd,
            value_new(code->operation == RV_SC ? bits_unsigned(31) : bits_signed(8u * code->width),
                      CAUSE_COMPUTED, index),
            index);
        break;
    case RV_LOAD:
    case RV_LOAD_UNSIGNED:
    case RV_LR:
        assign(now, code->rd, loaded(now, each, index), index);
        break;
    default:
        assign(now, code->rd, computed(now, each, index), index);
    }
}

void execute_call(state *now, const call_effect *effect, uint32_t index) {
    now->is_exposed |= effect->returns_twice;
    state_lend(now, effect->written >> RV_SP & 1 ? UINT32_MAX : RV_CALLER_SAVED);
    for (unsigned i = RV_A0; i < RV_A0 + RV_ARGUMENTS; i++) {
        value variable = value_new(ANY_BITS, CAUSE_LENT, index);
        variable.kind = VALUE_POINTER;
        if (now->registers[i].kind == VALUE_STACK)
            state_store(now, &now->registers[i], 0, 8, &variable);
    }
    if (effect->may_never_return)
        state_excuse(now, index);
    clobber(now, effect->written, index);
    if (effect->written >> RV_A0 & 1) {
        now->registers[RV_A0].known = effect->result.known;
        now->registers[RV_A0].blame.cause =
            effect->result.is_known ? CAUSE_TYPED_RESULT : CAUSE_RESULT;
    }
    if (effect->pushed) {
        value lowered = {ANY_BITS, .blame = now->registers[RV_SP].blame,
                         .kind = now->registers[RV_SP].kind,
                         .place = now->registers[RV_SP].place - effect->pushed};
        state_store(now, &lowered, 0, effect->pushed, NULL);
        assign(now, RV_SP, lowered, index);
    }
}
