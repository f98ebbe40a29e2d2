/* Private to the builder: its parts, from the steps of the two sides. */
#ifndef INQUEST_BISECT_BUILD_PARTS_H
#define INQUEST_BISECT_BUILD_PARTS_H

#include "bisect/builder.h"

/* Sets `parts` from `surveys`. What only one side compiled is no part: it is a probe, or has a
 * temporary name. */
void find_build_parts(builder *self);

/* The first part among those `wanted` that the steps did not make in full, or NULL. */
const build_part *first_unmade_part(const builder *self, const bool *wanted,
                                    const GPtrArray *steps);

#endif
