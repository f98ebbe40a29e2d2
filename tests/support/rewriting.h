/* The class file rewriter, with a host that only checks what it is told. */
#ifndef TESTS_SUPPORT_REWRITING_H
#define TESTS_SUPPORT_REWRITING_H

#include <glib.h>
#include <stdbool.h>

typedef struct rewritten {
    GBytes *result; /* NULL if the class stays as it is */
    bool was_left_alone;
} rewritten;

extern bool is_all_application;

rewritten rewrite(const void *bytes, size_t size);

#endif
