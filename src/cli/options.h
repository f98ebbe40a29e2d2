/* Option values and output files, treated alike by every command. */
#ifndef INQUEST_CLI_OPTIONS_H
#define INQUEST_CLI_OPTIONS_H

#include "cli/cli.h"

#include <stdio.h>

/* clang-format off */
#define CLI_VALUE_OPTION(name, letter, variable, placeholder, help)                                \
    {name, letter, 0, G_OPTION_ARG_FILENAME, variable, help, placeholder}
#define CLI_FLAG_OPTION(name, letter, variable, help)                                              \
    {name, letter, 0, G_OPTION_ARG_NONE, variable, help, NULL}
/* clang-format on */

/* Each of these sets the call's error when it fails. `option` is the name to blame: "--delay". */

/* 200ms, 30s, 1.5m, 2h, 1d. Zero is refused. */
bool cli_parse_millis(cli_call *call, const char *option, const char *text, uint64_t *millis);

/* The same, but a bare number is in seconds. NULL, for an option not given, changes nothing. */
bool cli_parse_seconds(cli_call *call, const char *option, const char *text, double *seconds);

/* From 1 to `most`. NULL changes nothing. */
bool cli_parse_count(cli_call *call, const char *option, const char *text, uint64_t most,
                     uint64_t *count);

/* 4096, 64K, 500M, 2G, 1T, in powers of 1024. Zero is refused. */
bool cli_parse_bytes(cli_call *call, const char *option, const char *text, uint64_t *bytes);

/* "-" is standard output. An existing file needs `force`, and must not be `input`, if any. */
FILE *cli_open_output(cli_call *call, const char *path, bool force, const char *input);

/* Whether cli_open_output would succeed, for a file that is written only after long work. It leaves
 * the file as it is. `inputs` ends with NULL, and "-" among them is standard input. */
bool cli_check_output(cli_call *call, const char *path, bool force, const char *const *inputs);

/* `write_error` is the errno of an earlier failed write, or 0. */
bool cli_close_output(cli_call *call, FILE *out, const char *path, int write_error);

/* Removes what a failure has left of an output, if that is an ordinary file. */
void cli_discard_output(const char *path);

#endif
