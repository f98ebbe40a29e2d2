#include "binary/llvm.h"

#include <dlfcn.h>
#include <glib.h>

/* The oldest comes first, since the tests use it. */
enum {
    OLDEST_LLVM = 14,
    NEWEST_LLVM = 30
};

static void *open_release(const char *before, int release, const char *after) {
    g_autofree char *name = g_strdup_printf("%s%d%s", before, release, after);
    return dlopen(name, RTLD_LAZY);
}

void *llvm_open(void) {
    const char *chosen = g_getenv("INQUEST_LLVM");
    if (chosen)
        return dlopen(chosen, RTLD_LAZY);
    void *library = NULL;
    for (int release = OLDEST_LLVM; release <= NEWEST_LLVM && !library; release++) {
        library = open_release("libLLVM-", release, ".so");
        if (!library)
            library = open_release("libLLVM.so.", release, ".1");
    }
    return library;
}
