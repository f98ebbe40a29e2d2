#include "crash/core/vm_code.h"

#include <string.h>

enum {
    MAX_NAME = 1024,
    MAX_INLINING = 256,
    MAX_RECORDS = 1 << 20, /* in any one table, so that a damaged one ends */
};

static char *symbol_text(const vm_structs *vm, uint64_t symbol) {
    size_t length = vm_value(vm, symbol, "Symbol::_length");
    char text[MAX_NAME];
    if (!length || length > sizeof text ||
        !image_read(vm->process, vm_address(vm, symbol, "Symbol::_body"), text, length))
        return NULL;
    for (size_t i = 0; i < length; i++) {
        if (g_ascii_iscntrl(text[i]))
            return NULL;
    }
    return g_strndup(text, length);
}

char *vm_method_name(const vm_structs *vm, uint64_t method) {
    uint64_t body = vm_value(vm, method, "Method::_constMethod");
    uint64_t pool = vm_value(vm, body, "ConstMethod::_constants");
    uint64_t holder = vm_value(vm, pool, "ConstantPool::_pool_holder");
    /* A stray word must never lead to some string of the program's. A class and its constant pool
     * point to each other, which nothing else does by chance. */
    uint64_t latest_pool = vm_value(vm, holder, "InstanceKlass::_constants");
    uint64_t index = vm_value(vm, body, "ConstMethod::_name_index");
    if (!holder || vm_value(vm, latest_pool, "ConstantPool::_pool_holder") != holder ||
        index >= vm_value(vm, pool, "ConstantPool::_length"))
        return NULL;
    uint64_t entry = image_word(vm->process, pool + vm_size(vm, "ConstantPool") + 8 * index);
    g_autofree char *class_name = symbol_text(vm, vm_value(vm, holder, "Klass::_name"));
    g_autofree char *name = symbol_text(vm, entry & ~(uint64_t)1);
    if (!class_name || !name)
        return NULL;
    g_strdelimit(class_name, "/", '.');
    char *hidden = strstr(class_name, "+0x"); /* Java spells a hidden class's name with a slash */
    if (hidden)
        *hidden = '/';
    return g_strconcat(class_name, ".", name, NULL);
}

int vm_bytecode_index(const vm_structs *vm, uint64_t method, uint64_t address) {
    uint64_t body = vm_value(vm, method, "Method::_constMethod");
    uint64_t index = address - (body + vm_size(vm, "ConstMethod"));
    return index < vm_value(vm, body, "ConstMethod::_code_size") ? (int)index : -1;
}

/* HotSpot's compressed numbers: up to five bytes, of which all but the last are 192 or more, and
 * each counts 64 times the one before. Since JDK 20 no byte is 0, and each stands for one less. */
typedef struct stream {
    const image *process;
    uint64_t place;
    unsigned excluded;
} stream;

static stream stream_at(const vm_structs *vm, uint64_t address) {
    return (stream){vm->process, address,
                    vm_value(vm, 0, "Abstract_VM_Version::_vm_major_version") >= 20 &&
                        !vm_has(vm, "CodeCache::_heap") /* JDK 8 calls itself 25 */};
}

static unsigned take_byte(stream *self) {
    return (unsigned)image_number(self->process, self->place++, 1);
}

static uint32_t take_unsigned(stream *self) {
    uint32_t sum = 0;
    for (unsigned i = 0; i < 5; i++) {
        unsigned byte = take_byte(self);
        sum += (byte - self->excluded) << 6 * i;
        if (byte < 192)
            break;
    }
    return sum;
}

static uint32_t take_signed(stream *self) {
    uint32_t number = take_unsigned(self);
    return number >> 1 ^ -(number & 1);
}

/* After the bytecodes come steps in index and line: five and three bits of a byte, or 0xff and two
 * numbers. They are in no order. */
unsigned vm_line(const vm_structs *vm, java_place place) {
    const uint64_t has_lines = 1;
    uint64_t body = vm_value(vm, place.method, "Method::_constMethod");
    if (place.bytecode < 0 ||
        !(vm_either(vm, body, "ConstMethod::_flags", "ConstMethod::_flags._flags") & has_lines))
        return 0;
    stream table = stream_at(vm, body + vm_size(vm, "ConstMethod") +
                                     vm_value(vm, body, "ConstMethod::_code_size"));
    uint32_t index = 0, line = 0, best_index = 0, best_line = 0;
    for (unsigned step, count = 0; count < MAX_RECORDS && (step = take_byte(&table)); count++) {
        index += step == 0xff ? take_signed(&table) : step >> 3;
        line += step == 0xff ? take_signed(&table) : step & 7;
        if (index == (uint32_t)place.bytecode)
            return line;
        if (index < (uint32_t)place.bytecode && index >= best_index) {
            best_index = index;
            best_line = line;
        }
    }
    return best_line;
}

/* A code heap has a byte for each of its segments: how far back to go towards the block's start. */
static uint64_t blob_in_heap(const vm_structs *vm, uint64_t heap, uint64_t pc) {
    const uint64_t is_free = 0xff;
    uint64_t memory = vm_address(vm, heap, "CodeHeap::_memory");
    uint64_t low = vm_value(vm, memory, "VirtualSpace::_low");
    if (pc < low || pc >= vm_value(vm, memory, "VirtualSpace::_high"))
        return 0;
    uint64_t map = vm_value(vm, vm_address(vm, heap, "CodeHeap::_segmap"), "VirtualSpace::_low");
    unsigned shift = vm_value(vm, heap, "CodeHeap::_log2_segment_size") & 31;
    uint64_t segment = (pc - low) >> shift;
    for (uint64_t back; (back = image_number(vm->process, map + segment, 1)); segment -= back) {
        if (back == is_free || back > segment)
            return 0;
    }
    uint64_t block = low + (segment << shift);
    return vm_value(vm, block, "HeapBlock::Header::_used") ? block + vm_size(vm, "HeapBlock") : 0;
}

static uint64_t find_blob(const vm_structs *vm, uint64_t pc) {
    if (vm_has(vm, "CodeCache::_heap"))
        return blob_in_heap(vm, vm_value(vm, 0, "CodeCache::_heap"), pc);
    const uint64_t most_heaps = 8;
    uint64_t heaps = vm_value(vm, 0, "CodeCache::_heaps"), blob = 0;
    uint64_t count = vm_either(vm, heaps, "GrowableArrayBase::_len", "GenericGrowableArray::_len");
    uint64_t array = vm_value(vm, heaps, "GrowableArray<int>::_data");
    for (uint64_t i = 0; i < MIN(count, most_heaps) && !blob; i++)
        blob = blob_in_heap(vm, image_word(vm->process, array + 8 * i), pc);
    return blob;
}

code_blob vm_blob_at(const vm_structs *vm, uint64_t pc) {
    uint64_t address = find_blob(vm, pc);
    code_blob blob = {.address = address,
                      .end = address + vm_value(vm, address, "CodeBlob::_size")};
    if (!address || pc >= blob.end)
        return (code_blob){0};
    blob.code = vm_has(vm, "CodeBlob::_code_begin")
                    ? vm_value(vm, address, "CodeBlob::_code_begin")
                    : address + vm_value(vm, address, "CodeBlob::_code_offset");
    int32_t words = (int32_t)vm_value(vm, address, "CodeBlob::_frame_size");
    blob.frame_size = 8 * (uint64_t)MAX(words, 0);
    int16_t complete = (int16_t)vm_value(vm, address, "CodeBlob::_frame_complete_offset");
    blob.frame_complete = blob.code + MAX(complete, 0);
    g_autofree char *name = vm_string(vm, vm_value(vm, address, "CodeBlob::_name"));
    g_strlcpy(blob.name, name ? name : "", sizeof blob.name);
    if (g_str_has_suffix(blob.name, "nmethod"))
        blob.method = vm_either(vm, address, "nmethod::_method", "CompiledMethod::_method");
    return blob;
}

/* A compiled method's tables. They lay behind its code until JDK 23 moved two, and 25 the third. */
typedef struct debug_tables {
    uint64_t pcs, scopes, methods;
} debug_tables;

static debug_tables tables_of(const vm_structs *vm, uint64_t blob) {
    bool has_moved = vm_has(vm, "nmethod::_immutable_data");
    uint64_t base = has_moved ? vm_value(vm, blob, "nmethod::_immutable_data") : blob;
    debug_tables tables = {base + vm_value(vm, blob, "nmethod::_scopes_pcs_offset"),
                           base + vm_value(vm, blob, "nmethod::_scopes_data_offset"),
                           blob + vm_value(vm, blob, "nmethod::_metadata_offset")};
    if (vm_has(vm, "CompiledMethod::_scopes_data_begin"))
        tables.scopes = vm_value(vm, blob, "CompiledMethod::_scopes_data_begin");
    if (vm_has(vm, "CodeBlob::_mutable_data"))
        tables.methods = vm_value(vm, blob, "CodeBlob::_mutable_data") +
                         vm_value(vm, blob, "CodeBlob::_relocation_size");
    else if (has_moved)
        tables.methods += vm_value(vm, blob, "CodeBlob::_data_offset");
    return tables;
}

/* The records are in order of pc, between one at -1 and one at the largest int. */
static uint64_t find_scope(const vm_structs *vm, uint64_t records, int64_t offset) {
    uint64_t size = vm_size(vm, "PcDesc");
    for (uint64_t i = 1; i < MAX_RECORDS; i++) {
        int32_t its_offset = (int32_t)vm_value(vm, records + i * size, "PcDesc::_pc_offset");
        if (its_offset == offset)
            return vm_value(vm, records + i * size, "PcDesc::_scope_decode_offset");
        if (its_offset > offset || (its_offset <= 0 && i > 1))
            break;
    }
    return 0;
}

GArray *vm_scopes_at(const vm_structs *vm, const code_blob *blob, uint64_t pc) {
    GArray *places = g_array_new(FALSE, FALSE, sizeof(java_place));
    debug_tables tables = tables_of(vm, blob->address);
    uint64_t scope = find_scope(vm, tables.pcs, (int64_t)(pc - blob->code));
    java_place place = {0};
    while (scope && places->len < MAX_INLINING) {
        stream record = stream_at(vm, tables.scopes + scope);
        scope = take_unsigned(&record);
        place.method =
            image_word(vm->process, tables.methods + 8 * (uint64_t)take_unsigned(&record) - 8);
        place.bytecode = (int)(take_unsigned(&record) - 1);
        g_array_append_val(places, place);
    }
    /* This holds unless the core is damaged, or some later JDK has moved the tables again. */
    if (place.method != blob->method)
        g_array_set_size(places, 0);
    return places;
}
