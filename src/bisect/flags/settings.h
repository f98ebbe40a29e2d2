/* What a command's flags amount to, once the later ones have overridden the earlier. */
#ifndef INQUEST_BISECT_FLAGS_SETTINGS_H
#define INQUEST_BISECT_FLAGS_SETTINGS_H

#include "bisect/flags/reader.h"

/* Likeliest first to change what a program does. */
typedef enum setting_kind {
    SETTING_COMPILER,
    SETTING_CODE,
    SETTING_MACRO,
    SETTING_HEADERS,
    SETTING_LINK,
    SETTING_DEBUG, /* this and the rest are noise: they leave the code as it is */
    SETTING_WARNING,
    SETTING_OTHER,
} setting_kind;

typedef struct setting {
    setting_kind kind;
    const char *key;           /* what it sets: "-O" for -O2, "-finline" for -fno-inline */
    const char *meaning;       /* the same for two spellings: "-DX=1" for -DX */
    const char *words[3];      /* how to give it to a compiler; then NULL */
    const char *sequence;      /* if set, its order among those with the same one matters */
    const char *option, *path; /* for a flag that names a place: "-I", and that, resolved */
} setting;

typedef struct settings {
    GArray *all; /* of setting, in order, with one for each key */
    GHashTable *positions;
    GStringChunk *text;
} settings;

settings *settings_of(const log_step *step);
void settings_free(settings *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(settings, settings_free)

/* NULL if nothing sets it. */
const setting *settings_find(const settings *self, const char *key);

#endif
