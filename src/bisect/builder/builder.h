/*
 * Runs the user's build, in the user's tree, so that each part comes out as it is chosen.
 *
 * The build may be incremental, and may let its errors pass. So neither its exit status nor the
 * files that it leaves are believed: what must change is aged first, and a build counts only if the
 * wrappers report that they made it all again.
 */
#ifndef INQUEST_BISECT_BUILDER_BUILDER_H
#define INQUEST_BISECT_BUILDER_BUILDER_H

#include "bisect/builder/plan.h"

/* What can be taken from either side: a source file, all the links, or all the other commands. */
typedef struct build_part {
    step_kind kind;
    char *name;             /* in a plan */
    char *title;            /* for people: the source's path from the project */
    const build_step *step; /* of a source: its compilation on the bad side */
    const char *digests[2]; /* of a source: its object on each side */
    bool is_variant;        /* its source is compiled in other ways too */
    bool is_used;           /* both sides had such a step */
    GPtrArray *outputs;     /* paths */
    char *in_place;         /* what the tree holds of it; NULL if that is unknown */
} build_part;

typedef struct builder {
    build_plan plan;
    char *project, *command;
    char **environment; /* of a build */
    GPtrArray *parts;   /* the sources by title, then the links, then the others */
    GPtrArray *remarks; /* sentences on what the survey had to leave out */
    char *trouble;      /* why the latest build did not count */
    unsigned builds;

    GPtrArray *surveys[2];
    GHashTable *products; /* all that was compiled, archived or linked: it may be removed */
    GHashTable *touched;  /* what holds some of a side, and maybe the user's own: it is only aged */
    gint64 began;
    bool needs_force; /* ageing the outputs is not enough */
    int lock;
    int guardian; /* a pipe to the process that clears up if we die */
} builder;

/* It takes the two sides. Fails if another search is building in `project`. It forks, so call it
 * before any thread starts. */
builder *builder_new(const char *project, const char *command, toolchain sides[2], GError **error);
/* Builds each side once, to learn the parts. */
bool builder_survey(builder *self, GError **error);
/* In the place of both, goes by what the latest search left in `work`. It waits for its turn. */
builder *builder_reopen(const char *work, const char *project, const char *command, GError **error);

static inline build_part *builder_part(const builder *self, unsigned index) {
    return self->parts->pdata[index];
}

static inline unsigned builder_source_count(const builder *self) {
    return self->parts->len - 2;
}

/* The two parts that follow the sources. */
#define LINKS_OF(builder) builder_source_count(builder)
#define OTHERS_OF(builder) (builder_source_count(builder) + 1)

/* A choice for each part, all of one side. The caller frees it. */
build_choice *builder_choose_all(const builder *self, build_side side);
/* Equal for choices that give equal programs. The caller frees it. */
char *builder_key(const builder *self, const build_choice *choices);
/* False if the tree does not now hold what was chosen: see `trouble`. */
bool builder_build(builder *self, const build_choice *choices);

/* A path in the work directory. The caller frees it. */
char *builder_path(const builder *self, const char *name);
/* The path as the user would type it in the project. */
const char *builder_short_path(const builder *self, const char *path);

/* For the end: so that what the build has made of its programs, such as copies, holds no mix. */
bool builder_build_good(builder *self);
/* Removes all that was compiled, archived or linked, and ages what is only `touched`, so that the
 * user's next build makes it all again. */
void builder_leave(builder *self);
void builder_free(builder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(builder, builder_free)

#endif
