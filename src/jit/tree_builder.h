/* Makes an inline tree, and remarks, of the tags inside one task. */
#ifndef INQUEST_JIT_TREE_BUILDER_H
#define INQUEST_JIT_TREE_BUILDER_H

#include "jit/model.h"
#include "jit/tag.h"

typedef struct tree_builder tree_builder;

tree_builder *tree_builder_new(jit_log *log);
void tree_builder_free(tree_builder *builder);

void tree_builder_new_task(tree_builder *builder);
/* The compiler gave up, and may try again. The task's ids stay as they are. */
void tree_builder_new_attempt(tree_builder *builder);

/* Each ignores the tags that are not its own. A start tag must be split. */
void tree_builder_start(tree_builder *builder, const jit_tag *tag);
void tree_builder_end(tree_builder *builder, const jit_tag *tag);

/* Valid until the next call to the builder. It has no calls if the compiler logs none. */
jit_tree tree_builder_tree(const tree_builder *builder);

#endif
