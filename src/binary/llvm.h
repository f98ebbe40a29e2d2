/* The little that we use of LLVM's stable C interface. It is declared here and not linked, so that
 * a build needs no LLVM, and any release that is installed later will do. */
#ifndef INQUEST_BINARY_LLVM_H
#define INQUEST_BINARY_LLVM_H

#include <stddef.h>
#include <stdint.h>

typedef void *LLVMDisasmContextRef;

enum {
    LLVMDisassembler_Option_PrintImmHex = 2,
    LLVMDisassembler_Option_AsmPrinterVariant = 4
};

LLVMDisasmContextRef LLVMCreateDisasmCPUFeatures(const char *triple, const char *cpu,
                                                 const char *features, void *context, int tag_type,
                                                 void *describe_operand, void *find_symbol);
int LLVMSetDisasmOptions(LLVMDisasmContextRef context, uint64_t options);
size_t LLVMDisasmInstruction(LLVMDisasmContextRef context, uint8_t *bytes, uint64_t count,
                             uint64_t address, char *text, size_t text_size);
void LLVMDisasmDispose(LLVMDisasmContextRef context);

/* For dlsym(): the library that INQUEST_LLVM names, or else one that is installed, or NULL. */
void *llvm_open(void);

#endif
