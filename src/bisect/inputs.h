/* What a test's verdicts may depend on, as far as that can be told without running it. */
#ifndef INQUEST_BISECT_INPUTS_H
#define INQUEST_BISECT_INPUTS_H

#include <glib.h>

/* The absolute paths of the files that these texts name, as a shell command or a class path would;
 * of the files that those name in turn, if they are scripts; and of the programs and sources under
 * the directories that they name. Both lists end with NULL. The caller frees the result. */
GStrv inputs_named_by(const char *const *texts);

/* The set of the absolute paths that stand where a shell expects a command, or an interpreter its
 * script. They need not exist. */
GHashTable *inputs_scripts_of(const char *const *commands);

/* NULL unless it is a small file of text. The caller frees it. */
char *inputs_script_text(const char *path);

/* Our environment, without what differs from one terminal to the next. The caller frees it. */
char *inputs_environment(void);

#endif
