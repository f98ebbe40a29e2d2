/* How one step differs between two builds. */
#ifndef INQUEST_BISECT_FLAGS_CHANGES_H
#define INQUEST_BISECT_FLAGS_CHANGES_H

#include "bisect/flags/pairs.h"
#include "bisect/flags/settings.h"

typedef struct flag_change {
    setting_kind kind;
    bool is_order;    /* both have the same flags, in another order */
    bool is_hidden;   /* a value looks secret, and has been left out */
    char *good, *bad; /* as a shell would take them. NULL where the build has no such flag */
} flag_change;

/* Of flag_change, by kind. `pair` must be whole. */
GArray *flag_changes_of(const step_pair *pair, const root_pairs *roots);

static inline bool flag_change_is_noise(const flag_change *change) {
    return change->kind >= SETTING_DEBUG;
}

#endif
