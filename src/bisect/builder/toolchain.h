/* One side of `bisect build`: a compiler and its flags, and the commands that they make. */
#ifndef INQUEST_BISECT_BUILDER_TOOLCHAIN_H
#define INQUEST_BISECT_BUILDER_TOOLCHAIN_H

#include "bisect/compile_command.h"
#include "process/words.h"

typedef enum build_side {
    SIDE_GOOD,
    SIDE_BAD,
} build_side;

static inline const char *side_name(build_side side) {
    return side == SIDE_GOOD ? "good" : "bad";
}

typedef struct toolchain {
    char **cc, **cxx; /* each may be several words */
    char **flags;
    char *version;  /* the first line of --version */
    char *target;   /* riscv64-linux-gnu */
    char *identity; /* changes when the compiler is rebuilt or upgraded */
    gboolean is_clang;
} toolchain;

/* Each text is split as a shell would. Without `cxx` it is named after `cc`: g++ for gcc. */
bool toolchain_init(toolchain *self, const char *cc, const char *cxx, const char *flags,
                    GError **error);
void toolchain_clear(toolchain *self);

/* What a build asks to have compiled, apart from where the result should go. */
typedef struct compile_job {
    char *directory;
    gboolean is_cxx; /* it called $CXX */
    char **options;  /* the build's own, with the source's -x last */
    char *source;    /* as the build spells it */
} compile_job;

void compile_job_clear(compile_job *self);

/* The compiler, the build's own words, and then `flags`, so that these win. NULL stands for the
 * side's. Those for the linker are left out before STAGE_LINK. The caller frees the result. */
char **toolchain_command(const toolchain *self, bool is_cxx, const char *const *own,
                         const char *const *flags, compile_stage stage);
/* The same for a job. It lacks -c and -o. */
char **toolchain_job_command(const toolchain *self, const compile_job *job,
                             const char *const *flags);

/* Whether the command leaves it to the linker to generate the code. */
bool asks_for_lto(const char *const *command);

/* Those that bear on the code of a file that is preprocessed already. The caller frees them. */
char **code_flags_of(const char *const *words);
const char *preprocessed_suffix(source_language language);

/* Runs `command` followed by `more`, in `directory`, and tells whether it succeeded. `out` and
 * `err` get what it printed, unless they are NULL. */
bool run_tool(const char *directory, char *const *command, const char *const *more, char **out,
              char **err);

#endif
