/* What an address stands for, in terms that outlast a new layout. A PLT stub or a GOT slot stands
 * for what it leads to. */
#ifndef INQUEST_ASMDIFF_PLACE_H
#define INQUEST_ASMDIFF_PLACE_H

#include "asmdiff/edition.h"

typedef enum place_kind {
    PLACE_CODE,     /* an offset in a function */
    PLACE_NAMED,    /* an offset in a variable, or in what another file defines */
    PLACE_LITERAL,  /* read-only data that is known by its contents */
    PLACE_TABLE,    /* a jump table */
    PLACE_NAMELESS, /* a variable that is known only by who uses it */
    PLACE_NUMBER,   /* no address after all */
} place_kind;

typedef struct place {
    place_kind kind;
    bool is_unsure, is_accessed;
    uint64_t hint; /* a hash of its name or text, or 0. It is a first guess at what is the same */
    const struct place *known_match;
    routine *routine;
    const char *name;
    int64_t offset;
    unit *unit;
    uint64_t address;            /* 0 if it is not in this file */
    uint32_t size;               /* of a literal, or 0 if that is not known */
    const code_symbol *constant; /* the named one that it lies in, or NULL */
    /* 1 past the offset of a difference in its contents that a listing would not show; or 0. */
    uint32_t edit_end;
    uint32_t nominations; /* of partners */
    table_form table;
    struct place *numbered; /* stands for the whole variable, if that is known only by a number */
    struct place *partner;  /* of such a whole, or where one of the two is nameless */
} place;

enum {
    PLACES_IN_BLOCK = 512
};

static inline place *edition_place(const edition *self, size_t index) {
    return (place *)self->blocks->pdata[index / PLACES_IN_BLOCK] + index % PLACES_IN_BLOCK;
}

/* A compiler numbers a file's static variables of one name, and its own: count.0, count.1. */
static inline bool symbol_is_numbered(const code_symbol *symbol) {
    return symbol->binding == STB_LOCAL && strchr(symbol->name, '.');
}

static inline place place_in_code(routine *owner, uint64_t address, bool is_unsure) {
    int64_t offset = (int64_t)(address - owner->code->address);
    return (place){.kind = PLACE_CODE,
                   .is_unsure = is_unsure,
                   .unit = owner->unit,
                   .address = address,
                   .routine = owner,
                   .name = owner->code->name,
                   .offset = offset,
                   .hint = offset ? 0 : owner->name};
}

/* These last as long as the edition. */
place *place_used_by(const routine *user, const instruction *from, const reference *to);
place *place_at(unit *owner, uint64_t address);

/* What the 8 bytes at this address point to; NULL if they seem to be no pointer. */
place *place_behind(unit *owner, uint64_t address);

/* By name and offset, whatever it holds. */
static inline bool place_is_same_constant(const place *first, const place *second) {
    return first->constant && second->constant && first->hint == second->hint;
}

/* All of a named constant, as a literal. */
static inline place place_of_contents(const place *named) {
    return (place){.kind = PLACE_LITERAL,
                   .unit = named->unit,
                   .address = named->constant->address,
                   .size = (uint32_t)named->constant->size};
}

/* For people. A brief one may look like another. */
void place_describe(const place *self, const routine *user, bool is_brief, GString *out);

#endif
