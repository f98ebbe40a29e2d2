/* Makes one assembly file of two compilations of a source, with some functions from each. */
#ifndef INQUEST_BISECT_BUILD_SPLICE_H
#define INQUEST_BISECT_BUILD_SPLICE_H

#include <glib.h>

/* The symbols of the functions that both texts define. The caller frees them. */
char **splice_common_functions(const char *base, const char *donor);

/* `base`, but with the donor's code for the `taken` symbols. The caller frees it. */
char *splice_functions(const char *base, const char *donor, const char *const *taken);

#endif
