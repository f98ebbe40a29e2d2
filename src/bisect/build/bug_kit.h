/* The other end of the script that write_kit leaves for cvise. */
#ifndef INQUEST_BISECT_BUILD_BUG_KIT_H
#define INQUEST_BISECT_BUILD_BUG_KIT_H

#include "bisect/builder/builder.h"
#include "bisect/tester.h"

typedef struct reduction {
    const char *manner; /* of the failure */
    unsigned runs;      /* that a flaky test needs to show it */
    const char *objects[2];
    const char *const *parts; /* the one that the objects stand for, then others that must be bad */
} reduction;

/* Whether the test still fails with the bad object, and passes with the good one. */
bool reduction_is_interesting(const reduction *self, builder *build, bisect_tester *tester);

#endif
