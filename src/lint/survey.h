/* What one function cannot tell of itself: the ways into it, and where its jump tables end. */
#ifndef INQUEST_LINT_SURVEY_H
#define INQUEST_LINT_SURVEY_H

#include "binary/code_file.h"

/* Each is sorted. */
typedef struct survey {
    GArray *entries; /* of uint64_t: code that another function jumps to, or that is pointed to */
    GArray *references; /* of uint64_t: data whose address some code makes */
    GArray *last_calls; /* of uint64_t: what a function calls as its last instruction */
    GArray *call_sites;
} survey;

survey *survey_of(const code_member *member);
void survey_free(survey *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(survey, survey_free)

#endif
