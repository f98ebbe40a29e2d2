/* Strings, constants and jump tables. Nothing says where they end, so the next thing that is
 * named or referred to does. */
#ifndef INQUEST_ASMDIFF_LITERALS_H
#define INQUEST_ASMDIFF_LITERALS_H

#include "asmdiff/place.h"

/* `section` may be NULL. */
bool literals_are_in(const code_member *member, const code_section *section);
bool literals_are_among_variables(const code_section *section);
/* Such as CSWTCH.12 and __func__.3, whose names say nothing of what they hold. */
bool literals_include(const code_member *member, const code_symbol *symbol);
/* Whether it lies among the constants that hold pointers. */
bool literals_is_pointer_table(const place *self);

/* Completes `starts`, once every function has been scanned. */
void literals_find_starts(unit *owner);

/* The number of up to 8 bytes at an address, with an object's relocations applied; else 0. */
uint64_t literals_number(const code_member *member, uint64_t address, size_t size);

/* How the jump table at this address is read, if `user` has one there. */
table_form literals_table_at(const routine *user, uint64_t address);
/* Whether what its user takes for a literal is another function's jump table. */
bool literals_is_foreign_table(const place *self);
size_t literals_entry_count(const place *table);
uint64_t literals_entry(const place *table, size_t index);

/* Its bytes, or NULL if it is not read-only. */
const uint8_t *literals_bytes(const place *self);
/* Its own size if that is known, or else what lies before the next thing. */
size_t literals_size(const place *self);
size_t literals_unpadded_size(const place *self); /* without zeros at its end */
/* NULL unless it reads as text, which a short array of numbers may do too. */
const char *literals_text(const place *self);
bool literals_is_string(const place *self);        /* or an array that starts like one */
bool literals_is_whole_string(const place *self);  /* not the tail of one. It may be NULL */
bool literals_is_surely_string(const place *self); /* its section holds nothing else */
bool literals_is_wide_text(const place *self);
/* An entry of a table of strings, as Clang writes one: with offsets from the table. Else NULL. */
const char *literals_relative_text(const place *table, size_t index);

#endif
