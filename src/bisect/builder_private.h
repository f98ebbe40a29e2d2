/* Private to the builder's files. */
#ifndef INQUEST_BISECT_BUILDER_PRIVATE_H
#define INQUEST_BISECT_BUILDER_PRIVATE_H

#include "bisect/builder.h"

/* Runs the build by the plan, and returns its steps. If it fails, `trouble` is set. */
GPtrArray *builder_run(builder *self);
/* The same, for a build that ageing does not move: it goes by other files, or by none. */
GPtrArray *builder_run_by_force(builder *self);
void builder_plan_side(builder *self, build_side side);
void builder_age_products(const builder *self);
/* Where a side's first steps are kept. The caller frees it. */
char *builder_survey_path(const builder *self, build_side side);
/* Sets the error, and returns false. */
bool builder_refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets `parts` from `surveys`. What only one side compiled is no part: it is a probe, or has a
 * temporary name. */
void find_build_parts(builder *self);

/* The first part among those `wanted` that the steps did not make in full, or NULL. */
const build_part *first_unmade_part(const builder *self, const bool *wanted,
                                    const GPtrArray *steps);

#endif
