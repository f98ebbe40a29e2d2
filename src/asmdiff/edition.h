/* One of the two files, digested: each function is a hash of its shape, and the places that it
 * refers to. */
#ifndef INQUEST_ASMDIFF_EDITION_H
#define INQUEST_ASMDIFF_EDITION_H

#include "asmdiff/scan.h"
#include "heap/id_map.h"

typedef struct routine {
    const code_function *code;
    struct unit *unit;
    uint64_t shape;  /* all of it but the places outside that it refers to */
    uint64_t name;   /* name_hash() of its name; 0 if it has none */
    uint64_t origin; /* a hash of its source file and archive member */
    uint32_t instruction_count, own_place_count;
    uint32_t first_place, place_count; /* in its edition's `uses` */
    bool has_atomic;
    bool is_table;           /* no code: see tables.h */
    struct routine *partner; /* in the other build, or NULL */
    GArray *anchors;         /* see alignment.h; NULL until needed */
} routine;

/* Some that are consecutive. */
typedef struct routines {
    routine *all;
    size_t count;
} routines;

/* What belongs to one code_member. */
typedef struct unit {
    code_member *member;
    struct edition *edition;
    routine *routines;
    uint64_t global_pointer;
    uint64_t origin;      /* a hash of its name in the archive */
    GArray *table_bounds; /* of code_function */
    GArray *starts;       /* of uint64_t, in order: where something read-only is known to start */
} unit;

typedef struct edition {
    code_file *file;
    unit *units;
    routines functions; /* in the file's order */
    routines tables;
    GPtrArray *uses;   /* of place */
    GPtrArray *blocks; /* which hold the places */
    size_t place_count;
    id_map known_places;
    GMutex lock; /* see comparer_align() */
} edition;

edition *edition_new(code_file *file);
/* Digests the tables that have been found. Only then can places be compared. */
void edition_complete(edition *self);
void edition_free(edition *self);

void routine_scan(const routine *self, scan *into);
/* Its demangled name, or one by its address. The caller frees it. */
char *routine_title(const routine *self);

/* NULL if the address is in no function. */
routine *unit_routine_at(const unit *self, uint64_t address);

static inline struct place *const *routine_places(const routine *self) {
    return (struct place *const *)self->unit->edition->uses->pdata + self->first_place;
}

/* The same for it and its partner. */
static inline uint64_t routine_pair_id(const routine *self) {
    return MIN((uintptr_t)self, (uintptr_t)self->partner);
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t more) {
    unsigned __int128 product = (unsigned __int128)(hash ^ more ^ UINT64_C(0x2545f4914f6cdd1d)) *
                                UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)product ^ (uint64_t)(product >> 64) ^ hash << 1;
}

static inline uint64_t hash_instruction(uint64_t hash, const instruction *each) {
    return hash_mix(hash + hash_mix(0, code_number(each->bytes + 8, 8)),
                    code_number(each->bytes, 8));
}

/* NULL hashes to 0. */
uint64_t text_hash(const char *text);

/* Leaves out the numbers that compilers give to clones and local variables, and any version:
 * f.part.3 is f.part.12. */
uint64_t name_hash(const char *name);

#endif
