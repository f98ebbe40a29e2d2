/* What the parts of the rewriter share while they work on one method. */
#ifndef INQUEST_CLASSFILE_HOOKS_H
#define INQUEST_CLASSFILE_HOOKS_H

#include "classfile/editor.h"
#include "classfile/rewrite.h"

#define OBJECT "Ljava/lang/Object;"

typedef struct rewriting {
    const rewrite_host *host;
    editor ed;
    bool is_application, wants_frames;
    uint32_t method_number; /* 0 until a site needs it */
} rewriting;

bool takes_route(const rewriting *r, route way);
bool calls_object_constructor(const rewriting *r, const step *current);
/* Whether a store to the field means more than a store. */
bool has_own_hook(member field);
uint32_t site_at(rewriting *r, uint32_t line);
void emit_site(rewriting *r, uint32_t line);
void emit_hook(rewriting *r, const char *name, const char *descriptor);

/* Each of these emits the step, with whatever hooks it needs. */
void hook_call(rewriting *r, const step *call);
void hook_instruction(rewriting *r, const step *current);

#endif
