#include "bisect/flags/secrets.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

static const char secret_name[] =
    "(?i)secret|passw|passphrase|token|key|credential|auth(?!or)|private|licen[cs]e|cookie|bearer|"
    "signature|webhook|(?<![a-z])(?:pass|pwd?|pin|psk|salt|dsn|creds?|seed|iv|pat|otp)(?![a-z])";

/* A switch, or the size of something. */
static const char harmless[] =
    "(?i)^[^=]*(?:=[01]?|(?:size|len|length|bits|bytes|max|count)=\\d{1,6})\\z";

/* A password in an address or a connection string, the keys of well-known services, and any long
 * run that mixes letters and digits. */
static const char secret_value[] =
    "://[^/\\s]*@|(?i:(?:password|pwd|secret|token|key|sig)=|bearer )|-----BEGIN|"
    "\\b(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k[-_](?:live|test|proj)|AKIA|AIza|eyJ)|"
    "(?=[A-Za-z]*\\d)(?=\\d*[A-Za-z])[A-Za-z0-9]{20,}+";

static bool matches(GRegex **compiled, const char *pattern, const char *text) {
    if (g_once_init_enter(compiled))
        g_once_init_leave(compiled, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    return g_regex_match(*compiled, text, 0, NULL);
}

char *flag_without_secret(const char *word) {
    static GRegex *names, *switches, *values;
    const char *equals = strchr(word, '=');
    /* Only a macro's value is free text. Flags that pass a macro on count too. */
    bool may_be_macro = *word != '-' || strstr(word, "-D") || strstr(word, "-defsym");
    if (!equals || !may_be_macro || matches(&switches, harmless, word))
        return NULL;
    g_autofree char *name = g_strndup(word, (size_t)(equals - word));
    const char *bare = g_str_has_prefix(name, "-D") ? name + strlen("-D") : name;
    if (!matches(&names, secret_name, bare) && !matches(&values, secret_value, equals + 1))
        return NULL;
    return g_strconcat(name, "=(hidden)", NULL);
}
