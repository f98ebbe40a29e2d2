#include "support/objdump.h"

#include "support/run.h"

#include <stdio.h>

#define UP_TO_NEXT G_MAXUINT64 /* the size of a function whose symbol has none */

static char nop[] = "nop";

typedef struct extent {
    guint64 address, size;
    char *name;
} extent;

typedef struct dump {
    bool with_operands;
    GHashTable *sizes; /* of symbols, by address */
    GHashTable *texts; /* the checksum of each function's name and text, by address */
    GMappedFile *file; /* in which read-only data lies at its address */
    extent read_only;
    extent function;     /* the one being read */
    GPtrArray *lines;    /* its instructions */
    GHashTable *numbers; /* theirs, by address */
    GRegex *clone_number;
} dump;

static guint64 hex(const char *text) {
    return g_ascii_strtoull(text, NULL, 16);
}

static guint64 size_at(const dump *self, guint64 address) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(self->sizes, GSIZE_TO_POINTER(address)));
}

static void append_name(const dump *self, GString *text, const char *name, size_t length) {
    g_autofree char *plain =
        g_regex_replace_literal(self->clone_number, name, (gssize)length, 0, "", 0, NULL);
    g_string_append(text, plain);
}

static void append_literal(const dump *self, GString *text, const char *line, guint64 address) {
    static const char *const sizes[] = {"BYTE PTR", " WORD PTR", "DWORD PTR", "QWORD PTR",
                                        "XMMWORD PTR"};
    const char *bytes = g_mapped_file_get_contents(self->file) + address;
    size_t size = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        size = strstr(line, sizes[i]) ? (size_t)1 << i : size;
    bool is_jump_table = address % 4 == 0 && bytes[3] == '\xff'; /* these are not compared */
    if (!size && !is_jump_table && g_str_is_ascii(bytes))
        size = strlen(bytes);
    g_string_append_len(text, bytes, (gssize)size);
}

/* `target` is as "1a2b <name+0x10>". */
static void append_target(const dump *self, GString *text, const char *line, const char *target) {
    guint64 address = hex(target);
    const char *name = strchr(target, '<') + 1, *plus = strstr(name, "+0x");
    guint64 offset = plus ? hex(plus + 1) : 0, size = size_at(self, address - offset);
    bool is_branch = !strchr(line, '#');
    void *number = g_hash_table_lookup(self->numbers, GSIZE_TO_POINTER(address));
    if (number)
        g_string_append_printf(text, "line %p", number);
    else if (is_branch)
        append_name(self, text, name, strcspn(name, "+>"));
    else if (!plus || (offset < size && size != UP_TO_NEXT))
        append_name(self, text, name, strcspn(name, "-")); /* a slot of the GOT is "name-0x10" */
    else if (address - self->read_only.address < self->read_only.size)
        append_literal(self, text, line, address);
}

static void append_instruction(const dump *self, GString *text, const char *line) {
    const char *target = strstr(line, " <"), *relative = strstr(line, "[rip+");
    if (!self->with_operands) {
        size_t prefix = g_str_has_prefix(line, "lock ") || g_str_has_prefix(line, "rep ") ? 5 : 0;
        g_string_append_len(text, line, (gssize)(prefix + strcspn(line + prefix, " \t")));
    } else if (target) {
        while (g_ascii_isxdigit(target[-1]))
            target--;
        g_string_append_len(text, line, (relative ? relative : target) - line);
        if (relative)
            g_string_append_len(text, strchr(relative, ']'),
                                (gssize)strcspn(strchr(relative, ']'), " #"));
        append_target(self, text, line, target);
    } else {
        g_string_append(text, line);
    }
    g_string_append_c(text, '\n');
}

static void end_function(dump *self) {
    if (self->function.size) {
        g_autoptr(GString) text = g_string_new(NULL);
        append_name(self, text, self->function.name, strcspn(self->function.name, ">"));
        guint count = self->lines->len;
        count -= count && self->lines->pdata[count - 1] == nop;
        for (guint i = 0; i < count; i++)
            append_instruction(self, text, self->lines->pdata[i]);
        g_hash_table_insert(
            self->texts, GSIZE_TO_POINTER(self->function.address),
            g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)text->str, text->len));
    }
    g_ptr_array_set_size(self->lines, 0);
    g_hash_table_remove_all(self->numbers);
}

static void read_line(dump *self, char *line) {
    char *tab = strchr(line, '\t');
    guint64 address = hex(line);
    if (line[0] == '0' && tab) { /* a symbol */
        guint64 size = hex(tab + 1);
        if (size || (strstr(line, " F ") && !size_at(self, address)))
            g_hash_table_insert(self->sizes, GSIZE_TO_POINTER(address),
                                GSIZE_TO_POINTER(size ? size : UP_TO_NEXT));
    } else if (line[0] == '0' && (self->function.size == UP_TO_NEXT ||
                                  address - self->function.address >= self->function.size)) {
        end_function(self);
        self->function = (extent){address, size_at(self, address), strchr(line, '<') + 1};
    } else if (tab && address - self->function.address < self->function.size) {

        bool is_nop = (strstr(tab, nop) && !strchr(tab, '<')) || strcmp(tab, "\txchg   ax,ax") == 0;
        /* A run of no-ops counts as one, since assemblers fill gaps differently, and after a jump
         * as none. */
        const char *last = self->lines->len ? self->lines->pdata[self->lines->len - 1] : "";
        if (!is_nop ||
            !(last == nop || g_str_has_prefix(last, "jmp") || g_str_has_prefix(last, "ret")))
            g_ptr_array_add(self->lines, is_nop ? nop : tab + 1);
        g_hash_table_insert(self->numbers, GSIZE_TO_POINTER(address),
                            GSIZE_TO_POINTER(self->lines->len));
    } else if (line[0] == ' ' && strstr(line, " .rodata ")) {
        char *numbers = strstr(line, ".rodata") + strlen(".rodata");
        self->read_only.size = g_ascii_strtoull(numbers, &numbers, 16);
        self->read_only.address = hex(numbers);
    }
}

static GHashTable *read_dump(const char *cpu, const char *path, bool with_operands) {
    g_autofree char *output = NULL;
    const char *argv[] = {
        text_of("%s-linux-gnu-objdump", cpu),          "-dhtwz", "--no-show-raw-insn", path,
        g_str_equal(cpu, "x86_64") ? "-Mintel" : NULL, NULL};
    g_assert_true(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                               NULL, NULL, NULL));
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL),
                          numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    g_autoptr(GRegex) clone_number = g_regex_new("\\.\\d+", G_REGEX_OPTIMIZE, 0, NULL);
    dump self = {with_operands,
                 sizes,
                 g_hash_table_new_full(NULL, NULL, NULL, g_free),
                 file,
                 .lines = lines,
                 .numbers = numbers,
                 .clone_number = clone_number};
    for (char *rest = output, *line; (line = strsep(&rest, "\n"));)
        read_line(&self, line);
    end_function(&self);
    return self.texts;
}

static void add_addresses(GHashTable *set, const json_t *rows, const char *key) {
    size_t i;
    const json_t *row;
    json_array_foreach(rows, i, row) {
        /* objdump shows a constant's name, and not what it holds. */
        if (g_strcmp0(json_string_value(json_object_get(row, "kind")), "constants") != 0)
            g_hash_table_add(set,
                             GSIZE_TO_POINTER(hex(json_string_value(json_object_get(row, key)))));
    }
}

/* Returns how many of `texts` have no equal among `others`. */
static unsigned check_side(const char *path, GHashTable *texts, GHashTable *others,
                           GHashTable *reported) {
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter each;
    void *address, *text;
    for (g_hash_table_iter_init(&each, others); g_hash_table_iter_next(&each, NULL, &text);)
        g_hash_table_add(known, text);
    unsigned differing = 0, disputed = 0;
    for (g_hash_table_iter_init(&each, texts); g_hash_table_iter_next(&each, &address, &text);) {
        bool differs = !g_hash_table_contains(known, text);
        differing += differs;
        if (differs != (bool)g_hash_table_contains(reported, address) && ++disputed)
            printf("# %s: only %s finds a change at %p\n", path, differs ? "objdump" : "asmdiff",
                   address);
    }
    g_assert_cmpuint(disputed, ==, 0);
    g_assert_cmpuint(differing, ==, g_hash_table_size(reported));
    return differing;
}

unsigned assert_agrees_with_objdump(const char *cpu, const char *before, const char *after,
                                    bool with_operands) {
    const json_t *report = outcome_json(
        run_inquest("asmdiff", "--json", before, after, with_operands ? NULL : "--opcodes"));
    g_autoptr(GHashTable) gone = g_hash_table_new(NULL, NULL), come = g_hash_table_new(NULL, NULL);
    add_addresses(gone, json_object_get(report, "changed"), "address_before");
    add_addresses(gone, json_object_get(report, "removed"), "address");
    add_addresses(come, json_object_get(report, "changed"), "address");
    add_addresses(come, json_object_get(report, "added"), "address");
    g_autoptr(GHashTable) first = read_dump(cpu, before, with_operands);
    g_autoptr(GHashTable) second = read_dump(cpu, after, with_operands);
    check_side(before, first, second, gone);
    return check_side(after, second, first, come);
}
