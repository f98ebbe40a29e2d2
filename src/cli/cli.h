/* What a command is, and what commands share. To add one, define a cli_command in a file of its
 * own, declare it here, and list it in commands.c. */
#ifndef INQUEST_CLI_CLI_H
#define INQUEST_CLI_CLI_H

#include "inquest/trace.h"
#include "report/report.h"

enum {
    CLI_DONE = 0,
    CLI_FOUND = 1, /* a check found something */
    CLI_FAILED = 2 /* bad usage or unreadable input */
};

/* One run of a command. When it returns, cli_run() shows the report, if any, and then the error. */
typedef struct cli_call {
    char **operands;      /* ends with NULL */
    char **command;       /* what followed `--`, if it may run or needs one; else NULL */
    const char *top_word; /* the latest --top that was not a number, or NULL */
    bool force;           /* --force, which a command that `reports` must not declare again */
    size_t rows_shown;    /* the most rows of a table that any form of the report will have */
    report *report;
    GError *error;
} cli_call;

typedef struct cli_command {
    const char *name;     /* one word, or two for one of a family: "bisect jvm" */
    const char *operands; /* for the usage line */
    const char *summary;  /* one line */
    const char *details;  /* more for --help, or NULL */
    const char *examples;
    const GOptionEntry
        *options; /* or NULL. Take text as G_OPTION_ARG_FILENAME: it keeps the bytes */
    const char *const *finding_kinds; /* ends with NULL. With these it takes --fail-on */
    const char *top_help;             /* if set, --top also takes a word, and this is its help */
    unsigned operand_count;           /* may be 0 */
    bool reports;                     /* takes --json, --top, --html and --force */
    bool takes_more;                  /* operands than that */
    bool runs_command;                /* the operands are a command line */
    bool may_run_command;             /* takes either its operands or `-- COMMAND...` */
    bool needs_command;               /* takes its operands and then `-- COMMAND...` */
    bool is_internal;                 /* Inquest runs it itself, and no help lists it */
    /* Or NULL. The words that a shell should offer for an option, as "a, b, c", or NULL. */
    char *(*choices)(const char *long_name);
    int (*run)(cli_call *call); /* returns the exit status */
} cli_command;

extern const cli_command cli_record, cli_window, cli_verify, cli_summary, cli_leaks, cli_heap,
    cli_why, cli_gc, cli_export, cli_import, cli_jit, cli_crash, cli_threads, cli_stress,
    cli_bisect_jvm, cli_bisect_commits, cli_bisect_build, cli_bisect_flags, cli_bisect_compile,
    cli_asmdiff, cli_lint;

/* Sets the call's error, unless it has one, and returns CLI_FAILED. */
int cli_fail(cli_call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints "inquest: ..." on standard error, at once. */
void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Opens a trace, and shows on a terminal how far it has been read. NULL, with the call's error set,
 * if the file is no trace at all. */
inq_trace *cli_open_trace(cli_call *call, const char *path);

/* Closes a trace that has been read to its end, and returns the exit status: `status`, unless the
 * trace is damaged. The call's report, if any, gains `complete` and a finding that says why not. */
int cli_close_trace(cli_call *call, inq_trace *trace, int status);

#endif
