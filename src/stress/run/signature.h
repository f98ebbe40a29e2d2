/* The line of a run's output that tells its failure from others. */
#ifndef INQUEST_STRESS_RUN_SIGNATURE_H
#define INQUEST_STRESS_RUN_SIGNATURE_H

#include <glib.h>

/* Both return a line without the numbers that differ from run to run, for the caller to free, or
 * NULL if there is none. */

/* The first line that matches. */
char *signature_of_match(GBytes *output, const GRegex *match);
/* The line that sounds most like a failure's cause. */
char *signature_of_complaint(GBytes *output);
char *signature_of_last_line(GBytes *output);

#endif
