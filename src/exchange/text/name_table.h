/* Numbers by name, where the same name may mean different things in different scopes. */
#ifndef INQUEST_EXCHANGE_TEXT_NAME_TABLE_H
#define INQUEST_EXCHANGE_TEXT_NAME_TABLE_H

#include "input/slice.h"

#include <stdint.h>

GHashTable *name_table_new(void);
/* 0 if there is none. */
uint32_t name_table_find(GHashTable *table, uint64_t scope, slice name);
/* Returns the table's own copy of the name, which ends in a NUL. */
slice name_table_add(GHashTable *table, uint64_t scope, slice name, uint32_t number);
/* Whether the name is not in the table, but a longer one that starts with it is. Slow. */
bool name_table_has_only_longer(GHashTable *table, uint64_t scope, slice name);

#endif
