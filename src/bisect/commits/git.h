/* Asking git. */
#ifndef INQUEST_BISECT_COMMITS_GIT_H
#define INQUEST_BISECT_COMMITS_GIT_H

#include "process/words.h"

#include <glib.h>

/* Runs git in `directory`, with `environment` (NULL for ours) and no hook. Returns its output, less
 * the last line end, or NULL and its complaint. `size`, if given, is for output with zeros in it.
 */
char *git_run(const char *directory, char **environment, const char *const *arguments, gsize *size,
              GError **error);

/* About the user's repository. */
#define git_ask(error, ...) git_run(NULL, NULL, WORD_LIST(__VA_ARGS__), NULL, error)

/* For a command with -z: its items. Empty if it fails. */
GStrv git_list(const char *directory, char **environment, const char *const *arguments);

/* Our environment without what points git to a repository, such as GIT_DIR. */
GStrv git_neutral_environment(void);

#endif
