/* Names and source lines for the code of an image's libraries, from local files alone. */
#ifndef INQUEST_BINARY_SYMBOLS_H
#define INQUEST_BINARY_SYMBOLS_H

#include "binary/image.h"

typedef struct symbols symbols;

symbols *symbols_new(const image *process);
void symbols_free(symbols *self);

typedef struct source_place {
    const char *function; /* demangled; NULL if unknown */
    const char *file;     /* NULL if unknown */
    unsigned line;
} source_place;

/* Of source_place, and never empty: what was inlined at this address, innermost first, and then the
 * function that has it. It lasts as long as `self`. */
const GArray *symbols_at(symbols *self, uint64_t address);

/* What has been looked up, by file and offset, so that the next process of the same program need
 * read no debug information. Threads may share one. */
typedef struct place_cache place_cache;

place_cache *place_cache_new(void);
void place_cache_free(place_cache *self);
/* The cache must outlive `self`. */
void symbols_use_cache(symbols *self, place_cache *cache);

/* The address of each of a library's symbols `names`, which end with NULL; 0 where there is none.
 */
void symbols_find(symbols *self, const library *owner, const char *const *names,
                  uint64_t *addresses);

/* libdw's view of the libraries that were found, for the unwinder. */
struct Dwfl *symbols_modules(symbols *self);

#endif
