/* HotSpot describes its own structures for debuggers, in tables that libjvm.so exports. Reading a
 * core through them needs no debug information, and no list of offsets for each version. */
#ifndef INQUEST_CRASH_CORE_VM_STRUCTS_H
#define INQUEST_CRASH_CORE_VM_STRUCTS_H

#include "binary/symbols.h"

typedef struct vm_structs {
    const image *process;
    GHashTable *fields, *sizes;
} vm_structs;

/* NULL if the process has no libjvm.so, its file was not found, or the tables cannot be read. */
vm_structs *vm_structs_read(const image *process, symbols *names);
void vm_structs_free(vm_structs *self);

/* A field is named as "Method::_constMethod", and `object` is 0 for a static one. Whatever this VM
 * lacks, or the core, or a null object, gives 0, so a chain of reads needs one check at its end. */
bool vm_has(const vm_structs *self, const char *field);
uint64_t vm_address(const vm_structs *self, uint64_t object, const char *field);
uint64_t vm_value(const vm_structs *self, uint64_t object, const char *field);
uint64_t vm_size(const vm_structs *self, const char *type);
/* For a field that has moved between versions. */
uint64_t vm_either(const vm_structs *self, uint64_t object, const char *field, const char *other);

/* A C string of printable ASCII, or NULL. The caller frees it. */
char *vm_string(const vm_structs *self, uint64_t address);

#endif
