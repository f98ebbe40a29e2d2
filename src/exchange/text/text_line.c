/* Names can hold spaces and commas, and some lines have no commas, so the colons lead the way. */
#include "exchange/text/text_line.h"

#include "exchange/text/text_names.h"
#include "input/decorations.h"

#define INLINE static inline __attribute__((always_inline))

enum {
    ID_DIGITS = 16,
    LONGEST_KEY = sizeof "Size" - 1,
};
static const uint64_t most_words = UINT64_C(1) << 32;

/* After the first mistake it stands at the end of the line, so nothing more can be read. */
typedef struct cursor {
    const char *at, *end;
    const char *mistake;
    bool after_short_id;
} cursor;

static void fail(cursor *c, const char *mistake) {
    c->mistake = c->mistake ? c->mistake : mistake;
    c->at = c->end;
}

INLINE bool take(cursor *c, const char *text) {
    bool is_there = slice_starts(slice_between(c->at, c->end), text);
    c->at += is_there ? strlen(text) : 0;
    return is_there;
}

INLINE void skip_spaces(cursor *c) {
    while (take(c, " "))
        continue;
}

INLINE bool take_key(cursor *c, const char *key) {
    take(c, ",");
    skip_spaces(c);
    return take(c, key);
}

#define KEY(c, key) (take_key(c, key) ? c : (fail(c, "expected " key), c))

static uint64_t number(cursor *c, uint64_t most) {
    const char *start = c->at;
    uint64_t value = 0;
    while (c->at < c->end && g_ascii_isdigit(*c->at) && value <= most)
        value = 10 * value + (uint64_t)(*c->at++ - '0');
    if (c->at == start || value > most)
        fail(c, c->at == start ? "expected a number" : "a number is too large");
    return value;
}

/* Reads eight lower-case hex digits at once, each in its own byte of a word. */
INLINE bool take_eight_digits(cursor *c, uint64_t *value) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t text;
    if (c->end - c->at < (ptrdiff_t)sizeof text)
        return false;
    memcpy(&text, c->at, sizeof text);
    text = GUINT64_FROM_BE(text);
    uint64_t digits = ((text & 15 * ones) + 9 * (text >> 6 & ones)) & 15 * ones;
    uint64_t letters = (digits + 6 * ones) >> 4 & ones;
    if (text != digits + '0' * ones + ('a' - '0' - 10) * letters)
        return false;
    digits = (digits | digits >> 4) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits | digits >> 8) & UINT64_C(0x0000ffff0000ffff);
    *value = *value << 32 | (uint32_t)(digits | digits >> 16);
    c->at += sizeof text;
    return true;
}

static uint64_t id(cursor *c) {
    skip_spaces(c);
    if (!take(c, "0x")) {
        if (!take(c, "NULL"))
            fail(c, "expected an id: 0x and hex digits");
        return 0;
    }
    const char *start = c->at;
    uint64_t value = 0;
    if (take_eight_digits(c, &value))
        take_eight_digits(c, &value);
    for (; c->at < c->end && g_ascii_isxdigit(*c->at); c->at++)
        value = value << 4 | (uint64_t)g_ascii_xdigit_value(*c->at);
    c->after_short_id = c->at == c->end && c->at - start < ID_DIGITS;
    if (c->at == start || c->at - start > ID_DIGITS)
        fail(c, "expected an id: 0x and at most 16 hex digits");
    return value;
}

/* Where the next key's separator is, or the end of the line. */
static const char *next_key(const cursor *c) {
    for (const char *colon = c->at; (colon = memchr(colon, ':', c->end - colon)); colon++) {
        const char *key = colon;
        while (key > c->at && colon - key < LONGEST_KEY && g_ascii_isalnum(key[-1]))
            key--;
        if (key > c->at && key[-1] == ' ' && g_ascii_isupper(*key))
            return key - 1 - (key - 1 > c->at && key[-2] == ',');
    }
    return c->end;
}

static slice name(cursor *c) {
    const char *end = next_key(c);
    slice text = slice_between(c->at, end);
    c->at = end;
    if (text.length == 0)
        fail(c, "expected a name");
    return text;
}

/* Cuts the last `key` and its value off the line. A thread's name may hold anything, even keys. */
INLINE slice last_field(cursor *c, const char *key, const char *mistake) {
    for (const char *colon = c->end; (colon = memrchr(c->at, ':', colon - c->at));) {
        if (slice_ends(slice_between(c->at, colon + 1), key)) {
            slice value = slice_between(colon + 1, c->end);
            c->end = colon + 1 - strlen(key);
            return value;
        }
    }
    fail(c, mistake);
    return slice_of("");
}

static slice rest(cursor *c) {
    slice text = slice_trim(slice_between(c->at, c->end));
    c->at = c->end;
    return text;
}

static void read_author(cursor *c, text_line *line) {
    line->method = last_field(KEY(c, "T:"), ", M:", "expected M:");
    line->thread = rest(c);
}

static void read_object(cursor *c, text_line *line) {
    line->object.hash = id(c);
    line->object.class_name = name(KEY(c, "C:"));
}

static void read_value(cursor *c, text_line *line) {
    line->value.hash = id(KEY(c, "H2:"));
    line->value.class_name = name(KEY(c, "C2:"));
}

static void read_new(cursor *c, text_line *line) {
    line->object.hash = id(c);
    line->words = number(KEY(c, "S:"), most_words);
    line->object.class_name = name(KEY(c, "C:"));
    if (slice_starts(line->object.class_name, "["))
        line->length = number(KEY(c, "D:"), INT32_MAX);
    read_author(c, line);
}

static void read_new_nested(cursor *c, text_line *line) {
    name(c);
    line->length = number(KEY(c, "D:"), INT32_MAX);
    for (skip_spaces(c); c->at < c->end && g_ascii_isdigit(*c->at); skip_spaces(c))
        number(c, INT32_MAX);
    read_author(c, line);
}

static void read_new_member(cursor *c, text_line *line) {
    read_object(c, line);
    number(KEY(c, "R:"), UINT8_MAX);
    line->length = number(KEY(c, "S:"), INT32_MAX);
    line->thread = rest(KEY(c, "T:"));
}

static void read_put(cursor *c, text_line *line) {
    line->object.hash = id(c);
    line->object.class_name = name(KEY(c, "C1:"));
    line->is_static = take(KEY(c, "IS:"), "true");
    if (!line->is_static && !take(c, "false"))
        fail(c, "expected true or false after IS:");
    read_value(c, line);
    line->field = name(KEY(c, "F:"));
    read_author(c, line);
}

static void read_put_element(cursor *c, text_line *line) {
    line->object.hash = id(c);
    line->object.class_name = name(KEY(c, "C1:"));
    read_value(c, line);
    line->index = number(KEY(c, "O:"), INT32_MAX - 1);
    read_author(c, line);
}

/* A loader that is given by name, such as `unknown`, counts as the boot loader. */
static void read_loader(cursor *c, text_line *line) {
    line->object.hash = id(c);
    KEY(c, "D:");
    if (slice_starts(slice_between(c->at, c->end), "0x"))
        line->value.hash = id(c);
    else
        name(c);
}

static void read_add_class_root(cursor *c, text_line *line) {
    read_loader(c, line);
    line->words = number(KEY(c, "S:"), most_words);
    slice class_name = name(KEY(c, "C:"));
    bool owns_semicolon =
        memmem(class_name.start, class_name.length, "[L", 2) && !slice_ends(class_name, ";;");
    class_name.length -= slice_ends(class_name, ";") && !owns_semicolon;
    line->object.class_name = class_name;
}

static void read_delete_class_root(cursor *c, text_line *line) {
    read_loader(c, line);
    take(c, ";");
}

static void read_set_root(cursor *c, text_line *line) {
    line->object.hash = id(c);
    line->storage = name(KEY(c, "Set:"));
    if (line->kind == TEXT_ADD_SET_ROOT) {
        line->words = number(KEY(c, "Size:"), most_words);
        line->object.class_name = name(KEY(c, "C:"));
    }
    line->address = id(KEY(c, "A:"));
}

static void read_replace_set_root(cursor *c, text_line *line) {
    line->object.hash = id(c);
    line->address = id(KEY(c, "A:"));
    line->value.hash = id(KEY(c, "to H:"));
}

static void read_add_local(cursor *c, text_line *line) {
    read_object(c, line);
    line->method = last_field(KEY(c, "T:"), ", M:", "expected M:");
    slice replaced = last_field(c, ", R:", "expected R:");
    line->thread = rest(c);
    *c = (cursor){replaced.start, slice_end(replaced), c->mistake, false};
    line->value.hash = id(c);
    c->after_short_id = false;
}

static void read_local(cursor *c, text_line *line) {
    read_object(c, line);
    read_author(c, line);
}

static void read_return(cursor *c, text_line *line) {
    read_object(c, line);
    line->thread = rest(KEY(c, "T:"));
}

#define EVENT_LINES(LINE)                                                                          \
    LINE("Put H1:", TEXT_PUT, read_put)                                                            \
    LINE("New H:", TEXT_NEW, read_new)                                                             \
    LINE("PutA H1:", TEXT_PUT_ELEMENT, read_put_element)                                           \
    LINE("Del LR H:", TEXT_DELETE_LOCAL, read_local)                                               \
    LINE("Add PR H:", TEXT_ADD_PARAMETER, read_local)                                              \
    LINE("Add LR H:", TEXT_ADD_LOCAL, read_add_local)                                              \
    LINE("Return H:", TEXT_RETURN, read_return)                                                    \
    LINE("NewL H:", TEXT_NEW_MEMBER, read_new_member)                                              \
    LINE("NewM C:", TEXT_NEW_NESTED, read_new_nested)                                              \
    LINE("Add Class root H:", TEXT_ADD_CLASS_ROOT, read_add_class_root)                            \
    LINE("Del Class root H:", TEXT_DELETE_CLASS_ROOT, read_delete_class_root)                      \
    LINE("Add Set root H:", TEXT_ADD_SET_ROOT, read_set_root)                                      \
    LINE("Del Set root H:", TEXT_DELETE_SET_ROOT, read_set_root)                                   \
    LINE("Rep Set root H:", TEXT_REPLACE_SET_ROOT, read_replace_set_root)

static bool read_event(cursor *c, text_line *line) {
#define TRY(start, KIND, read)                                                                     \
    if (take(c, start)) {                                                                          \
        line->kind = KIND;                                                                         \
        read(c, line);                                                                             \
        return true;                                                                               \
    }
    EVENT_LINES(TRY)
#undef TRY
    return false;
}

static bool matches(GRegex **compiled, const char *pattern, slice text) {
    if (!*compiled)
        *compiled = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    return g_regex_match_full(*compiled, text.start, (gssize)text.length, 0, 0, NULL, NULL);
}

static bool resembles_event(slice text) {
#define IS_START_OF(start, KIND, read) || slice_has_prefix(slice_of(start), text)
    static GRegex *compiled;
    return matches(
        &compiled,
        "\\bH[12]?:(0x|NULL)|, [TM]:\\S|^(New[ML]|PutA?|(Add|Del) [LP]R|\\w+ \\w+ root) ", text)
        EVENT_LINES(IS_START_OF);
}

/* What -Xlog:gc* writes, on JDK 17 and with any collector, when decorations are off. */
static bool resembles_log(slice text) {
    static GRegex *compiled;
    return matches(&compiled,
                   "^(\\s|===|GC\\(\\d+\\)|[A-Z][\\w ()/-]*:( |$)|(Using|Initializing|Heap|"
                   "Heuristics|Min heap|Shenandoah|Pacer|Pacing|Pause|Concurrent|Allocation|"
                   "Relocation|All times|all workers|Under allocation|under stop|tune GC|"
                   "to avoid)\\b)",
                   text);
}

static const char *read_other(slice whole, slice text, text_line *line) {
    static GRegex *pause;
    if (text.length == 0)
        return NULL;
    if (resembles_event(text))
        return "this is no known kind of event, or not all of one";
    if (line->decorations.length == 0 && !resembles_log(whole))
        return "this is neither an event nor a line of the JVM's log";
    line->kind = matches(&pause, "^GC\\(\\d+\\) Pause .*\\dms$", text) ? TEXT_PAUSE : TEXT_LOG;
    return NULL;
}

static const char *check_event(const text_line *line) {
    bool is_array = line->kind == TEXT_NEW_MEMBER || line->kind == TEXT_PUT_ELEMENT;
    bool is_holder = line->kind == TEXT_PUT && !line->is_static;
    if (!line->object.hash && (is_array || is_holder || line->kind == TEXT_NEW))
        return "the object is null";
    if (is_array && !slice_starts(line->object.class_name, "[") &&
        !slice_is(line->object.class_name, TEXT_UNKNOWN_CLASS))
        return "the class is not an array's";
    if (is_holder && slice_starts(line->object.class_name, "["))
        return "an array has no fields";
    return NULL;
}

const char *text_line_parse(slice text, text_line *line) {
    static const text_line empty;
    slice content = slice_trim(text);
    *line = empty;
    line->decorations = decorations_take(&content);
    cursor c = {content.start, slice_end(content), NULL, false};
    skip_spaces(&c);
    if (G_UNLIKELY(!read_event(&c, line)))
        return read_other(text, slice_between(c.at, c.end), line);
    line->ends_in_short_id = c.after_short_id;
    if (c.at != c.end)
        return "something follows the last field";
    return c.mistake ? c.mistake : check_event(line);
}

uint64_t text_line_peek_new(slice text) {
    decorations_take(&text);
    cursor c = {text.start, slice_end(text), NULL, false};
    return take_key(&c, "New H:") ? id(&c) : 0;
}

bool text_has_line_within(slice name) {
    static GRegex *compiled;
    return matches(&compiled, " H1?:0x[0-9a-f]{16}|NewM C:\\[", name);
}

bool text_method_parse(slice text, slice *holder, slice *name, slice *descriptor) {
    static GRegex *compiled;
    const char *space = g_strrstr_len(text.start, (gssize)text.length, " (");
    const char *dot = space ? memrchr(text.start, '.', space - text.start) : NULL;
    if (!dot)
        return false;
    *holder = slice_between(text.start, dot);
    *name = slice_between(dot + 1, space);
    *descriptor = slice_between(space + 1, slice_end(text));
    return matches(&compiled, "^\\(.*\\)\\[*([VZBCSIJFD]|L[^;]*;)$", *descriptor);
}
