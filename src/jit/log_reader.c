#include "jit/log_reader.h"

#include "jit/assembly.h"
#include "jit/attributes.h"
#include "jit/events.h"
#include "jit/header.h"
#include "jit/scan.h"
#include "jit/tasks.h"

enum {
    TEXT_LIMIT = 1 << 20,
    SHORTEST_TAG = 3
};

typedef struct log_reader {
    jit_log *log;
    event_reader events;
    task_reader tasks;
    assembly_reader *assembly; /* NULL unless methods are watched */
    jit_element header;        /* whose text is being gathered */
    GString *header_text;
    GString *broken_tag; /* the start of a tag that other tags have interrupted */
    GPtrArray *side_names;
    GHashTable *merged_threads;
    uint64_t wanted; /* the elements that are worth opening just now */
    bool has_begun, has_second_log;
} log_reader;

static void take_header_tag(log_reader *reader, const jit_tag *tag) {
    if (tag->is_end && reader->header == tag->element)
        jit_read_header_text(reader->log, tag->element, reader->header_text->str);
    reader->header = tag->is_end ? TAG_OTHER : tag->element;
    g_string_truncate(reader->header_text, 0);
}

static void take_outer_tag(log_reader *reader, const jit_tag *tag) {
    if (tag->element == TAG_hotspot_log && tag_text(tag, "version").start) {
        reader->has_second_log = reader->has_begun;
        reader->has_begun = true;
    } else if (tag->element == TAG_thread_logfile) {
        GString *name = g_string_new(NULL);
        text_unescape(name, tag_text(tag, "filename"));
        g_ptr_array_add(reader->side_names, g_string_free(name, FALSE));
    } else if (tag->element == TAG_compilation_log) {
        g_hash_table_add(reader->merged_threads, GSIZE_TO_POINTER(tag_integer(tag, "thread", 0)));
    } else {
        jit_read_stamp(reader->log, tag);
        reader->log->is_complete |= tag->element == TAG_hotspot_log_done;
        reader->log->has_exited |= tag->element == TAG_destroy_vm;
    }
}

static void take_event(log_reader *reader, jit_tag *tag) {
    tag_split(tag);
    if (tag->is_end)
        event_reader_end(&reader->events, tag);
    else
        event_reader_start(&reader->events, tag);
    if (reader->assembly)
        assembly_reader_tag(reader->assembly, tag);
}

/* A trap that a compiler plants starts with its bci or method. One that fires has a thread. */
static bool is_planted(const jit_tag *tag) {
    slice first = slice_trim(tag->rest);
    return !tag->is_end && !slice_starts(first, "thread=");
}

/* Tags go by their names, not by where they stand, since a crash mixes the sections. */
static void take_tag(log_reader *reader, slice text, const char *limit) {
    jit_tag tag;
    tag_open(&tag, text, limit);
    switch (tag.element) {
    case TAG_OTHER:
        break;
    case TAG_uncommon_trap:
        if (is_planted(&tag))
            reader->log->traps_planted++;
        else
            take_event(reader, &tag);
        break;
    case TAG_jvms:
        if (event_reader_wants_frames(&reader->events))
            take_event(reader, &tag);
        else
            task_reader_take(&reader->tasks, &tag);
        break;
    case TAG_writer:
    case TAG_print_nmethod:
    case TAG_opto_assembly:
        if (reader->assembly)
            take_event(reader, &tag);
        break;
    case TAG_task_queued:
    case TAG_nmethod:
    case TAG_make_not_entrant:
    case TAG_deoptimized:
    case TAG_dependency_failed:
    case TAG_make_not_compilable:
    case TAG_code_cache_full:
    case TAG_sweeper:
        take_event(reader, &tag);
        break;
    case TAG_release:
    case TAG_info:
    case TAG_args:
    case TAG_flags:
        take_header_tag(reader, &tag);
        break;
    case TAG_hotspot_log:
    case TAG_hotspot_log_done:
    case TAG_tty_done:
    case TAG_destroy_vm:
    case TAG_thread_logfile:
    case TAG_compilation_log:
        tag_split(&tag);
        if (!tag.is_end)
            take_outer_tag(reader, &tag);
        break;
    default:
        task_reader_take(&reader->tasks, &tag);
    }
}

/* Text has no > of its own. One ends a broken tag, or the CDATA around an unfinished task. */
static void take_text(log_reader *reader, slice text) {
    slice rest_of_tag;
    if (reader->broken_tag->len && slice_cut(&text, ">", &rest_of_tag)) {
        const char *newline = memrchr(rest_of_tag.start, '\n', rest_of_tag.length);
        if (newline)
            rest_of_tag = slice_between(newline + 1, slice_end(rest_of_tag));
        GString *whole =
            g_string_append_len(reader->broken_tag, rest_of_tag.start, (gssize)rest_of_tag.length);
        if (!slice_ends(rest_of_tag, "]]"))
            take_tag(reader, (slice){whole->str + 1, whole->len - 1}, whole->str + whole->len);
        g_string_truncate(whole, 0);
    } else if (reader->header) {
        if (reader->header_text->len < TEXT_LIMIT)
            g_string_append_len(reader->header_text, text.start, (gssize)text.length);
    } else if (reader->assembly) {
        assembly_reader_text(reader->assembly, text);
    }
}

/* `piece` is all from one < to the next, and is more or less than a tag and a newline. */
static void take_unusual_piece(log_reader *reader, slice piece, const char *limit) {
    slice rest = slice_from(piece, 1), tag;
    if (slice_starts(rest, "![CDATA["))
        return;
    if (!slice_cut(&rest, ">", &tag)) {
        g_string_truncate(reader->broken_tag, 0);
        g_string_append_len(reader->broken_tag, piece.start, (gssize)piece.length);
        return;
    }
    if (!slice_ends(tag, "]]"))
        take_tag(reader, tag, limit);
    slice_skip(&rest, "\r");
    slice_skip(&rest, "\n");
    if (rest.length)
        take_text(reader, rest);
}

/* Text comes with the tag before it, so whoever waits for text wants every tag. */
static void choose_tags(log_reader *reader) {
    uint64_t unwanted = TAG_BIT(TAG_OTHER) | TAG_BIT(TAG_writer) | TAG_BIT(TAG_print_nmethod) |
                        (reader->tasks.wants_tree ? 0 : TAGS_OF_TREES);
    reader->wanted = reader->assembly || reader->broken_tag->len ? UINT64_MAX : ~unwanted;
}

static void take_piece(log_reader *reader, slice piece, const char *limit) {
    if (G_LIKELY(slice_ends(piece, ">\n") && slice_end(piece)[-3] != ']' &&
                 !reader->broken_tag->len))
        take_tag(reader, (slice){piece.start + 1, piece.length - 3}, limit);
    else
        take_unusual_piece(reader, piece, limit);
    choose_tags(reader);
}

static void take_block(log_reader *reader, slice block) {
    const char *end = slice_end(block), *start = memchr(block.start, '<', block.length);
    if (start != block.start)
        take_text(reader, slice_between(block.start, start ? start : end));
    if (!start)
        return;
    for (const char *at = start + 1; at < end; at += SCAN_SPAN) {
        for (uint64_t bits = scan_for('<', at, end); bits; bits &= bits - 1) {
            const char *next = at + __builtin_ctzll(bits);
            if (next - start < SHORTEST_TAG || tag_candidates(start + 1) & reader->wanted)
                take_piece(reader, slice_between(start, next), end);
            if (reader->has_second_log)
                return;
            start = next;
        }
    }
    take_piece(reader, slice_between(start, end), end);
}

static char *read_file(log_reader *reader, input *in) {
    input_allow_long_lines(in); /* a class path is one line */
    for (slice block; !reader->has_second_log && jit_next_block(reader->log, in, &block);)
        take_block(reader, block);
    g_string_truncate(reader->broken_tag, 0);
    if (reader->has_second_log)
        return g_strdup_printf("%s: a second JVM's log follows the first, and was left out: "
                               "put %%p in -XX:LogFile to give each JVM its own",
                               input_name(in));
    return g_strdup(input_problem(in));
}

/* Beside the log, where people copy it to, or else where the JVM wrote it. */
static char *find_side_file(const char *log_path, const char *path, const char *name) {
    g_autofree char *directory = g_path_get_dirname(log_path);
    static const char *const endings[] = {"", ".gz", ".zst"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *beside = g_strconcat(directory, "/", name, endings[i], NULL);
        if (g_file_test(beside, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&beside);
    }
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_strdup(path) : NULL;
}

static char *read_side_file(log_reader *reader, const char *path) {
    g_autofree char *slashed = g_strdelimit(g_strdup(path), "\\", '/');
    g_autofree char *name = g_path_get_basename(slashed);
    slice thread = slice_of(name);
    if (!slice_skip(&thread, "hs_c") || !slice_ends(thread, ".log"))
        return NULL;
    char *found = find_side_file(reader->log->name, path, name);
    if (!found) {
        reader->log->missing_side_files += !g_hash_table_contains(
            reader->merged_threads, GSIZE_TO_POINTER(text_integer(thread, 0)));
        return NULL;
    }
    g_ptr_array_add(reader->log->side_files, found);
    g_autoptr(input) in = input_open(found);
    return read_file(reader, in);
}

/* The log names them, and a side file cannot add to the list. */
static char *read_side_files(log_reader *reader) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    char *problem = NULL;
    for (guint i = 0, count = reader->side_names->len; i < count; i++) {
        if (!g_hash_table_add(seen, reader->side_names->pdata[i]))
            continue;
        g_autofree char *latest = read_side_file(reader, reader->side_names->pdata[i]);
        problem = problem ? problem : g_steal_pointer(&latest);
    }
    return problem;
}

char *jit_read_log(jit_log *log, input *in, bool watches_methods) {
    log_reader reader = {
        .log = log,
        .events = event_reader_new(log),
        .tasks = task_reader_new(log, watches_methods),
        .assembly = watches_methods ? assembly_reader_new(log) : NULL,
        .header_text = g_string_new(NULL),
        .wanted = UINT64_MAX,
        .broken_tag = g_string_new(NULL),
        .side_names = g_ptr_array_new_with_free_func(g_free),
        .merged_threads = g_hash_table_new(NULL, NULL),
    };
    char *problem = read_file(&reader, in);
    event_reader_flush(&reader.events);
    if (!log->is_complete && !problem)
        problem = read_side_files(&reader);

    event_reader_clear(&reader.events);
    task_reader_clear(&reader.tasks);
    g_clear_pointer(&reader.assembly, assembly_reader_free);
    g_string_free(reader.header_text, TRUE);
    g_string_free(reader.broken_tag, TRUE);
    g_ptr_array_unref(reader.side_names);
    g_hash_table_unref(reader.merged_threads);
    return problem;
}
