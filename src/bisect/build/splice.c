/*
 * Cutting a function out of assembly is hard: its constants, jump tables, cold part and exception
 * tables lie elsewhere. Mixing by symbols at link time fails on all that is static. So nothing is
 * cut. Both texts are kept whole, one after the other, and of each symbol that both define, the
 * loser's definition is renamed, while every use stays as it is:
 *
 *     base                     donor, of which f is taken
 *     f.spare: ...             f:           incl count; call g; leaq .Ldonor.C0
 *     g:       call f          g.spare:     ...
 *     count:   .long 0         count.spare: .long 0
 *
 * So there is one of each variable, static or not, and each function keeps its own local labels.
 * That needs code which reaches variables by their names: no section anchors.
 */
#include "bisect/build/splice.h"

#include "input/slice.h"
#include "process/words.h"

typedef struct statement {
    slice line;
    slice first;  /* its first word */
    slice symbol; /* what it defines or describes, if anything */
    bool defines;
    slice section;
} statement;

static bool is_symbol_byte(char byte) {
    return g_ascii_isalnum(byte) || byte == '_' || byte == '.' || byte == '$' || (byte & 0x80);
}

static slice take_word(slice *rest) {
    *rest = slice_trim(*rest);
    slice word = {rest->start, 0};
    while (word.length < rest->length && is_symbol_byte(rest->start[word.length]))
        word.length++;
    *rest = slice_from(*rest, word.length);
    return word;
}

static bool is_one_of(slice word, const char *const *words) {
    while (*words && !slice_is(word, *words))
        words++;
    return *words;
}

static bool starts_with_one_of(slice word, const char *const *prefixes) {
    while (*prefixes && !slice_starts(word, *prefixes))
        prefixes++;
    return *prefixes;
}

/* Reads the next line into `self`, which remembers the section. */
static bool next_statement(slice *text, statement *self) {
    if (!slice_cut(text, "\n", &self->line))
        return false;
    slice rest = self->line;
    self->first = take_word(&rest);
    bool is_label = slice_starts(rest, ":") && !g_ascii_isdigit(*self->first.start);
    slice operand = take_word(&rest);
    self->defines =
        is_label || is_one_of(self->first, WORD_LIST(".comm", ".lcomm", ".set", ".equ"));
    bool describes =
        is_one_of(self->first, WORD_LIST(".type", ".size", ".globl", ".global", ".weak", ".local",
                                         ".hidden", ".protected", ".internal", ".symver"));
    self->symbol = is_label ? self->first : self->defines || describes ? operand : (slice){"", 0};
    if (slice_is(self->first, ".section"))
        self->section = operand;
    else if (is_one_of(self->first, WORD_LIST(".text", ".data", ".bss")))
        self->section = self->first;
    return true;
}

#define EACH_STATEMENT(each, text)                                                                 \
    statement each = {.section = {"", 0}};                                                         \
    for (slice unread = slice_of(text); next_statement(&unread, &each);)

/* Clang's .Lname$local is another name for a symbol. */
static bool is_local_label(slice word) {
    return slice_starts(word, ".L") && !slice_ends(word, "$local");
}

/* CSWTCH.3 of one compilation need not be CSWTCH.3 of the other. */
static bool is_numbered_constant(const statement *each) {
    const char *dot = memrchr(each->symbol.start, '.', each->symbol.length);
    return dot && g_ascii_isdigit(dot[1]) &&
           starts_with_one_of(each->section, WORD_LIST(".rodata", ".srodata", ".data.rel.ro"));
}

typedef enum symbol_kind {
    SYMBOL_SHARED = 1,
    SYMBOL_PRIVATE,
} symbol_kind;

static GHashTable *defined_symbols(const char *text) {
    GHashTable *symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_STATEMENT(each, text) {
        if (each.defines && each.symbol.length && !is_local_label(each.symbol))
            g_hash_table_insert(
                symbols, slice_dup(each.symbol),
                GINT_TO_POINTER(is_numbered_constant(&each) ? SYMBOL_PRIVATE : SYMBOL_SHARED));
    }
    return symbols;
}

static symbol_kind kind_in(GHashTable *symbols, slice name) {
    g_autofree char *key = slice_dup(name);
    return GPOINTER_TO_INT(g_hash_table_lookup(symbols, key));
}

char **splice_common_functions(const char *base, const char *donor) {
    g_autoptr(GHashTable) in_base = defined_symbols(base);
    g_autoptr(GStrvBuilder) functions = g_strv_builder_new();
    statement last_type = {0};
    EACH_STATEMENT(each, donor) {
        if (slice_is(each.first, ".type") && slice_ends(slice_trim(each.line), "function"))
            last_type = each;
        else if (each.defines && each.first.start == each.symbol.start && last_type.symbol.length &&
                 slice_equal(each.symbol, last_type.symbol) && kind_in(in_base, each.symbol) &&
                 !slice_contains(each.symbol, ".cold")) {
            g_autofree char *name = slice_dup(each.symbol);
            g_strv_builder_add(functions, name);
        }
    }
    return g_strv_builder_end(functions);
}

typedef struct splicing {
    GString *out;
    GHashTable *in_base, *in_donor, *taken;
} splicing;

static bool loses(const splicing *self, slice symbol, bool is_donor) {
    if (!kind_in(self->in_base, symbol) || kind_in(self->in_donor, symbol) != SYMBOL_SHARED)
        return false;
    slice_skip(&symbol, ".L");
    if (slice_ends(symbol, "$local"))
        symbol.length -= strlen("$local");
    return is_donor != (kind_in(self->taken, symbol) != 0);
}

/* Copies the donor's text, and renames in it what the base must not see. */
static void copy_privately(const splicing *self, slice text) {
    bool is_quoted = false;
    while (text.length) {
        char byte = *text.start;
        if (is_quoted || byte == '$' || !is_symbol_byte(byte)) {
            size_t length = is_quoted && byte == '\\' && text.length > 1 ? 2 : 1;
            is_quoted ^= byte == '"';
            g_string_append_len(self->out, text.start, (gssize)length);
            text = slice_from(text, length);
            continue;
        }
        slice word = {text.start, 0};
        while (word.length < text.length && is_symbol_byte(text.start[word.length]))
            word.length++;
        text = slice_from(text, word.length);
        g_string_append_len(self->out, word.start, (gssize)word.length);
        if (is_local_label(word) ||
            (slice_contains(word, ".") && kind_in(self->in_donor, word) == SYMBOL_PRIVATE))
            g_string_append(self->out, ".donor");
    }
}

/* What a file may say only once, and what would run a constructor twice. */
static bool is_the_bases_to_say(const statement *each) {
    return is_one_of(each->first, WORD_LIST(".file", ".attribute", ".cfi_sections")) ||
           starts_with_one_of(each->section, WORD_LIST(".init_array", ".fini_array", ".ctors",
                                                       ".dtors", ".preinit_array", ".note"));
}

static bool concerns_a_symbol_elsewhere(const statement *each) {
    return each->symbol.length && each->symbol.start != each->first.start;
}

static void copy_text(const splicing *self, const char *text, bool is_donor) {
    EACH_STATEMENT(each, text) {
        if (slice_starts(each.first, ".addrsig") ||
            (is_donor && is_the_bases_to_say(&each) && !concerns_a_symbol_elsewhere(&each)))
            continue;
        slice rest = each.line;
        if (each.symbol.length && loses(self, each.symbol, is_donor)) {
            if (!each.defines && !slice_is(each.first, ".local"))
                continue;
            g_string_append_len(self->out, rest.start, slice_end(each.symbol) - rest.start);
            g_string_append(self->out, ".spare");
            rest = slice_between(slice_end(each.symbol), slice_end(rest));
        }
        if (is_donor)
            copy_privately(self, rest);
        else
            g_string_append_len(self->out, rest.start, (gssize)rest.length);
        g_string_append_c(self->out, '\n');
    }
}

char *splice_functions(const char *base, const char *donor, const char *const *taken) {
    g_autoptr(GHashTable) in_base = defined_symbols(base), in_donor = defined_symbols(donor);
    g_autoptr(GHashTable) from_donor = g_hash_table_new(g_str_hash, g_str_equal);
    for (; *taken; taken++)
        g_hash_table_insert(from_donor, (char *)*taken, GINT_TO_POINTER(SYMBOL_SHARED));
    splicing self = {g_string_new(NULL), in_base, in_donor, from_donor};
    copy_text(&self, base, false);
    g_string_append(self.out, "\t.text\n");
    copy_text(&self, donor, true);
    return g_string_free(self.out, FALSE);
}
