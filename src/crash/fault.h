/* The address that a crash was about, and what lies there. */
#ifndef INQUEST_CRASH_FAULT_H
#define INQUEST_CRASH_FAULT_H

#include "crash/decode/instruction.h"
#include "crash/log.h"

typedef enum fault_place {
    FAULT_NO_ADDRESS, /* the signal has none, or the log does not tell it */
    FAULT_REFUSED,    /* an x86 protection fault, which reports no address, left unexplained */
    FAULT_NULL,       /* plus an offset */
    FAULT_NON_CANONICAL,
    FAULT_MISALIGNED, /* for an instruction that insists */
    FAULT_STACK_GUARD,
    FAULT_HEAP,
    FAULT_FILE,   /* a mapped one */
    FAULT_MAPPED, /* anonymous memory, whose protection forbade the access */
    FAULT_UNMAPPED,
    FAULT_OUTSIDE_HEAP, /* the log has no full list of mappings */
    FAULT_ELSEWHERE,    /* nor the heap's range */
} fault_place;

typedef struct crash_fault {
    fault_place place;
    uint64_t address;
    const crash_mapping *mapping; /* that holds it, or NULL */
    instruction instruction;
    crash_access access;
    bool is_misaligned; /* for its size, whether or not the CPU minds */
    bool is_text;       /* the pointer is made of characters, which must not be shown */
    bool is_poison;     /* it is a pattern that debug allocators fill unused memory with */
} crash_fault;

crash_fault crash_fault_of(const crash_log *log);
/* Only its `instruction`. */
instruction instruction_of_log(const crash_log *log);

/* For scripts: "null", "non_canonical"... NULL for FAULT_NO_ADDRESS. */
const char *crash_fault_name(fault_place place);

/* Whether the pointer is one that no working program holds, as null may well be. */
bool crash_fault_is_wild(const crash_fault *fault);

#endif
