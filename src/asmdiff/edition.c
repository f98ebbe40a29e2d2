#include "asmdiff/edition.h"

#include "asmdiff/literals.h"

#include <inttypes.h>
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

void routine_scan(const routine *self, scan *into) {
    if (self->is_table)
        scan_table(into, self->code);
    else
        scan_function(into, self->code, self->unit->global_pointer);
}

char *routine_title(const routine *self) {
    return self->is_table && !self->name ? g_strdup_printf("data_%" PRIx64, self->code->address)
                                         : code_function_title(self->code);
}

static void digest(routine *self, scan *code) {
    GPtrArray *uses = self->unit->edition->uses;
    routine_scan(self, code);
    self->instruction_count = (uint32_t)code->count;
    self->first_place = uses->len;
    uint64_t shape = 0;
    unsigned traits = 0;
    for (size_t i = 0; i < code->count; i++) {
        const instruction *each = &code->all[i];
        shape = hash_instruction(shape, each);
        traits |= each->traits;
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
    self->has_atomic = traits & TRAIT_ATOMIC;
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

/* `bounds` is of code_function. */
static void add_routines(routines *to, unit *owner, const GArray *bounds, bool are_tables) {
    for (guint i = 0; i < bounds->len; i++) {
        const code_function *code = &g_array_index(bounds, code_function, i);
        const char *source = code->name ? code->symbols[0]->source : NULL;
        to->all[to->count++] = (routine){.code = code,
                                         .unit = owner,
                                         .name = name_hash(code->name),
                                         .origin = hash_mix(owner->origin, text_hash(source)),
                                         .is_table = are_tables};
    }
}

static void digest_all(routines some) {
    g_auto(scan) code = {0};
    for (size_t i = 0; i < some.count; i++)
        digest(&some.all[i], &code);
}

edition *edition_new(code_file *file) {
    edition *self = g_new(edition, 1);
    *self = (edition){.file = file,
                      .units = g_new0(unit, file->members->len),
                      .functions.all = g_new(routine, file->functions->len + 1),
                      .uses = g_ptr_array_sized_new(1),
                      .blocks = g_ptr_array_new_with_free_func(g_free)};
    g_mutex_init(&self->lock);
    id_map_init(&self->known_places);
    g_autoptr(GHashTable) repeated = repeated_member_names(file);
    for (guint i = 0; i < file->members->len; i++) {
        code_member *member = file->members->pdata[i];
        self->units[i] = (unit){.member = member,
                                .edition = self,
                                .routines = self->functions.all + self->functions.count,
                                .global_pointer = scan_global_pointer(member),
                                .origin = hash_member(member, repeated),
                                .table_bounds = g_array_new(FALSE, FALSE, sizeof(code_function)),
                                .starts = g_array_new(FALSE, FALSE, sizeof(uint64_t))};
        add_routines(&self->functions, &self->units[i], member->functions, false);
    }
    digest_all(self->functions);
    return self;
}

void edition_complete(edition *self) {
    size_t count = 0;
    for (guint i = 0; i < self->file->members->len; i++)
        count += self->units[i].table_bounds->len;
    self->tables = (routines){.all = g_new(routine, count + 1)};
    for (guint i = 0; i < self->file->members->len; i++)
        add_routines(&self->tables, &self->units[i], self->units[i].table_bounds, true);
    digest_all(self->tables);
    for (guint i = 0; i < self->file->members->len; i++)
        literals_find_starts(&self->units[i]);
}

void edition_free(edition *self) {
    for (size_t i = 0; i < self->functions.count; i++)
        g_clear_pointer(&self->functions.all[i].anchors, g_array_unref);
    for (guint i = 0; i < self->file->members->len; i++) {
        g_array_unref(self->units[i].table_bounds);
        g_array_unref(self->units[i].starts);
    }
    g_ptr_array_unref(self->uses);
    g_ptr_array_unref(self->blocks);
    id_map_clear(&self->known_places);
    g_mutex_clear(&self->lock);
    g_free(self->units);
    g_free(self->functions.all);
    g_free(self->tables.all);
    g_free(self);
}
