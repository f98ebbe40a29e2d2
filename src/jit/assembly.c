#include "jit/assembly.h"

enum {
    SIZE_LIMIT = 16 << 20
};

/* What one thread is printing. Threads take turns, each announced by a `writer` tag. */
typedef struct printout {
    GString *text;
    bool is_wrapped;
    uint32_t id;      /* 0 until it is known */
    uint64_t address; /* of a bare one */
} printout;

struct assembly_reader {
    jit_log *log;
    GHashTable *printouts; /* by thread */
    void *thread;
};

static void free_printout(void *data) {
    printout *self = data;
    g_string_free(self->text, TRUE);
    g_free(self);
}

assembly_reader *assembly_reader_new(jit_log *log) {
    assembly_reader *reader = g_new(assembly_reader, 1);
    *reader = (assembly_reader){log, g_hash_table_new_full(NULL, NULL, NULL, free_printout), NULL};
    return reader;
}

void assembly_reader_free(assembly_reader *reader) {
    g_hash_table_unref(reader->printouts);
    g_free(reader);
}

static printout *current(const assembly_reader *reader) {
    return g_hash_table_lookup(reader->printouts, reader->thread);
}

static printout *begin(assembly_reader *reader) {
    printout *fresh = g_new0(printout, 1);
    fresh->text = g_string_new(NULL);
    g_hash_table_insert(reader->printouts, reader->thread, fresh);
    return fresh;
}

static void finish(assembly_reader *reader, uint32_t id) {
    const char *text = current(reader)->text->str;
    for (jit_kind kind = JIT_STANDARD; kind <= JIT_WRAPPER; kind++) {
        jit_compilation *code = jit_find_compilation(reader->log, id, kind);
        if (code && code->method->is_watched) {
            code->assembly = code->assembly ? code->assembly : g_string_new(NULL);
            g_string_append(code->assembly, text + strspn(text, "\n"));
            break;
        }
    }
    g_hash_table_remove(reader->printouts, reader->thread);
}

static uint64_t address_in(slice text) {
    g_autofree char *digits = slice_dup(text);
    return g_ascii_strtoull(digits, NULL, 16);
}

/* From what follows "Compiled method (c2)": a time, and then the id. */
static uint32_t id_in_heading(slice rest) {
    if (!slice_cut(&rest, ")", NULL))
        return 0;
    rest = slice_trim(rest);
    return slice_cut(&rest, " ", NULL) ? (uint32_t)text_integer(slice_trim(rest), 0) : 0;
}

static void take_line(assembly_reader *reader, slice line) {
    printout *open = current(reader);
    slice rest = line;
    if (!(open && open->is_wrapped) && slice_skip(&rest, "Decoding compiled method ")) {
        open = begin(reader);
        open->address = address_in(rest);
    }
    if (!open || open->text->len > SIZE_LIMIT)
        return;
    if (!open->id && slice_skip(&rest, "Compiled method ("))
        open->id = id_in_heading(rest);
    while (line.length && g_ascii_isspace(slice_end(line)[-1]))
        line.length--;
    text_unescape(open->text, line);
    g_string_append_c(open->text, '\n');
}

void assembly_reader_text(assembly_reader *reader, slice text) {
    for (slice line; slice_cut(&text, "\n", &line);)
        take_line(reader, line);
    if (text.length)
        take_line(reader, text);
}

void assembly_reader_tag(assembly_reader *reader, const jit_tag *tag) {
    printout *open = current(reader);
    if (tag->element == TAG_writer) {
        reader->thread = GSIZE_TO_POINTER(tag_integer(tag, "thread", 0));
    } else if (tag->element == TAG_nmethod) {
        if (open && open->address && open->address == address_in(tag_text(tag, "address")))
            finish(reader, tag_counter(tag, "compile_id"));
    } else if (tag->element == TAG_print_nmethod || tag->element == TAG_opto_assembly) {
        if (tag->is_end && open) {
            finish(reader, open->id);
        } else if (!tag->is_end) {
            open = begin(reader);
            open->is_wrapped = true;
            open->id = tag_counter(tag, "compile_id");
        }
    }
}
