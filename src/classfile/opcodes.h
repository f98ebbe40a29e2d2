/* The JVM's instructions: their lengths, jumps and effects on the stack (JVMS chapter 6). */
#ifndef INQUEST_CLASSFILE_OPCODES_H
#define INQUEST_CLASSFILE_OPCODES_H

#include "classfile/bytes.h"

typedef enum opcode {
    OP_ACONST_NULL = 1,
    OP_ICONST_0 = 3,
    OP_SIPUSH = 17,
    OP_LDC_W = 19,
    OP_ILOAD = 21,
    OP_ALOAD = 25,
    OP_ILOAD_0 = 26,
    OP_ALOAD_0 = 42,
    OP_ALOAD_3 = 45,
    OP_ISTORE = 54,
    OP_ASTORE = 58,
    OP_ISTORE_0 = 59,
    OP_ASTORE_0 = 75,
    OP_ASTORE_3 = 78,
    OP_AASTORE = 83,
    OP_POP = 87,
    OP_POP2,
    OP_DUP,
    OP_DUP_X1,
    OP_DUP_X2,
    OP_DUP2,
    OP_DUP2_X1,
    OP_DUP2_X2,
    OP_SWAP,
    OP_IINC = 132,
    OP_IFEQ = 153,
    OP_GOTO = 167,
    OP_JSR,
    OP_RET,
    OP_TABLESWITCH,
    OP_LOOKUPSWITCH,
    OP_IRETURN,
    OP_ARETURN = 176,
    OP_RETURN,
    OP_GETSTATIC,
    OP_PUTSTATIC,
    OP_GETFIELD,
    OP_PUTFIELD,
    OP_INVOKEVIRTUAL,
    OP_INVOKESPECIAL,
    OP_INVOKESTATIC,
    OP_INVOKEINTERFACE,
    OP_INVOKEDYNAMIC,
    OP_NEW,
    OP_NEWARRAY,
    OP_ANEWARRAY,
    OP_ATHROW = 191,
    OP_CHECKCAST,
    OP_MONITOREXIT = 195,
    OP_WIDE,
    OP_MULTIANEWARRAY,
    OP_IFNULL,
    OP_IFNONNULL,
    OP_GOTO_W,
    OP_JSR_W,
} opcode;

/* An instruction's jumps are `count` offsets of `width` bytes: a switch's default, then its cases.
 */
typedef struct instruction {
    uint32_t pc, size;
    opcode op;        /* for `wide`, the one that it widens */
    uint32_t operand; /* the constant or the local that it names */
    const uint8_t *bytes;
    struct {
        uint32_t count, width, first, second, stride;
    } jumps;
} instruction;

instruction instruction_at(arena *memory, span code, uint32_t pc);
/* Where in the instruction the offset is stored, and where in the method it leads. */
uint32_t jump_place(const instruction *at, uint32_t jump);
uint32_t jump_target(const instruction *at, uint32_t jump);
bool falls_through(opcode op);

/* In stack slots. Not for field accesses, calls and multianewarray, whose operands decide. */
uint32_t slots_popped(opcode op);
uint32_t slots_pushed(opcode op);

static inline bool is_call(opcode op) {
    return op >= OP_INVOKEVIRTUAL && op <= OP_INVOKEDYNAMIC;
}

static inline bool has_receiver(opcode call) {
    return call != OP_INVOKESTATIC && call != OP_INVOKEDYNAMIC;
}

static inline bool is_reference_load(opcode op) {
    return op == OP_ALOAD || (op >= OP_ALOAD_0 && op <= OP_ALOAD_3);
}

/* Of a local, null or a small number: it cannot throw or load a class. */
static inline bool is_plain_push(opcode op) {
    return (op >= OP_ACONST_NULL && op <= OP_SIPUSH) || (op >= OP_ILOAD && op <= OP_ALOAD_3);
}

static inline bool is_return(opcode op) {
    return op >= OP_IRETURN && op <= OP_RETURN;
}

#endif
