#include "exchange/class_words.h"

#include <glib.h>
#include <string.h>

char *word_of(const char *text) {
    char *word = g_strdup(*text ? text : "?");
    for (char *at = word; *at; at++) {
        if ((unsigned char)*at <= ' ')
            *at = '_';
    }
    return word;
}

char *internal_name(const inq_class *class) {
    const char *descriptor = class->descriptor;
    bool is_wrapped = descriptor[0] == 'L' && g_str_has_suffix(descriptor, ";");
    char *name =
        is_wrapped ? g_strndup(descriptor + 1, strlen(descriptor) - 2) : g_strdup(descriptor);
    return g_strdelimit(name, ".", '+');
}
