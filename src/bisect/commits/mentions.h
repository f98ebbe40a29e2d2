/* The ways in which a test may name the user's work tree, and so would test, or even change, that
 * tree in place of the checkout. */
#ifndef INQUEST_BISECT_COMMITS_MENTIONS_H
#define INQUEST_BISECT_COMMITS_MENTIONS_H

#include <glib.h>
#include <stdbool.h>

/* Matches the full path of one of these directories, also as spelt with ~ or $HOME. */
GRegex *mentions_of(const char *const *directories);

/* Makes a text name `to` at each mention. */
void mentions_redirect(const GRegex *mention, char **text, const char *to);

/* The same for a file of the checkout `to`, if it is text, or for a link. Tells whether it has
 * changed the file. */
bool mentions_redirect_file(const GRegex *mention, const char *path, const char *to,
                            GError **error);

/* The same for variables. A list such as PATH keeps the old entries after the new, and any other
 * variable is changed only if it names what git tracks. Returns the names of those that stay. */
GStrv mentions_redirect_variables(const GRegex *mention, GStrv environment, const char *top,
                                  const char *to);

/* False if the commands run a script from outside `top` that has a mention, which is beyond
 * redirecting. */
bool mentions_check_scripts(const GRegex *mention, const char *const *commands, const char *top,
                            GError **error);

#endif
