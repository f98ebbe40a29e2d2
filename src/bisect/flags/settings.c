#include "bisect/flags/settings.h"

#include "bisect/flags/paths.h"
#include "process/words.h"

/* Flags that override one another under different names. The first is the key. */
static const char *const *const families[] = {
    WORD_LIST("-fpic", "-fPIC", "-fpie", "-fPIE"),
    WORD_LIST("-fstack-protector", "-fstack-protector-all", "-fstack-protector-strong",
              "-fstack-protector-explicit"),
    WORD_LIST("-fsigned-char", "-funsigned-char"),
    WORD_LIST("-m64", "-m32", "-mx32", "-m16"),
    WORD_LIST("-marm", "-mthumb"),
    WORD_LIST("-mhard-float", "-msoft-float"),
    WORD_LIST("-mlittle-endian", "-mbig-endian"),
    WORD_LIST("-std", "--std", "-ansi"),
    WORD_LIST("-g", "-g0", "-g1", "-g2", "-g3", "-ggdb", "-ggdb0", "-ggdb1", "-ggdb2", "-ggdb3"),
    WORD_LIST("-target", "--target"),
};

/* Each value adds to the earlier ones. */
static const char *const *const cumulative =
    WORD_LIST("-Werror", "-Wa,", "-fplugin", "-fdebug-prefix-map", "-ffile-prefix-map",
              "-fmacro-prefix-map", "-specs", "--specs", "-fsanitize-ignorelist", "-fmodule-file");
static const char *const *const lists =
    WORD_LIST("-fsanitize", "-fsanitize-recover", "-fsanitize-trap");

/* -ffast-math sets these all at once, so which comes last matters. */
static const char *const *const arithmetic = WORD_LIST(
    "-ffast-math", "-funsafe-math-optimizations", "-ffinite-math-only", "-fassociative-math",
    "-freciprocal-math", "-fsigned-zeros", "-ftrapping-math", "-fmath-errno", "-ffp-model");

static setting_kind kind_of(const char *key) {
    if ((g_str_has_prefix(key, "-W") && !g_str_has_prefix(key, "-Wa,")) || g_str_equal(key, "-w") ||
        starts_with_any_word(key,
                             WORD_LIST("-pedantic", "--pedantic", "-fdiagnostics-", "-fcolor-diag",
                                       "-fmessage-length", "-fmax-errors", "-ferror-limit",
                                       "-fanalyzer", "-fshow-", "-fcaret-", "-Qunused")))
        return SETTING_WARNING;
    if ((g_str_has_prefix(key, "-g") && !g_str_has_prefix(key, "-gcc-")) ||
        starts_with_any_word(key, WORD_LIST("-fdebug-", "-ffile-prefix-map", "-fmacro-prefix-map",
                                            "-fvar-tracking", "-feliminate-unused-debug",
                                            "-fstandalone-debug", "-flimit-debug-info")))
        return SETTING_DEBUG;
    if (g_str_equal(key, "-v") || g_str_equal(key, "-H") ||
        starts_with_any_word(key, WORD_LIST("-pipe", "-save-temps", "-fdump-", "-ftime-",
                                            "-fopt-info", "-frecord-", "-frandom-seed",
                                            "-fverbose-asm", "-fstack-usage", "-Rpass", "-dumpbase",
                                            "-dumpdir", "--serialize-diag")))
        return SETTING_OTHER;
    return SETTING_CODE;
}

typedef struct builder {
    settings *made;
    const log_step *step;
    GString *linker_option; /* whose values may still follow */
} builder;

static const char *join(builder *self, const char *a, const char *b, const char *c) {
    g_autofree char *whole = g_strconcat(a, b ? b : "", c, NULL);
    return g_string_chunk_insert(self->made->text, whole);
}

static const char *start_of(builder *self, const char *text, const char *ends) {
    return g_string_chunk_insert_len(self->made->text, text, (gssize)strcspn(text, ends));
}

const setting *settings_find(const settings *self, const char *key) {
    guint after = GPOINTER_TO_UINT(g_hash_table_lookup(self->positions, key));
    return after ? &g_array_index(self->all, setting, after - 1) : NULL;
}

/* An overridden setting loses its key, and settings_of() sweeps it away. */
static void drop(settings *self, const char *key) {
    setting *earlier = (setting *)settings_find(self, key);
    if (earlier) {
        g_hash_table_remove(self->positions, key);
        earlier->key = NULL;
    }
}

static void set(builder *self, setting added) {
    drop(self->made, added.key);
    added.meaning = added.meaning ? added.meaning : added.key;
    g_array_append_val(self->made->all, added);
    g_hash_table_insert(self->made->positions, (void *)added.key,
                        GUINT_TO_POINTER(self->made->all->len));
}

/* A search path keeps the place where it first stands. */
static void set_once(builder *self, setting added) {
    if (!settings_find(self->made, added.key))
        set(self, added);
}

static void add_place(builder *self, setting_kind kind, const char *option, const char *value) {
    g_autofree char *resolved = path_resolve(self->step->directory, value);
    bool is_joined = strlen(option) == 2;
    set_once(self, (setting){.kind = kind,
                             .key = join(self, option, " ", resolved),
                             .words = {is_joined ? join(self, option, value, NULL) : option,
                                       is_joined ? NULL : value},
                             .sequence = option,
                             .option = option,
                             .path = join(self, resolved, NULL, NULL)});
}

static void add_macro(builder *self, const char *option, const char *value) {
    bool is_one = option[1] == 'D' && !strchr(value, '=');
    set(self, (setting){.kind = SETTING_MACRO,
                        .key = join(self, "-D", start_of(self, value, "=("), NULL),
                        .meaning = join(self, option, value, is_one ? "=1" : NULL),
                        .words = {join(self, option, value, NULL)}});
}

static void add_whole(builder *self, setting_kind kind, const compile_argument *flag) {
    const char *whole = join(self, flag->name, flag->words[1] ? " " : "", flag->value);
    set(self, (setting){kind, whole, .words = {flag->words[0], flag->words[1]}});
}

static void add_preprocessor(builder *self, const compile_argument *flag) {
    if (!flag->value)
        add_whole(self, SETTING_HEADERS, flag);
    else if (g_str_equal(flag->name, "-D") || g_str_equal(flag->name, "-U"))
        add_macro(self, flag->name, flag->value);
    else if (g_ascii_tolower(flag->name[1]) == 'i')
        add_place(self, SETTING_HEADERS, flag->name, flag->value);
    else if (!g_str_equal(flag->name, "-Wp,"))
        add_whole(self, SETTING_MACRO, flag);
}

/* The driver puts what -Wp, passes on after all other macros. */
static void add_passed_on(builder *self, const char *list) {
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (char **item = items; *item; item++) {
        const char *whole = join(self, "-Wp,", *item, NULL), *bare = whole + strlen("-Wp,");
        if (g_str_has_prefix(bare, "-D") || g_str_has_prefix(bare, "-U"))
            add_macro(self, bare[1] == 'D' ? "-D" : "-U", bare + 2);
        else
            set(self, (setting){SETTING_MACRO, whole, .words = {whole}});
    }
}

/* -fsanitize=address,undefined is two settings, and -fno-sanitize=all takes them away. */
static void add_list(builder *self, const char *name, const char *written, const char *values) {
    g_auto(GStrv) items = g_strsplit(values, ",", -1);
    const char *start = join(self, name, "=", NULL);
    for (char **item = items; *item; item++) {
        const char *key = join(self, start, *item, NULL), *word = join(self, written, "=", *item);
        if (!g_str_equal(name, "-fsanitize") || !g_str_equal(word, "-fno-sanitize=all")) {
            set(self, (setting){SETTING_CODE, key, word, .words = {word}});
            continue;
        }
        for (guint i = 0; i < self->made->all->len; i++) {
            const char *earlier = g_array_index(self->made->all, setting, i).key;
            if (earlier && g_str_has_prefix(earlier, start))
                drop(self->made, earlier);
        }
    }
}

static const char *family_of(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        if (g_strv_contains(families[i], name))
            return families[i][0];
    }
    return name;
}

static void add_switch(builder *self, const char *word) {
    const char *written = start_of(self, word, "="), *value = word + strlen(written);
    bool is_negated = strchr("fWmg", word[1]) && g_str_has_prefix(word + 2, "no-");
    const char *name =
        is_negated ? join(self, (char[]){'-', word[1], '\0'}, written + strlen("-fno-"), NULL)
                   : written;
    if (*value && g_strv_contains(lists, name)) {
        add_list(self, name, written, value + 1);
        return;
    }
    const char *key =
        starts_with_any_word(name, cumulative) ? join(self, name, value, NULL) : family_of(name);
    set(self, (setting){.kind = kind_of(key),
                        .key = key,
                        .meaning = g_str_equal(word, "-g2") ? "-g" : word,
                        .words = {word},
                        .sequence = g_strv_contains(arithmetic, key) ? "-ffast-math" : NULL});
}

static void add_flag(builder *self, const compile_argument *flag) {
    const char *name = flag->name, *value = flag->value;
    if (g_str_has_prefix(name, "-O")) {
        set(self, (setting){SETTING_CODE, "-O", name[2] ? name : "-O1", .words = {name}});
    } else if (!value) {
        add_switch(self, name);
    } else if (g_str_equal(name, "--sysroot") || g_str_equal(name, "-B")) {
        add_place(self, SETTING_HEADERS, name, value);
    } else if (g_str_equal(name, "--param")) {
        const char *word = join(self, "--param=", value, NULL);
        set(self, (setting){SETTING_CODE, join(self, "--param=", start_of(self, value, "="), NULL),
                            word, .words = {word}});
    } else if (g_str_has_suffix(name, "-target")) {
        add_switch(self, join(self, "--target=", value, NULL));
    } else {
        add_whole(self, kind_of(name), flag);
    }
}

static void end_linker_option(builder *self) {
    if (self->linker_option->len) {
        const char *word = join(self, "-Wl", self->linker_option->str, NULL);
        set(self, (setting){SETTING_LINK, word, .words = {word}});
    }
    g_string_truncate(self->linker_option, 0);
}

/* -Wl,-z,relro,-z,now is the same as -Wl,-z,relro -Xlinker -z -Xlinker now. */
static void add_linker_words(builder *self, const char *list) {
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (char **item = items; *item; item++) {
        if (**item == '-')
            end_linker_option(self);
        g_string_append_printf(self->linker_option, ",%s", *item);
    }
}

static void add_library(builder *self, const char *word, const char *key) {
    set_once(self, (setting){SETTING_LINK, key, .words = {word}, .sequence = "-l"});
}

static void add_linker(builder *self, const compile_argument *flag) {
    const char *name = flag->name, *value = flag->value;
    if (value && (g_str_equal(name, "-Wl,") || g_str_equal(name, "-Xlinker"))) {
        add_linker_words(self, value);
    } else if (value && g_str_equal(name, "-L")) {
        add_place(self, SETTING_LINK, name, value);
    } else if (g_str_equal(name, "-l")) {
        const char *word = join(self, name, value, NULL);
        add_library(self, word, word);
    } else {
        add_whole(self, SETTING_LINK, flag);
    }
}

/* What could not be expanded stands for flags. Objects are left to the comparison of sources. */
static void add_input(builder *self, const char *word) {
    const char *slash = strrchr(word, '/'), *name = slash ? slash + 1 : word;
    if (*word && strchr("@`$", *word))
        set(self, (setting){SETTING_CODE, word, .words = {word}});
    else if (self->step->is_link && (g_str_has_suffix(name, ".a") || strstr(name, ".so")))
        add_library(self, word, name);
}

static void add_argument(builder *self, const compile_argument *each) {
    bool is_link = self->step->is_link;
    /* A command that also compiles has its flags compared with its sources. */
    bool has_flags = !is_link || self->step->command->source_count == 0;
    if (each->role == ARGUMENT_FLAG && has_flags)
        add_flag(self, each);
    else if (each->role == ARGUMENT_PREPROCESSOR && !is_link)
        add_preprocessor(self, each);
    else if (each->role == ARGUMENT_LINKER && is_link)
        add_linker(self, each);
    else if (each->role == ARGUMENT_INPUT)
        add_input(self, each->name);
    else if (each->role == ARGUMENT_LANGUAGE && !is_link)
        add_whole(self, SETTING_CODE, each);
}

static void sweep(settings *self) {
    guint kept = 0;
    for (guint i = 0; i < self->all->len; i++) {
        setting each = g_array_index(self->all, setting, i);
        if (each.key) {
            g_array_index(self->all, setting, kept++) = each;
            g_hash_table_insert(self->positions, (void *)each.key, GUINT_TO_POINTER(kept));
        }
    }
    g_array_set_size(self->all, kept);
}

settings *settings_of(const log_step *step) {
    settings *made = g_new(settings, 1);
    *made = (settings){g_array_new(FALSE, FALSE, sizeof(setting)),
                       g_hash_table_new(g_str_hash, g_str_equal), g_string_chunk_new(4096)};
    g_autoptr(GString) linker_option = g_string_new(NULL);
    builder self = {made, step, linker_option};
    if (!step->is_link)
        set(&self, (setting){SETTING_CODE, "-O", "-O0", .words = {"-O0"}});
    EACH_ARGUMENT(each, step->command)
    add_argument(&self, each);
    end_linker_option(&self);
    EACH_ARGUMENT(each, step->command) {
        if (!step->is_link && g_str_equal(each->name, "-Wp,"))
            add_passed_on(&self, each->value);
    }
    sweep(made);
    return made;
}

void settings_free(settings *self) {
    g_array_unref(self->all);
    g_hash_table_unref(self->positions);
    g_string_chunk_free(self->text);
    g_free(self);
}
