/* Which of app.inq's numbered siblings an earlier recording made, and which are the user's own. */
#ifndef INQUEST_CLI_EARLIER_TRACES_H
#define INQUEST_CLI_EARLIER_TRACES_H

#include <glib.h>
#include <stdbool.h>

typedef struct earlier_traces {
    GPtrArray *recorded; /* the siblings that a recording to this name can have made, in order */
    GPtrArray *foreign;  /* traces that only have such a name */
} earlier_traces;

bool earlier_traces_find(earlier_traces *found, const char *path, GError **error);
void earlier_traces_clear(earlier_traces *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(earlier_traces, earlier_traces_clear)

/* Whether it is a regular file that starts like a trace, of any version. */
bool is_trace_file(const char *path);

#endif
