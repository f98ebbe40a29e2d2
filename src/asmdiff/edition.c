#include "asmdiff/edition.h"

#include "asmdiff/literals.h"

#include <xxhash.h>

uint64_t text_hash(const char *text) {
    return text ? XXH3_64bits(text, strlen(text)) : 0;
}

uint64_t name_hash(const char *name) {
    uint64_t hash = 0;
    for (const char *part = name; part; part = *part == '.' ? part + 1 : NULL) {
        size_t length = strcspn(part, ".@");
        if (part == name || strspn(part, "0123456789") != length)
            hash = XXH3_64bits_withSeed(part, length, hash);
        part += length;
    }
    return hash;
}

routine *unit_routine_at(const unit *self, uint64_t address) {
    const code_function *found = code_function_at(self->member, address);
    return found ? self->routines + (found - (code_function *)self->member->functions->data) : NULL;
}

static void digest(routine *self, scan *code) {
    GPtrArray *uses = self->unit->edition->uses;
    scan_function(code, self->code, self->unit->global_pointer);
    self->instruction_count = (uint32_t)code->count;
    self->first_place = uses->len;
    uint64_t shape = 0;
    for (size_t i = 0; i < code->count; i++) {
        const instruction *each = &code->all[i];
        shape = hash_instruction(shape, each);
        for (const reference *to = each->references; to < each->references + each->reference_count;
             to++) {
            bool is_within = scan_is_within(code, to);
            shape = hash_mix(shape, is_within ? to->address - self->code->address : UINT64_MAX);
            if (is_within)
                self->own_place_count++;
            else
                g_ptr_array_add(uses, place_used_by(self, each, to));
        }
    }
    self->shape = shape;
    self->place_count = uses->len - self->first_place;
}

static GHashTable *repeated_member_names(const code_file *file) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *repeated = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; file->is_archive && i < file->members->len; i++) {
        char *name = (char *)((const code_member *)file->members->pdata[i])->name;
        if (!g_hash_table_add(seen, name))
            g_hash_table_add(repeated, name);
    }
    return repeated;
}

/* Members of one name are told apart by the first thing that each defines. */
static uint64_t hash_member(const code_member *member, GHashTable *repeated) {
    bool is_repeated = member->name && g_hash_table_contains(repeated, member->name);
    for (guint i = 0; is_repeated && i < member->symbols->len; i++) {
        const code_symbol *each = member->symbols->pdata[i];
        if (each->binding == STB_GLOBAL)
            return hash_mix(text_hash(member->name), text_hash(each->name));
    }
    return text_hash(member->name);
}

edition *edition_new(code_file *file) {
    edition *self = g_new(edition, 1);
    *self = (edition){.file = file,
                      .units = g_new0(unit, file->members->len),
                      .routines = g_new0(routine, file->functions->len),
                      .count = file->functions->len,
                      .uses = g_ptr_array_sized_new(1),
                      .blocks = g_ptr_array_new_with_free_func(g_free)};
    g_mutex_init(&self->lock);
    g_autoptr(GHashTable) repeated = repeated_member_names(file);
    g_auto(scan) code = {0};
    routine *next = self->routines;
    for (guint i = 0; i < file->members->len; i++) {
        const code_member *member = file->members->pdata[i];
        uint64_t member_hash = hash_member(member, repeated);
        unit *each = &self->units[i];
        *each = (unit){member,
                       self,
                       next,
                       scan_global_pointer(member),
                       g_hash_table_new(NULL, NULL),
                       g_array_new(FALSE, FALSE, sizeof(uint64_t))};
        for (guint j = 0; j < member->functions->len; j++) {
            const code_function *function = &g_array_index(member->functions, code_function, j);
            *next++ = (routine){
                .code = function,
                .unit = each,
                .name = name_hash(function->name),
                .origin = hash_mix(
                    member_hash, text_hash(function->name ? function->symbols[0]->source : NULL))};
        }
        for (guint j = 0; j < member->functions->len; j++)
            digest(&each->routines[j], &code);
        literals_find_starts(each);
    }
    return self;
}

void edition_free(edition *self) {
    for (size_t i = 0; i < self->count; i++)
        g_clear_pointer(&self->routines[i].anchors, g_array_unref);
    for (guint i = 0; i < self->file->members->len; i++) {
        g_hash_table_unref(self->units[i].places);
        g_array_unref(self->units[i].starts);
    }
    g_ptr_array_unref(self->uses);
    g_ptr_array_unref(self->blocks);
    g_mutex_clear(&self->lock);
    g_free(self->units);
    g_free(self->routines);
    g_free(self);
}
