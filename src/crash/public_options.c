/*
 * A switch or a size is no secret. But the log joins the options with spaces and quotes none, so
 * whatever follows an option that takes text may be more of that text: -Dpin=is -XX:Pin=4711.
 *
 * From there on, a word is shown only if it tells nothing new: the log says the same elsewhere, or
 * it is one of the few that Inquest knows by heart.
 */
#include "crash/public_options.h"

#include "crash/options.h"

#define WITHHELD "..."

enum {
    LONGEST_OPTION = 200, /* that is plain */
    MOST_WORDS = 5000,    /* the rest count as one */
    LONGEST_COMMAND = 160
};

static bool has_shape(GRegex **compiled, const char *shape, const char *word) {
    if (g_once_init_enter(compiled))
        g_once_init_leave(compiled, g_regex_new(shape, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL));
    return strlen(word) <= LONGEST_OPTION && g_regex_match(*compiled, word, 0, NULL);
}

static bool is_plain(const char *word) {
    static GRegex *plain;
    return has_shape(
        &plain,
        "-(XX:[+-][A-Z]\\w+|XX:[A-Z]\\w+=\\d{1,12}(\\.\\d+)?[kKmMgGtT]?"
        "|X(mx|ms|mn|ss)\\d+[kKmMgGtT]?|server|client|[ed]s?a|noverify|verbose:(gc|class|jni)"
        "|X(int|comp|mixed|batch|rs|debug|noclassgc|check:jni|verify:(none|all)"
        "|share:(on|off|auto))|-enable-preview)$",
        word);
}

/* Their values are names, which have no spaces. */
static bool names_modules(const char *word) {
    return crash_has_any(word, "^--add-opens=|^--add-exports=|^--add-modules=|^--add-reads=|"
                               "^--enable-native-access=");
}

/* Of the JVM's own name for an option that has a value, up to that value; or 0. */
static int name_length(const char *word) {
    static const char letters[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_";
    size_t length = 0;
    if (g_str_has_prefix(word, "-XX:") && g_ascii_isupper(word[4]))
        length = 4 + strspn(word + 4, letters);
    else if (names_modules(word) || crash_has_any(word, "^-Xlog:|^-Xloggc:|^-Xrunjdwp:"))
        length = strcspn(word, ":=");
    return word[length] == '=' || word[length] == ':' ? (int)length + 1 : 0;
}

/* The word, as far as it is a notable option, or that switch the other way; or NULL. */
static char *notable_part(const char *word) {
    const size_t sign = strlen("-XX:");
    for (const crash_notable_option *each = crash_notable_options; each->start; each++) {
        const char *start = each->start;
        bool takes_value = strchr(":=", start[strlen(start) - 1]);
        if (takes_value && g_str_has_prefix(word, start))
            return g_strconcat(start, WITHHELD, NULL);
        bool are_switches =
            crash_has_any(word, "^-XX:+|^-XX:-") && crash_has_any(start, "^-XX:+|^-XX:-");
        if (are_switches ? g_str_equal(word + sign + 1, start + sign + 1)
                         : g_str_equal(word, start))
            return g_strdup(word);
    }
    return NULL;
}

static char *public_form(const crash_log *log, const char *word, bool may_be_text) {
    if (is_plain(word) && (!may_be_text || crash_confirms_option(log, word)))
        return g_strdup(word);
    char *notable = notable_part(word);
    return notable ? notable
                   : g_strdup_printf("%.*s" WITHHELD, may_be_text ? 0 : name_length(word), word);
}

/* Those that follow a line's label. */
static GStrv words_in(crash_line line) {
    const char *colon = line.text ? strchr(line.text, ':') : NULL;
    g_autofree char *rest = g_strdup(colon ? colon + 1 : "");
    return g_strsplit(g_strstrip(rest), " ", MOST_WORDS);
}

GStrv crash_public_options(const crash_log *log) {
    GStrv words = words_in(crash_options_line(log));
    bool may_be_text = false;
    for (char **each = words; *each; each++) {
        g_autofree char *word = *each;
        *each = public_form(log, word, may_be_text);
        may_be_text = may_be_text || !(is_plain(word) || names_modules(word));
    }
    return words;
}

static void withhold(GString *command) {
    if (!g_str_has_suffix(command->str, " " WITHHELD))
        g_string_append(command, " " WITHHELD);
}

static void add_options(GString *command, const crash_log *log) {
    if (log->jvm.command.number && !log->jvm.arguments.number)
        return; /* there were none */
    g_auto(GStrv) options = crash_public_options(log);
    for (char **option = options; *option; option++) {
        if (command->len < LONGEST_COMMAND && !g_str_has_suffix(*option, WITHHELD))
            g_string_append_printf(command, " %s", *option);
        else
            withhold(command);
    }
}

static void add_program(GString *command, const crash_log *log) {
    static GRegex *jar, *class;
    g_auto(GStrv) words = words_in(log->jvm.command);
    const char *name = *words ? crash_base_name(*words) : "";
    bool is_jar = has_shape(&jar, "[\\w.+-]+\\.[jw]ar$", name);
    bool is_class = name == *words && has_shape(&class, "(\\w+\\.)*[A-Z]\\w*$", name);
    if (is_jar)
        g_string_append_printf(command, " -jar %s%s", name == *words ? "" : WITHHELD "/", name);
    else if (is_class)
        g_string_append_printf(command, " -cp " WITHHELD " %s", name);
    if (!(is_jar || is_class) || words[1])
        withhold(command);
}

char *crash_bisect_command(const crash_log *log) {
    GString *command = g_string_new("inquest bisect jvm -- java");
    if (log) {
        add_options(command, log);
        add_program(command, log);
    } else {
        withhold(command);
    }
    return g_string_free(command, FALSE);
}
