#include "crash/core/vm_structs.h"

#include <string.h>

typedef struct vm_field {
    bool is_static;
    uint64_t place; /* an address, or an offset in the object */
    size_t size;
} vm_field;

/* Each is a variable of libjvm.so: a table's address, its entries' size, or an offset in them. */
enum {
    TYPES,
    TYPE_STRIDE,
    TYPE_NAME,
    TYPE_SIZE,
    FIELDS,
    FIELD_STRIDE,
    FIELD_OWNER,
    FIELD_NAME,
    FIELD_TYPE,
    FIELD_IS_STATIC,
    FIELD_OFFSET,
    FIELD_ADDRESS,
    EXPORT_COUNT
};

static const char *const export_names[EXPORT_COUNT + 1] = {
    [TYPES] = "gHotSpotVMTypes",
    [TYPE_STRIDE] = "gHotSpotVMTypeEntryArrayStride",
    [TYPE_NAME] = "gHotSpotVMTypeEntryTypeNameOffset",
    [TYPE_SIZE] = "gHotSpotVMTypeEntrySizeOffset",
    [FIELDS] = "gHotSpotVMStructs",
    [FIELD_STRIDE] = "gHotSpotVMStructEntryArrayStride",
    [FIELD_OWNER] = "gHotSpotVMStructEntryTypeNameOffset",
    [FIELD_NAME] = "gHotSpotVMStructEntryFieldNameOffset",
    [FIELD_TYPE] = "gHotSpotVMStructEntryTypeStringOffset",
    [FIELD_IS_STATIC] = "gHotSpotVMStructEntryIsStaticOffset",
    [FIELD_OFFSET] = "gHotSpotVMStructEntryOffsetOffset",
    [FIELD_ADDRESS] = "gHotSpotVMStructEntryAddressOffset",
};

enum {
    MAX_ENTRIES = 20000 /* a real table has a thousand or so */
};

char *vm_string(const vm_structs *self, uint64_t address) {
    char text[128];
    size_t size = image_read_some(self->process, address, text, sizeof text), length = 0;
    while (length < size && g_ascii_isprint(text[length]))
        length++;
    return length < size && !text[length] ? g_strdup(text) : NULL;
}

static char *string_in(const vm_structs *self, uint64_t pointer) {
    return vm_string(self, image_word(self->process, pointer));
}

static void read_types(vm_structs *self, const uint64_t *exports) {
    for (unsigned i = 0; i < MAX_ENTRIES; i++) {
        uint64_t entry = exports[TYPES] + i * exports[TYPE_STRIDE];
        char *name = string_in(self, entry + exports[TYPE_NAME]);
        if (!name)
            return;
        uint64_t size = image_word(self->process, entry + exports[TYPE_SIZE]);
        g_hash_table_insert(self->sizes, name, GSIZE_TO_POINTER(size));
    }
}

static size_t size_of_field(const vm_structs *self, const char *type) {
    const char *qualifiers[] = {"const ", "volatile "};
    for (size_t i = 0; type && i < G_N_ELEMENTS(qualifiers); i++)
        type += g_str_has_prefix(type, qualifiers[i]) ? strlen(qualifiers[i]) : 0;
    uint64_t size = type ? vm_size(self, type) : 0;
    return size ? size : sizeof(uint64_t); /* pointer types go unlisted */
}

static void read_fields(vm_structs *self, const uint64_t *exports) {
    for (unsigned i = 0; i < MAX_ENTRIES; i++) {
        uint64_t entry = exports[FIELDS] + i * exports[FIELD_STRIDE];
        g_autofree char *owner = string_in(self, entry + exports[FIELD_OWNER]);
        g_autofree char *name = string_in(self, entry + exports[FIELD_NAME]);
        g_autofree char *type = string_in(self, entry + exports[FIELD_TYPE]);
        if (!owner || !name)
            return;
        vm_field *field = g_new(vm_field, 1);
        field->is_static = image_number(self->process, entry + exports[FIELD_IS_STATIC], 4);
        field->place = image_word(self->process,
                                  entry + exports[field->is_static ? FIELD_ADDRESS : FIELD_OFFSET]);
        field->size = size_of_field(self, type);
        g_hash_table_insert(self->fields, g_strconcat(owner, "::", name, NULL), field);
    }
}

vm_structs *vm_structs_read(const image *process, symbols *names) {
    const library *jvm = image_library_named(process, "libjvm.so");
    if (!jvm)
        return NULL;
    uint64_t exports[EXPORT_COUNT];
    symbols_find(names, jvm, export_names, exports);
    for (size_t i = 0; i < EXPORT_COUNT; i++)
        exports[i] = image_word(process, exports[i]);
    vm_structs *self = g_new(vm_structs, 1);
    *self = (vm_structs){process, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    read_types(self, exports);
    read_fields(self, exports);
    if (!vm_has(self, "Method::_constMethod")) /* before JDK 8, methods were Java objects */
        g_clear_pointer(&self, vm_structs_free);
    return self;
}

void vm_structs_free(vm_structs *self) {
    g_hash_table_unref(self->fields);
    g_hash_table_unref(self->sizes);
    g_free(self);
}

bool vm_has(const vm_structs *self, const char *field) {
    return g_hash_table_contains(self->fields, field);
}

static uint64_t address_of(const vm_field *field, uint64_t object) {
    return !field ? 0 : field->is_static ? field->place : object ? object + field->place : 0;
}

uint64_t vm_address(const vm_structs *self, uint64_t object, const char *field) {
    return address_of(g_hash_table_lookup(self->fields, field), object);
}

uint64_t vm_value(const vm_structs *self, uint64_t object, const char *field) {
    const vm_field *found = g_hash_table_lookup(self->fields, field);
    uint64_t address = address_of(found, object);
    return address ? image_number(self->process, address, found->size) : 0;
}

uint64_t vm_either(const vm_structs *self, uint64_t object, const char *field, const char *other) {
    return vm_value(self, object, vm_has(self, field) ? field : other);
}

uint64_t vm_size(const vm_structs *self, const char *type) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(self->sizes, type));
}
