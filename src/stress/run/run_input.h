/* Our standard input, in a form that each run can read from its start. */
#ifndef INQUEST_STRESS_RUN_RUN_INPUT_H
#define INQUEST_STRESS_RUN_RUN_INPUT_H

#include <glib.h>
#include <stdbool.h>

typedef struct run_input {
    char *path;     /* or NULL, if there is nothing to read */
    bool is_copy;   /* and so the path is good only while we live */
    bool is_missed; /* a pipe that has not ended */
    int copy;
} run_input;

/* This consumes nothing, since the input may be meant for a loop that we are in. */
run_input run_input_take(void);
void run_input_clear(run_input *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run_input, run_input_clear)

#endif
