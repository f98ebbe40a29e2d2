/* Private to the builder's files. */
#ifndef INQUEST_BISECT_BUILDER_PRIVATE_H
#define INQUEST_BISECT_BUILDER_PRIVATE_H

#include "bisect/builder/builder.h"

/* Runs the build by the plan, and returns its steps. If it fails, `trouble` is set. */
GPtrArray *builder_run(builder *self);
/* The same, for a build that ageing does not move: it goes by other files, or by none. */
GPtrArray *builder_run_by_force(builder *self);
void builder_plan_side(builder *self, build_side side);
/* Where a side's first steps are kept. The caller frees it. */
char *builder_survey_path(const builder *self, build_side side);
/* Sets the error, and returns false. */
bool builder_refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds what the steps wrote to `products` or `touched`. */
void remember_products(builder *self, const GPtrArray *steps);
void remove_products(const builder *self);
/* Those of both kinds whose paths end so. */
void age_products(const builder *self, const char *suffix);
/* Starts the process that clears up if the search dies. */
void post_guardian(builder *self);
void dismiss_guardian(builder *self);
/* Ages every binary in the project, until put_back_binaries, which frees the list. */
GArray *set_aside_binaries(const builder *self);
void put_back_binaries(const builder *self, GArray *binaries);

/* Sets `parts` from `surveys`. What only one side compiled is no part: it is a probe, or has a
 * temporary name. */
void find_build_parts(builder *self);

/* The first part among those `wanted` that the steps did not make in full, or NULL. */
const build_part *first_unmade_part(const builder *self, const bool *wanted,
                                    const GPtrArray *steps);

#endif
