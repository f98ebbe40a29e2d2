/*
 * Objects, kept by content. Many processes and threads may share a cache.
 *
 *     objects/DIGEST.o   an object, named by a hash of its bytes
 *     recipes/KEY        for one compiler, directory and command: the object that it gave,
 *                        the files that it read, and a hash of their bytes
 *
 * A new header can hide an old one while every file that was read stays the same. So a recipe that
 * an earlier search left counts only once the preprocessor has listed the same files again.
 */
#ifndef INQUEST_BISECT_BUILDER_OBJECT_CACHE_H
#define INQUEST_BISECT_BUILDER_OBJECT_CACHE_H

#include "bisect/builder/toolchain.h"

typedef struct object_cache {
    char *directory;
    char *search; /* names the search under way */
} object_cache;

typedef struct compiled {
    char *digest;  /* of the object; NULL if the compiler failed */
    char **inputs; /* the source and its headers, spelt as in a makefile */
    char *diagnostics;
} compiled;

void compiled_clear(compiled *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(compiled, compiled_clear)

bool object_cache_create(const object_cache *self, GError **error);

/* Runs toolchain_job_command, unless that has been done. The compiler is given
 * `output`, if that is not NULL, as it names coverage notes and split debug files after it. */
compiled object_cache_compile(const object_cache *self, const toolchain *side,
                              const compile_job *job, const char *const *flags, const char *output);

/* The caller frees it. */
char *object_cache_path(const object_cache *self, const char *digest);
/* Takes in a copy of any file. Returns its digest, or NULL. */
char *object_cache_add(const object_cache *self, const char *path);
bool object_cache_copy_out(const object_cache *self, const char *digest, const char *path,
                           GError **error);

/* Removes all that has not been used since `time`, in seconds since the epoch. */
void object_cache_prune(const object_cache *self, gint64 time);

typedef struct archive_members {
    unsigned cached, foreign;
} archive_members;

/* Of a static library, by their content. Any other file has none. */
archive_members object_cache_count_members(const object_cache *self, const char *path);

#endif
