#include "agent/hotspot.h"

#include "agent/support.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

hotspot_facts hotspot;

static void *vm_library;
static const char *missing;

static void *symbol(const char *name) {
    void *address = dlsym(vm_library, name);
    if (!address)
        missing = "its tables for debuggers";
    return address;
}

static uint64_t number(const char *table, const char *what) {
    char name[96];
    (void)snprintf(name, sizeof name, "gHotSpotVM%sEntry%s", table, what);
    const uint64_t *value = symbol(name);
    return value ? *value : 0;
}

/* A column of the row whose first names are these, in gHotSpotVM<table>s. NULL if it has none. */
static const void *find(const char *table, const char *name_column, const char *name,
                        const char *field, const char *column) {
    char table_name[64];
    (void)snprintf(table_name, sizeof table_name, "gHotSpotVM%ss", table);
    const char *const *rows = symbol(table_name);
    uint64_t stride = number(table, "ArrayStride");
    uint64_t name_at = number(table, name_column);
    uint64_t field_at = field ? number(table, "FieldNameOffset") : 0;
    uint64_t column_at = number(table, column);
    for (const char *row = missing ? NULL : *rows; row && *(const char *const *)(row + name_at);
         row += stride) {
        if (strcmp(*(const char *const *)(row + name_at), name) == 0 &&
            (!field || strcmp(*(const char *const *)(row + field_at), field) == 0))
            return row + column_at;
    }
    missing = missing ? missing : field ? field : name;
    return NULL;
}

static uint64_t word_at(const void *column) {
    return column ? *(const uint64_t *)column : 0;
}

static uint64_t offset_of(const char *type, const char *field) {
    return word_at(find("Struct", "TypeNameOffset", type, field, "OffsetOffset"));
}

static void *address_of(const char *type, const char *field) {
    void *const *column = find("Struct", "TypeNameOffset", type, field, "AddressOffset");
    return column ? *column : NULL;
}

static struct {
    const char *const *first;
    const size_t *count;
    uint64_t size, name_at, value_at;
} flags;

/* NULL if this VM has no such flag. */
static void *flag(const char *name) {
    for (size_t i = 0; i < *flags.count; i++) {
        const char *entry = *flags.first + i * flags.size;
        const char *entry_name = *(const char *const *)(entry + flags.name_at);
        if (entry_name && strcmp(entry_name, name) == 0)
            return *(void *const *)(entry + flags.value_at);
    }
    return NULL;
}

static bool is_on(const char *name) {
    const bool *value = flag(name);
    return value && *value;
}

static void set_flags(int *hash_code, char **disabled_intrinsics) {
    static const char *const switched_off[] = {
        "UseBiasedLocking",     /* it takes the hash's bits */
        "OptimizeStringConcat", /* these two allocate with no bytecode */
        "EliminateAutoBox",       "UseStringDeduplication", /* it stores with none */
        "DontCompileHugeMethods",                           /* rewriting makes methods grow */
        "RequireSharedSpaces", /* archived classes cannot be rewritten */
    };
    for (size_t i = 0; i < COUNT_OF(switched_off); i++) {
        if (is_on(switched_off[i]))
            *(bool *)flag(switched_off[i]) = false;
    }
    bool *shares_classes = dlsym(vm_library, "UseSharedSpaces"); /* no longer a flag */
    if (shares_classes)
        *shares_classes = false;
    *hash_code = 3; /* a counter, which keeps the VM's hashes apart from ours */
    const char *old = *disabled_intrinsics ? *disabled_intrinsics : "";
    char *all;
    if (asprintf(&all, "_copyOf,_copyOfRange,_toBytesStringU%s%s", *old ? "," : "", old) > 0)
        *disabled_intrinsics = all;
}

static const char *collector_name(void) {
    static const char *const collectors[][2] = {
        {"UseG1GC", "G1"}, {"UseParallelGC", "Parallel"},     {"UseSerialGC", "Serial"},
        {"UseZGC", "Z"},   {"UseShenandoahGC", "Shenandoah"}, {"UseEpsilonGC", "Epsilon"},
    };
    for (size_t i = 0; i < COUNT_OF(collectors); i++) {
        if (is_on(collectors[i][0]))
            return collectors[i][1];
    }
    return "?";
}

const char *hotspot_prepare(const void *address_in_vm) {
    Dl_info library;
    if (dladdr(address_in_vm, &library))
        vm_library = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (!vm_library)
        return "its library";
    flags.first = address_of("JVMFlag", "flags");
    flags.count = address_of("JVMFlag", "numFlags");
    flags.size = word_at(find("Type", "TypeNameOffset", "JVMFlag", NULL, "SizeOffset"));
    flags.name_at = offset_of("JVMFlag", "_name");
    flags.value_at = offset_of("JVMFlag", "_addr");
    hotspot.hash_shift = (int)word_at(
        find("LongConstant", "NameOffset", "markWord::hash_shift", NULL, "ValueOffset"));
    hotspot.klass_offset = address_of("java_lang_Class", "_klass_offset");
    hotspot.layout_offset = offset_of("Klass", "_layout_helper");
    hotspot.identity_hash = symbol("JVM_IHashCode");
    hotspot.committed_heap = symbol("JVM_TotalMemory");
    hotspot.free_heap = symbol("JVM_FreeMemory");
    if (missing)
        return missing;
    int *hash_code = flag("hashCode");
    char **disabled_intrinsics = flag("DisableIntrinsic");
    const int *alignment = flag("ObjectAlignmentInBytes");
    if (!hash_code || !disabled_intrinsics || !alignment)
        return "its flags";
    hotspot.alignment = *alignment;
    hotspot.collector = collector_name();
    set_flags(hash_code, disabled_intrinsics);
    return NULL;
}
