/* The code that HotSpot generated, and the Java methods that it stands for. */
#ifndef INQUEST_CRASH_CORE_VM_CODE_H
#define INQUEST_CRASH_CORE_VM_CODE_H

#include "crash/core/vm_structs.h"

typedef struct java_place {
    uint64_t method; /* the address of its Method */
    int bytecode;    /* an index, or negative if unknown */
} java_place;

/* a.B.m, or NULL if `method` is not the address of one. The caller frees it. */
char *vm_method_name(const vm_structs *vm, uint64_t method);
/* The index of the bytecode at this address, or -1 if it is not the method's. */
int vm_bytecode_index(const vm_structs *vm, uint64_t method, uint64_t address);
/* 0 if unknown. */
unsigned vm_line(const vm_structs *vm, java_place place);

/* A piece of the code cache. */
typedef struct code_blob {
    uint64_t address; /* 0 if there is none */
    uint64_t code, end;
    uint64_t frame_size;     /* in bytes, with the return address; 0 if it has no fixed frame */
    uint64_t frame_complete; /* the address from which the frame has that size */
    uint64_t method;         /* if it is a compiled one, or a native one's wrapper */
    char name[64];           /* Interpreter, nmethod, StubRoutines (1) */
} code_blob;

code_blob vm_blob_at(const vm_structs *vm, uint64_t pc);

/* Of java_place: the methods that are active at a return address in a compiled one, innermost
 * first. Empty if the compiler left no record for it. The caller frees it. */
GArray *vm_scopes_at(const vm_structs *vm, const code_blob *blob, uint64_t pc);

#endif
