/* HotSpot's attach protocol, which jcmd and jstack speak: one command to a connection. */
#ifndef INQUEST_PROCESS_ATTACH_H
#define INQUEST_PROCESS_ATTACH_H

#include "process/jvm_process.h"

#include <stdio.h>

/* Runs an operation such as `threaddump` with one argument, and copies what it prints to `out`. The
 * JVM is told to listen first, if need be. If it rejects the command, the error is
 * G_IO_ERROR_NOT_SUPPORTED. */
bool attach_run(const jvm_process *jvm, const char *operation, const char *argument, FILE *out,
                GError **error);

/* Runs a diagnostic command whose last argument is a file to overwrite, and copies it to `out`. */
bool attach_run_to_file(const jvm_process *jvm, const char *command, FILE *out, GError **error);

#endif
