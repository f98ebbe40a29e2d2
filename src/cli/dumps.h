/* For commands that take heap dumps. */
#ifndef INQUEST_CLI_DUMPS_H
#define INQUEST_CLI_DUMPS_H

#include "cli/options.h"
#include "exchange/hprof/hprof_reader.h"

/* Entries for a command's table of options. They apply to all that this file and heaps.h read. */
extern gboolean cli_shows_values, cli_counts_weak;
#define CLI_VALUES_OPTION                                                                          \
    CLI_FLAG_OPTION("values", 0, &cli_shows_values,                                                \
                    "Show a dump's strings and numbers, which may be secret")
#define CLI_WEAK_OPTION                                                                            \
    CLI_FLAG_OPTION("weak", 0, &cli_counts_weak, "Count weak and phantom references as edges")

/* A pipe counts as one, since a trace must be a file. */
bool cli_is_dump(const char *path);

/* Reads one dump, and leaves the second NULL, or two. `paths` ends with NULL. False, with the
 * call's error set, if there are others, or if no object of one can be read. */
bool cli_read_dumps(cli_call *call, char *const *paths, heap_dump *dumps[2]);
/* The command that records the dumped program. The caller frees it. */
char *cli_record_command(const heap_dump *dump);
/* Adds to a finding how to record the program, and then ask `why` of the class, or else `leaks`. */
void cli_advise_recording(const heap_dump *dump, report_finding *finding, const char *class_name);
/* As cli_close_trace(), for one dump or two. Either may be NULL. */
int cli_close_dumps(cli_call *call, heap_dump *first, heap_dump *second, int status);

/* `inquest leaks` for operands that are dumps: one, or two to compare. Its findings are of the
 * kinds `leak` (two dumps) and `large_holder` (one). */
int cli_leaks_of_dumps(cli_call *call);

#endif
