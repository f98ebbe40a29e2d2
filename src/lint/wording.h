/* A loop's verdict in words, with the instructions that show it. */
#ifndef INQUEST_LINT_WORDING_H
#define INQUEST_LINT_WORDING_H

#include "lint/loops.h"

typedef struct explanation {
    char *why;       /* a sentence about the value */
    char *advice;    /* NULL if it is proved */
    uint32_t origin; /* the step that made the value, or NO_STEP */
} explanation;

explanation explain_loop(program *whole, const dataflow *followed, const loop *judged);
void explanation_clear(explanation *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(explanation, explanation_clear)

/* By LLVM. Without that, the name of the operation and its bytes. The caller frees these. */
char *step_text(const dataflow *followed, uint32_t index);
char *loop_listing(const dataflow *followed, const loop *judged, uint32_t origin);

#endif
