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

/* The same for variables. A list such as PATH keeps the old entries after the new, and any other
 * variable is changed only if it names what git tracks. Returns the names of those that stay. */
GStrv mentions_redirect_variables(const GRegex *mention, GStrv environment, const char *top,
                                  const char *to);

/* False if a script that the commands run has a mention, which is beyond redirecting. With
 * `is_built`, an ignored one is taken to be made anew. */
bool mentions_check_scripts(const GRegex *mention, const char *const *commands, bool is_built,
                            GError **error);

#endif
