/* The ways in which tests/java8/Victim.java can die. */
#ifndef TESTS_JNI_VICTIM_H
#define TESTS_JNI_VICTIM_H

typedef enum victim_fault {
    VICTIM_NULL_FIELD,
    VICTIM_BAD_CALL,
    VICTIM_NATIVE_OVERFLOW,
    VICTIM_ABORT,
    VICTIM_WILD_POINTER,
    VICTIM_MISALIGNED_VECTOR,
    VICTIM_ATOMIC,
    VICTIM_STRING_MOVE,
    VICTIM_DIVISION,
    VICTIM_TRAP,
} victim_fault;

/* It is in a register and on the stack when the process dies. */
#define VICTIM_SECRET "hunter22"

#endif
