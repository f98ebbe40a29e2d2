#include "asmdiff/spelling.h"

#include "asmdiff/edition.h"

#include <inttypes.h>
#include <xxhash.h>

struct spellings {
    id_map by_encoding;
    GPtrArray *all;
};

spellings *spellings_new(void) {
    spellings *self = g_new(spellings, 1);
    id_map_init(&self->by_encoding);
    self->all = g_ptr_array_new_with_free_func(g_free);
    return self;
}

void spellings_free(spellings *self) {
    id_map_clear(&self->by_encoding);
    g_ptr_array_unref(self->all);
    g_free(self);
}

static bool starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes;
}

static uint64_t hash_opcode(const char *text) {
    static const char *const prefixes[] = {"lock ",     "rep ",      "repne ", "notrack ",
                                           "xacquire ", "xrelease ", NULL};
    const char *end = text;
    while (starts_with_any(end, prefixes))
        end = strchr(end, ' ') + 1;
    /* What cannot be decoded might be anything, so all of it counts. */
    return XXH3_64bits(text, (size_t)(end - text) + strcspn(end, *text == '.' ? "" : " "));
}

/* Leaves `kept` characters at the end. */
static void open_last_operand(GString *text, size_t kept) {
    const char *space = strrchr(text->str, ' ');
    if (!space)
        return;
    gssize start = space + 1 - text->str;
    g_string_erase(text, start, (gssize)(text->len - kept) - start);
    g_string_insert(text, start, SPELLING_GAP);
}

static void open_gaps(GString *text, isa set, const instruction *each) {
    if (set == ISA_AARCH64 && each->traits & TRAIT_HIGH) {
        open_last_operand(text, 0);
        g_string_replace(text, SPELLING_GAP, "page", 0);
    } else if (!each->reference_count) {
        return;
    } else if (each->references[0].use == USE_BRANCH) {
        open_last_operand(text, 0);
    } else if (set == ISA_X86_64) {
        g_string_replace(text, "rip + 0x5a5a5a5a", SPELLING_GAP, 0);
        g_string_replace(text, "0x5a5a5a5a", SPELLING_GAP, 0);
    } else if (set == ISA_RISCV64 && !(each->traits & TRAIT_LOW)) {
        return; /* an offset from an anchor */
    } else if (set == ISA_AARCH64) {
        if (each->traits & TRAIT_LOW || each->references[0].size ||
            g_str_has_prefix(text->str, "adr"))
            open_last_operand(text, text->str[text->len - 1] == ']');
    } else if (each->references[0].use == USE_ACCESS) {
        open_last_operand(text, 0); /* with its base, which is gp if the linker could make it so */
    } else {
        g_string_truncate(text, strcspn(text->str, ","));
        g_string_replace(text, "addi", "la", 1);
        g_string_append(text, ", " SPELLING_GAP);
    }
}

static void spell_word(GString *text, const instruction *each) {
    if (each->reference_count)
        g_string_assign(text, ".quad " SPELLING_GAP);
    else
        g_string_printf(text, ".quad %#" PRIx64, code_number(each->bytes, 8));
}

static void spell_instruction(GString *text, isa set, const instruction *each) {
    disassembly decoded = disassemble(set, each->bytes, each->length);
    if (decoded.length == each->length) {
        open_gaps(g_string_assign(text, decoded.text), set, each);
        return;
    }
    for (size_t i = 0; i < each->length; i++)
        g_string_append_printf(text, i ? ", 0x%02x" : ".byte 0x%02x", each->bytes[i]);
}

static spelling *spell(isa set, const instruction *each) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (each->traits & TRAIT_DATA)
        spell_word(text, each);
    else
        spell_instruction(text, set, each);
    spelling *made = g_malloc(sizeof *made + text->len + 1);
    memcpy(made->text, text->str, text->len + 1);
    made->hash = text_hash(made->text);
    made->opcode_hash = hash_opcode(made->text);
    return made;
}

const spelling *spelling_of(spellings *self, isa set, const instruction *each) {
    /* One encoding may be used in several ways. */
    uint64_t use =
        (each->traits & (TRAIT_LOW | TRAIT_DATA)) << 8 | each->length << 2 | each->reference_count;
    uint64_t *found = id_map_place(&self->by_encoding, hash_instruction(hash_mix(0, use), each));
    if (!*found) {
        spelling *made = spell(set, each);
        g_ptr_array_add(self->all, made);
        *found = (uintptr_t)made;
    }
    return GSIZE_TO_POINTER(*found);
}
