/* The allow-lists are regular expressions: text is copied only as far as it has a known shape. */
#ifndef INQUEST_REDACT_SHAPES_H
#define INQUEST_REDACT_SHAPES_H

#include "redact/aliases.h"

/* The start of `text` that matches `shape`, which is a literal. NULL if none does, or `text` is
 * NULL. It lasts as long as the redactor. */
const char *shape_start(redactor *self, const char *text, const char *shape);

/* `text` if all of it matches, else a stand-in made of `stem` and a number. */
const char *shape_or_alias(redactor *self, const char *text, const char *shape, const char *stem);

/* Writes that start as a line, and says whether there was one. */
bool shape_write(redactor *self, const char *text, const char *shape);

/* Classes and methods, as Java and the VM spell them. */
#define SHAPE_JAVA_NAME "[\\w$]+([./+][\\w$-]+)*((\\.|::)(<init>|<clinit>|[\\w$-]+))?"

#endif
