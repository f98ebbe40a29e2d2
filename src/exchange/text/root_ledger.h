/* The roots that have been added and not yet deleted, so that a deletion can find its addition. */
#ifndef INQUEST_EXCHANGE_TEXT_ROOT_LEDGER_H
#define INQUEST_EXCHANGE_TEXT_ROOT_LEDGER_H

#include "inquest/events.h"

#include <glib.h>
#include <stdbool.h>

typedef struct root_key {
    uint64_t object, place;
} root_key;

typedef struct root_entry {
    inq_object_id object, loader;
    uint64_t address;
    inq_root_kind kind;
} root_entry;

GHashTable *root_ledger_new(void);
/* A key may be added more than once. */
void root_ledger_add(GHashTable *ledger, root_key key, root_entry entry);
/* Removes the key's latest entry. False if it has none. */
bool root_ledger_take(GHashTable *ledger, root_key key, root_entry *entry);

#endif
