#include "binary/disassembler.h"

#include "binary/llvm.h"

#include <dlfcn.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Each is set to accept every extension that a JVM or a library may use. */
static const struct {
    const char *target, *triple, *cpu, *features;
} targets[ISA_UNKNOWN] = {
    [ISA_X86_64] = {"X86", "x86_64", "", ""},
    [ISA_X86] = {"X86", "i686", "", ""},
    [ISA_AARCH64] = {"AArch64", "aarch64", "",
                     "+v8.8a,+sve2,+sve2-bitperm,+aes,+sha2,+sha3,+sm4,+fullfp16,+mte,+mops"},
    [ISA_ARM] = {"ARM", "armv8a", "", "+neon,+crypto"},
    [ISA_THUMB] = {"ARM", "thumbv8a", "", "+neon,+crypto"},
    [ISA_RISCV64] = {"RISCV", "riscv64", "", "+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbc,+zbs,+zfh"},
    [ISA_PPC64LE] = {"PowerPC", "powerpc64le", "pwr10", ""},
    [ISA_PPC64] = {"PowerPC", "powerpc64", "pwr10", ""},
    [ISA_S390X] = {"SystemZ", "s390x", "z15", ""},
};

static void *library;
static typeof(LLVMDisasmInstruction) *llvm_disassemble;

#define LLVM_FUNCTION(name) ((typeof(name) *)dlsym(library, #name))

static void free_contexts(void *data) {
    LLVMDisasmContextRef *contexts = data;
    for (isa set = 0; set < ISA_UNKNOWN; set++) {
        if (contexts[set])
            LLVM_FUNCTION(LLVMDisasmDispose)(contexts[set]);
    }
    g_free(contexts);
}

/* One of LLVM's contexts is for one thread at a time. */
static GPrivate own_contexts = G_PRIVATE_INIT(free_contexts);

static bool has_library(void) {
    static gsize has_tried;
    if (g_once_init_enter(&has_tried)) {
        library = llvm_open();
        llvm_disassemble = library ? LLVM_FUNCTION(LLVMDisasmInstruction) : NULL;
        g_once_init_leave(&has_tried, true);
    }
    return llvm_disassemble;
}

static LLVMDisasmContextRef new_context(isa set) {
    static const char *const parts[] = {"TargetInfo", "TargetMC", "Disassembler"};
    static GMutex registry; /* LLVM's list of targets has no lock of its own */
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&registry);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *name = g_strconcat("LLVMInitialize", targets[set].target, parts[i], NULL);
        void (*initialize)(void) = (void (*)(void))dlsym(library, name);
        if (!initialize)
            return NULL;
        initialize();
    }
    LLVMDisasmContextRef context = LLVM_FUNCTION(LLVMCreateDisasmCPUFeatures)(
        targets[set].triple, targets[set].cpu, targets[set].features, NULL, 0, NULL, NULL);
    if (!context)
        return NULL;
    /* A change of syntax forgets the other options, so it comes first and alone. */
    if (set == ISA_X86_64 || set == ISA_X86)
        LLVM_FUNCTION(LLVMSetDisasmOptions)(context, LLVMDisassembler_Option_AsmPrinterVariant);
    LLVM_FUNCTION(LLVMSetDisasmOptions)(context, LLVMDisassembler_Option_PrintImmHex);
    return context;
}

static LLVMDisasmContextRef context_for(isa set) {
    if (set == ISA_UNKNOWN || !has_library())
        return NULL;
    LLVMDisasmContextRef *contexts = g_private_get(&own_contexts);
    if (!contexts)
        g_private_set(&own_contexts, contexts = g_new0(LLVMDisasmContextRef, ISA_UNKNOWN));
    if (!contexts[set])
        contexts[set] = new_context(set);
    return contexts[set];
}

const char *disassembler_problem(isa set) {
    if (set == ISA_UNKNOWN)
        return "Instructions of this CPU are not decoded.";
    if (!has_library())
        return "Instructions are not decoded without LLVM: install libllvm14 or later"
               ", or set INQUEST_LLVM to the path of another libLLVM.";
    return context_for(set) ? NULL : "The installed LLVM was built without this CPU.";
}

/* Appends the words of `text`, without any comment. */
static void append_words(disassembly *result, const char *text) {
    size_t end = strlen(result->text);
    bool after_space = true;
    for (; *text && *text != '\n' && end + 2 < sizeof result->text; text++) {
        if (g_ascii_isspace(*text)) {
            after_space = true;
            continue;
        }
        if (after_space && end)
            result->text[end++] = ' ';
        result->text[end++] = *text;
        after_space = false;
    }
    result->text[end] = '\0';
}

/* LLVM gives some of x86's prefixes as instructions of their own. */
static bool ends_in_prefix(const char *text) {
    static const char *const prefixes[] = {"lock",   "rep",    "repne", "xacquire", "xrelease",
                                           "data16", "addr32", "rex64", "cs",       "ds"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (strcmp(text + strspn(text, "\t "), prefixes[i]) == 0)
            return true;
    }
    return false;
}

disassembly disassemble(isa set, const uint8_t *bytes, size_t count) {
    LLVMDisasmContextRef context = context_for(set);
    disassembly result = {0};
    if (!context)
        return result;
    char text[256];
    do {
        size_t length = llvm_disassemble(context, (uint8_t *)bytes + result.length,
                                         count - result.length, 0, text, sizeof text);
        if (!length)
            return (disassembly){0};
        result.length += length;
        append_words(&result, text);
    } while (ends_in_prefix(text));
    return result;
}
