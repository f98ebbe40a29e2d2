#include "lint/routine.h"

static uint64_t target_of(const code_relocation *relocation) {
    return relocation->symbol && relocation->symbol->section
               ? relocation->symbol->address + (uint64_t)relocation->addend
               : 0;
}

/* In an object the linker may yet shorten the code, so even a branch within a function has its
 * target in a relocation, and not always in the instruction. */
static void relocate(step *self, const code_relocation *relocation) {
    switch (relocation->type) {
    case R_RISCV_NONE:
    case R_RISCV_RELAX:
    case R_RISCV_ALIGN:
        return;
    case R_RISCV_BRANCH:
    case R_RISCV_JAL:
    case R_RISCV_RVC_BRANCH:
    case R_RISCV_RVC_JUMP:
        self->link = LINK_JUMP;
        break;
    case R_RISCV_CALL:
    case R_RISCV_CALL_PLT:
    case R_RISCV_PCREL_HI20:
    case R_RISCV_HI20:
        self->link = LINK_ADDRESS;
        break;
    default:
        self->link = LINK_LOWER;
        return;
    }
    self->symbol = relocation->symbol;
    self->target = target_of(relocation);
}

static void link_step(step *self, const step *before) {
    const rv_instruction *code = &self->code;
    bool completes_auipc = before && before->code.operation == RV_AUIPC &&
                           before->link == LINK_ADDRESS && before->code.rd == code->rs1;
    if (code->operation == RV_JAL || rv_is_branch(code) || code->operation == RV_AUIPC) {
        self->link = code->operation == RV_AUIPC ? LINK_ADDRESS : LINK_JUMP;
        self->target = self->address + (uint64_t)(int64_t)code->immediate;
    } else if (code->operation == RV_JALR && completes_auipc) {
        self->link = LINK_JUMP;
        self->symbol = before->symbol;
        self->target = before->target + (self->symbol ? 0 : (uint64_t)(int64_t)code->immediate);
    }
}

GArray *routine_decode(const code_function *function) {
    GArray *steps = g_array_sized_new(FALSE, FALSE, sizeof(step), (guint)(function->size / 2 + 1));
    const code_relocation *relocation = function->relocations;
    size_t relocations_left = function->member->is_object ? function->relocation_count : 0;
    step before, next;
    for (uint64_t at = 0; at < function->size; at += next.code.length, before = next) {
        next = (step){function->address + at,
                      .code = rv_decode(function->bytes + at, function->size - at)};
        link_step(&next, at ? &before : NULL);
        for (; relocations_left && relocation->address <= next.address; relocations_left--)
            relocate(&next, relocation++);
        g_array_append_val(steps, next);
    }
    return steps;
}

uint32_t routine_find(const GArray *steps, uint64_t address) {
    const step *found = code_last_up_to(steps, address);
    return found && found->address == address ? (uint32_t)(found - (const step *)steps->data)
                                              : NO_STEP;
}
