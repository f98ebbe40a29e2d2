#include "asmdiff/spelling.h"

#include "asmdiff/edition.h"

GHashTable *spellings_new(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static bool starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes;
}

static bool is_atomic(isa set, const char *text) {
    static const char *const x86[] = {"lock",    "mfence", "lfence", "sfence",
                                      "cmpxchg", "xadd",   NULL};
    static const char *const riscv[] = {"lr.", "sc.", "amo", "fence", NULL};
    static const char *const aarch64[] = {"cas", "swp", "dmb", "dsb", "isb", "clrex", NULL};
    static const char *const after_ld_or_st[] = {"x",    "a",    "l",    "clr",  "eor", "set",
                                                 "smax", "smin", "umax", "umin", NULL};
    if (set == ISA_X86_64)
        return starts_with_any(text, x86) || (g_str_has_prefix(text, "xchg") && strchr(text, '['));
    if (set == ISA_RISCV64)
        return starts_with_any(text, riscv);
    return starts_with_any(text, aarch64) ||
           ((g_str_has_prefix(text, "ld") || g_str_has_prefix(text, "st")) &&
            starts_with_any(text + 2, after_ld_or_st));
}

static uint64_t hash_opcode(const char *text) {
    static const char *const prefixes[] = {"lock ",     "rep ",      "repne ", "notrack ",
                                           "xacquire ", "xrelease ", NULL};
    const char *end = text;
    while (starts_with_any(end, prefixes))
        end = strchr(end, ' ') + 1;
    /* What cannot be decoded might be anything, so all of it counts. */
    g_autofree char *opcode =
        g_strndup(text, (size_t)(end - text) + strcspn(end, *text == '.' ? "" : " "));
    return text_hash(opcode);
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

static spelling *spell(isa set, const instruction *each) {
    disassembly decoded = disassemble(set, each->bytes, each->length);
    g_autoptr(GString) text = g_string_new(decoded.length == each->length ? decoded.text : "");
    if (text->len) {
        open_gaps(text, set, each);
    } else {
        for (size_t i = 0; i < each->length; i++)
            g_string_append_printf(text, i ? ", 0x%02x" : ".byte 0x%02x", each->bytes[i]);
    }
    spelling *made = g_malloc(sizeof *made + text->len + 1);
    memcpy(made->text, text->str, text->len + 1);
    made->hash = text_hash(made->text);
    made->opcode_hash = hash_opcode(made->text);
    made->is_atomic = is_atomic(set, made->text);
    return made;
}

const spelling *spelling_of(GHashTable *spellings, isa set, const instruction *each) {
    /* One encoding may be used in several ways. */
    uint64_t use = (each->traits & TRAIT_LOW) << 8 | each->length << 2 | each->reference_count;
    void *key = GSIZE_TO_POINTER(hash_instruction(hash_mix(0, use), each));
    spelling *found = g_hash_table_lookup(spellings, key);
    if (!found)
        g_hash_table_insert(spellings, key, found = spell(set, each));
    return found;
}
