/* For commands that a report suggests. */
#ifndef INQUEST_REPORT_SHELL_H
#define INQUEST_REPORT_SHELL_H

#include <glib.h>

/* The text as one word of a POSIX shell's command, quoted only if it must be. Bytes that a report
 * could not show are spelled out, so the word is still right when it is pasted. The caller frees
 * it. */
char *shell_word(const char *text);
/* The same for each of a command's words, which end with NULL, with spaces between. */
char *shell_line(const char *const *words);

#endif
