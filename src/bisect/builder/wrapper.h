/* What a build runs as $CC and $CXX. */
#ifndef INQUEST_BISECT_BUILDER_WRAPPER_H
#define INQUEST_BISECT_BUILDER_WRAPPER_H

#include <glib.h>
#include <stdbool.h>

/* Does what the compiler would with `arguments`, but by the plan in the directory `work`, and notes
 * it among the steps there. Returns the exit status. */
int wrapper_run(const char *work, bool is_cxx, const char *const *arguments, GError **error);

#endif
