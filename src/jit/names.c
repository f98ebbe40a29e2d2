#include "jit/names.h"

#include "jit/tag.h"
#include "report/unicode.h"

#include <xxhash.h>

enum {
    RECENT_SLOTS = 256
};

typedef struct spelling {
    slice text;
    void *meaning;
} spelling;

/* A storm says the same few things over and over. Those are found by their length, unhashed. */
typedef struct name_index {
    GHashTable *spellings;
    const spelling *recent[RECENT_SLOTS];
} name_index;

struct jit_names {
    GStringChunk *texts;
    name_index words, classes, methods; /* by the log's spelling; methods by ours too */
    GString *decoded;
    GPtrArray *patterns;
    bool pattern_has_signature;
};

static guint hash_slice(gconstpointer key) {
    const slice *text = key;
    return (guint)XXH3_64bits(text->start, text->length);
}

static gboolean equal_slices(gconstpointer a, gconstpointer b) {
    return slice_equal(*(const slice *)a, *(const slice *)b);
}

static name_index new_index(void) {
    return (name_index){.spellings = g_hash_table_new_full(hash_slice, equal_slices, g_free, NULL)};
}

static void remember(name_index *index, slice text, void *meaning) {
    spelling *known = g_malloc(sizeof *known + text.length);
    *known = (spelling){{memcpy(known + 1, text.start, text.length), text.length}, meaning};
    g_hash_table_add(index->spellings, known);
}

static void *recall(name_index *index, slice text) {
    const spelling **recent = &index->recent[text.length % RECENT_SLOTS];
    if (!*recent || !slice_equal((*recent)->text, text))
        *recent = g_hash_table_lookup(index->spellings, &text);
    return *recent ? (*recent)->meaning : NULL;
}

/* A slash before a digit is part of a hidden class's name: Foo$$Lambda/0x0000123. */
static void use_dots(char *name) {
    for (char *at = name; (at = strchr(at, '/')); at++) {
        if (!g_ascii_isdigit(at[1]))
            *at = '.';
    }
}

/* A pattern may leave out the package, and the outer class. */
static void compile_pattern(jit_names *names, const char *text) {
    g_autoptr(GString) pattern = g_string_new(text);
    g_string_replace(pattern, "::", ".", 0);
    g_string_replace(pattern, "#", ".", 0);
    use_dots(pattern->str);
    names->pattern_has_signature = strchr(text, '(');
    static const char *const prefixes[] = {"", "*.", "*$"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        g_autofree char *whole =
            g_strconcat(prefixes[i], pattern->str, names->pattern_has_signature ? "*" : "", NULL);
        g_autofree char *valid = unicode_repair(whole);
        g_ptr_array_add(names->patterns, g_pattern_spec_new(valid));
    }
}

static bool is_wanted(const jit_names *names, const jit_method *method) {
    if (!names->patterns->len)
        return false;
    g_autofree char *class_name = g_strndup(method->name, method->class_length);
    g_autofree char *name =
        g_strconcat(method->name, names->pattern_has_signature ? method->signature : "", NULL);
    use_dots(name);
    for (guint i = 0; i < names->patterns->len; i++) {
        if (g_pattern_spec_match_string(names->patterns->pdata[i], name) ||
            g_pattern_spec_match_string(names->patterns->pdata[i], class_name))
            return true;
    }
    return false;
}

jit_names *jit_names_new(const char *pattern) {
    jit_names *names = g_new(jit_names, 1);
    *names = (jit_names){
        .texts = g_string_chunk_new(1 << 16),
        .words = new_index(),
        .classes = new_index(),
        .methods = new_index(),
        .decoded = g_string_new(NULL),
        .patterns = g_ptr_array_new_with_free_func((GDestroyNotify)g_pattern_spec_free),
    };
    if (pattern)
        compile_pattern(names, pattern);
    return names;
}

void jit_names_free(jit_names *names) {
    g_string_chunk_free(names->texts);
    g_hash_table_unref(names->words.spellings);
    g_hash_table_unref(names->classes.spellings);
    g_hash_table_unref(names->methods.spellings);
    g_string_free(names->decoded, TRUE);
    g_ptr_array_unref(names->patterns);
    g_free(names);
}

/* Valid until the next call. */
static char *decode(jit_names *names, slice text) {
    GString *plain = g_string_truncate(names->decoded, 0);
    text_unescape(plain, text);
    if (!g_utf8_validate_len(plain->str, plain->len, NULL)) {
        g_autofree char *valid = unicode_repair(plain->str);
        g_string_assign(plain, valid);
    }
    return plain->str;
}

static const char *intern(jit_names *names, name_index *index, slice text) {
    if (!text.start)
        return NULL;
    char *word = recall(index, text);
    if (word)
        return word;
    char *decoded = decode(names, text);
    if (index == &names->classes)
        use_dots(decoded);
    word = g_string_chunk_insert_const(names->texts, decoded);
    remember(index, text, word);
    return word;
}

const char *jit_word(jit_log *log, slice text) {
    return intern(log->names, &log->names->words, text);
}

const char *jit_class_word(jit_log *log, slice text) {
    return intern(log->names, &log->names->classes, text);
}

const char *jit_trap_reason(jit_log *log, slice text, jit_compiler compiler) {
    const char *word = jit_word(log, text.length ? text : slice_of("unknown"));
    const char *joint = strstr(word, "_or_"); /* between C2's meaning and Graal's */
    if (!joint)
        return word;
    if (compiler != JIT_GRAAL)
        return jit_word(log, slice_between(word, joint));
    const char *second = joint + strlen("_or_");
    return jit_word(log, slice_of(g_str_equal(second, "unreached0") ? "unreached" : second));
}

/* A method's name may have spaces and parentheses, so the signature is found from the right. */
static jit_method *add_method(jit_log *log, char *text) {
    jit_names *names = log->names;
    jit_method *method = g_new0(jit_method, 1);
    remember(&names->methods, slice_of(text), method);
    char *signature = g_strrstr(text, " (");
    if (signature)
        *signature++ = '\0';
    method->signature =
        g_string_chunk_insert(names->texts, signature ? g_strdelimit(signature, ".", '/') : "");
    method->class_length = (uint32_t)strcspn(text, " ");
    if (text[method->class_length])
        text[method->class_length] = '.';
    method->name = g_string_chunk_insert(names->texts, text);
    method->is_watched = is_wanted(names, method);
    if (method->is_watched)
        method->uses = g_array_new(FALSE, FALSE, sizeof(jit_use));
    g_ptr_array_add(log->methods, method);
    return method;
}

jit_method *jit_method_of(jit_log *log, slice text) {
    if (!text.length)
        return log->unknown_method;
    jit_method *method = recall(&log->names->methods, text);
    if (method)
        return method;
    char *decoded = decode(log->names, text);
    use_dots(decoded);
    slice ours = slice_of(decoded);
    if (slice_equal(ours, text))
        return add_method(log, decoded);
    method = recall(&log->names->methods, ours);
    if (!method)
        method = add_method(log, decoded);
    remember(&log->names->methods, text, method);
    return method;
}

bool jit_is_jdk_method(const jit_method *method) {
    static const char *const packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    for (size_t i = 0; i < G_N_ELEMENTS(packages); i++) {
        if (g_str_has_prefix(method->name, packages[i]))
            return true;
    }
    return false;
}

char *jit_stable_name(const jit_method *method) {
    static GRegex *serial_numbers;
    if (!serial_numbers)
        serial_numbers = g_regex_new("[/+](0x[0-9a-f]+|\\d+)|(?<=\\$\\$Lambda)\\$\\d+|"
                                     "(?<=\\$Proxy|\\.proxy|Accessor)\\d+|"
                                     "lambda\\$[^$(]*\\K\\$\\d+",
                                     G_REGEX_OPTIMIZE, 0, NULL);
    g_autofree char *whole = g_strconcat(method->name, method->signature, NULL);
    return g_regex_replace_literal(serial_numbers, whole, -1, 0, "", 0, NULL);
}
