/* For commands that take heap dumps. */
#ifndef INQUEST_CLI_DUMPS_H
#define INQUEST_CLI_DUMPS_H

#include "cli/options.h"
#include "exchange/hprof_reader.h"

/* Entries for a command's table of options. They apply to all that this file and heaps.h read. */
extern gboolean cli_shows_values, cli_counts_weak;
#define CLI_VALUES_OPTION                                                                          \
    CLI_FLAG_OPTION("values", 0, &cli_shows_values,                                                \
                    "Show a dump's strings and numbers, which may be secret")
#define CLI_WEAK_OPTION                                                                            \
    CLI_FLAG_OPTION("weak", 0, &cli_counts_weak, "Count weak and phantom references as edges")

/* A pipe counts as one, since a trace must be a file. */
bool cli_is_dump(const char *path);

/* NULL, with the call's error set, if no object of it can be read. */
heap_dump *cli_read_dump(cli_call *call, const char *path);
/* When it was taken, for people. The caller frees it. */
char *cli_dump_time(const heap_dump *dump);
/* Adds to a finding how to record the program, and then ask `why` of the class, or else `leaks`. */
void cli_advise_recording(const heap_dump *dump, report_finding *finding, const char *class_name);
/* As cli_close_trace(), for one dump or two. Either may be NULL. */
int cli_close_dumps(cli_call *call, heap_dump *first, heap_dump *second, int status);

/* `inquest leaks` for operands that are dumps: one, or two to compare. Its findings are of the
 * kinds `leak` (two dumps) and `large_holder` (one). */
int cli_leaks_of_dumps(cli_call *call);

#endif
