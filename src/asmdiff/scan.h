/*
 * Splits a function into instructions, and takes out of each the addresses that it refers to. What
 * is left is the same wherever the function and its targets lie. This needs no disassembler, which
 * is many times slower, and is kept for the few functions that turn out to differ.
 */
#ifndef INQUEST_ASMDIFF_SCAN_H
#define INQUEST_ASMDIFF_SCAN_H

#include "binary/code_fields.h"
#include "binary/code_file.h"

typedef enum reference_use {
    USE_BRANCH,
    USE_ADDRESS, /* the address itself is the result */
    USE_ACCESS,  /* a load or a store */
} reference_use;

/* How to read a jump table: each entry is `base + (number << shift)`. */
typedef struct table_form {
    uint64_t base;
    uint8_t entry_size, shift; /* the size is 0 if it is no table */
    bool is_signed;
} table_form;

typedef struct reference {
    const code_symbol *symbol; /* if set, `address` is an offset from it */
    uint64_t address;
    reference_use use;
    uint8_t size;   /* of an access; 0 on x86, where only the disassembler knows */
    bool is_unsure; /* it may be a mere number */
    table_form table;
} reference;

typedef enum instruction_trait {
    TRAIT_NOP = 1,
    TRAIT_CALL = 2,
    TRAIT_LEAVES = 4,   /* the next instruction does not follow it */
    TRAIT_TARGET = 8,   /* of a branch within the function */
    TRAIT_HIGH = 16,    /* the upper part of an address, which a later instruction completes */
    TRAIT_LOW = 32,     /* that later one */
    TRAIT_VISITED = 64, /* by scan_flow() */
    TRAIT_SWITCH = 128, /* an indirect jump that is no return */
    TRAIT_LOOP = 256,   /* the target of a branch backwards */
    TRAIT_ATOMIC = 512, /* or a fence */
    TRAIT_DATA = 1024,  /* a word of a table */
} instruction_trait;

enum {
    MAX_REFERENCES = 2,        /* x86 can store one address at another */
    ADDRESS_BLANK = 0x5a5a5a5a /* stands for one; in the narrow fields of other CPUs, 1 does */
};

typedef struct instruction {
    uint8_t bytes[16]; /* with addresses blanked, and then zeros */
    uint32_t offset;
    uint16_t traits;
    uint8_t length; /* of `bytes` */
    uint8_t reference_count;
    uint64_t high; /* what an upper part puts in its register */
    reference references[MAX_REFERENCES];
} instruction;

/* It can be used for one function after another. */
typedef struct scan {
    const code_function *function;
    uint64_t global_pointer; /* RISC-V's, or 0 */
    instruction *all;
    size_t count, capacity;
} scan;

void scan_function(scan *self, const code_function *function, uint64_t global_pointer);
void scan_table(scan *self, const code_function *table);
void scan_clear(scan *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scan, scan_clear)

static inline bool scan_is_within(const scan *self, const reference *to) {
    return !to->symbol && to->address - self->function->address < self->function->size;
}

/* Sets TRAIT_TARGET and TRAIT_LOOP. */
void scan_mark_targets(scan *self);

/* What a RISC-V program loads into gp; 0 if it is no such program. */
uint64_t scan_global_pointer(const code_member *member);

/* The rest is for the CPUs' scanners. */

void scan_x86(scan *self);
void scan_aarch64(scan *self);
void scan_riscv(scan *self);

static inline instruction *scan_add(scan *self, size_t offset, size_t length) {
    if (self->count == self->capacity) {
        self->capacity = 2 * self->capacity + 64;
        self->all = g_renew(instruction, self->all, self->capacity);
    }
    instruction *added = &self->all[self->count++];
    memset(added, 0, offsetof(instruction, references));
    const uint8_t *bytes = self->function->bytes + offset;
    if (length <= 8 &&
        offset + 8 <= self->function->size) /* far quicker than a copy of any length */
        memcpy(added->bytes, &(uint64_t){code_number(bytes, 8) & UINT64_MAX >> (64 - 8 * length)},
               8);
    else
        memcpy(added->bytes, bytes, length);
    added->offset = (uint32_t)offset;
    added->length = (uint8_t)length;
    return added;
}

static inline reference *scan_refer(instruction *from, reference_use use, uint64_t address) {
    reference *added = &from->references[from->reference_count++];
    *added = (reference){.address = address, .use = use};
    return added;
}

/* The object's relocation of the field at this offset in the function, or NULL. */
const code_relocation *scan_relocation(const scan *self, size_t offset);

/* Refers to what the relocation names, and `extra` bytes on. */
reference *scan_refer_by(instruction *from, reference_use use, const code_relocation *relocation,
                         int64_t extra);

/* GCC reaches a file's constants as offsets from one anchor. If `base` makes the address of a
 * constant, `each` also refers to what lies `offset` further on. Its own bytes stay as they are. */
bool scan_refer_beyond(const scan *self, instruction *each, const instruction *base,
                       int64_t offset);

/* Whether an origin is a whole address, and not its upper part. */
static inline bool scan_is_pointer(const instruction *origin) {
    return origin && origin->reference_count;
}

/* The origin of a sum. */
static inline instruction *scan_pointer_among(instruction *first, instruction *second) {
    return scan_is_pointer(first) ? first : scan_is_pointer(second) ? second : NULL;
}

static inline uint32_t scan_word(const instruction *each) {
    return (uint32_t)code_number(each->bytes, 4);
}

/* Replaces `count` bits from `lowest` on. */
static inline void scan_set_bits(instruction *each, unsigned lowest, unsigned count,
                                 uint32_t value) {
    uint32_t word = (scan_word(each) & ~(((1u << count) - 1) << lowest)) | value << lowest;
    memcpy(each->bytes, &word, sizeof word);
}

/* The instruction that each register's value comes from, if that is part of an address. */
typedef struct origins {
    instruction *of[32];
    GHashTable *spills; /* the same for offsets in the frame, along any path */
} origins;

void scan_spill(origins *known, int64_t slot, unsigned from);
void scan_reload(origins *known, int64_t slot, unsigned to);

/* Calls `step` once for each instruction, with what is known on one path to it. */
void scan_flow(scan *self, void (*step)(scan *self, instruction *each, origins *known));

#endif
