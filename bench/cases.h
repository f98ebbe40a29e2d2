/* What the table of verbs times: each verb, on which inputs, and beside what. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include <stdbool.h>

typedef enum size_class {
    SMALL,
    USUAL,
    LARGE, /* ten times the usual one, or about that where both are real files */
    SIZE_CLASSES
} size_class;

typedef struct input_family {
    const char *title, *unit;
    struct {
        const char *recipe; /* for use_input(), or NULL if there is none of this size */
        int size;
    } inputs[SIZE_CLASSES];
    const char *server; /* prints $PID, and then runs until its input ends */
    bool is_copied;     /* each run gets a copy to work in */
} input_family;

typedef struct yardstick {
    const char *title, *script;
    bool is_peer; /* a tool that people use for this. A baseline only shows a floor */
    bool is_slow; /* it runs only on the usual input */
    int highest_status;
} yardstick;

typedef struct bench_case {
    const char *verb;
    const char *options;   /* that tell it from the verb's other cases, and so are shown */
    const char *arguments; /* the rest of the command, for the shell */
    const input_family *family;
    const yardstick *beside;
    const char *api; /* bench-api's arguments */
    int highest_status;
    bool is_text_only;
    bool counts_output; /* its amount is the size of the file `out` */
} bench_case;

/* The last has no verb. */
extern const bench_case cases[];

#endif
