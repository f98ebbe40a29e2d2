/* A process's memory: its core and the files that it had mapped, which a core leaves out, or else
 * the living process itself. */
#ifndef INQUEST_BINARY_IMAGE_H
#define INQUEST_BINARY_IMAGE_H

#include "binary/live_process.h"

typedef enum library_state {
    LIBRARY_FOUND,
    LIBRARY_MISSING,
    LIBRARY_DIFFERS, /* the file is not used, since wrong names are worse than none */
} library_state;

/* Or the program itself. */
typedef struct library {
    char *path; /* in the process */
    const char *name;
    uint64_t start, end;
    library_state state;
    char *build_id;      /* by the core, in hex; or NULL */
    char *file;          /* where it, or the one that differs, was found; NULL for the vDSO */
    char *file_build_id; /* or NULL */
    GBytes *contents;    /* if found */
} library;

typedef struct image {
    core_file *core;
    live_process *live; /* or NULL. If there is one, `core` is its layout */
    char *root;
    GPtrArray *libraries;   /* by address */
    GHashTable *data_files; /* paths to GBytes */
} image;

/* `root`, or NULL, is a directory with the process's files, at their own paths or all together. */
image *image_open(const char *path, const char *root, GError **error);
/* Of the process that has this thread. NULL if live_process_open fails. */
image *image_of_thread(pid_t thread);
void image_close(image *self);

/* From now on reads this mapped file, which is no library, where the core has nothing. */
void image_use_data_file(image *self, const char *path);

/* These return NULL if there is none. */
const library *image_library_at(const image *self, uint64_t address);
const library *image_library_named(const image *self, const char *name);

/* Returns how many of the bytes, from the first on, could be read. */
size_t image_read_some(const image *self, uint64_t address, void *buffer, size_t size);
bool image_read(const image *self, uint64_t address, void *buffer, size_t size);
/* An unsigned number of up to 8 bytes; 0 if it cannot be read. */
uint64_t image_number(const image *self, uint64_t address, size_t size);
uint64_t image_word(const image *self, uint64_t address);

bool image_is_mapped(const image *self, uint64_t address);
bool image_is_code(const image *self, uint64_t address);

#endif
