/* Finds RISC-V compare-and-swap loops that compare a sign-extended word with one that is not. */
#ifndef INQUEST_LINT_LINT_H
#define INQUEST_LINT_LINT_H

#include "binary/code_file.h"
#include "report/report.h"

extern const char *const lint_finding_kinds[];

typedef struct linter linter;

/* Adds to `out`, and borrows it. `names_files` if there will be several. */
linter *linter_new(report *out, bool names_files);
/* The file must be for riscv64, and may be closed afterwards. */
void linter_check(linter *self, code_file *file);
/* Completes the report and frees the linter. Returns how many loops are suspect. */
size_t linter_finish(linter *self);

#endif
