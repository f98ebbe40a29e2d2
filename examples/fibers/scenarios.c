/* Small programs for the runtime. Each checks its own result, and passes unless a race is on. */
#include "fibers.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MILLISECOND = 1000,
    SECOND = 1000 * MILLISECOND,
};

static atomic_int things_to_do;

/* cancel: 99 fibers sleep for ten seconds, one of them a latecomer. The 100th cancels them. */

static group sleepers = GROUP_INIT;

static void sleep_long(void *unused) {
    (void)unused;
    if (!fiber_sleep(10L * SECOND))
        things_to_do--;
}

static void cancel_sleepers(void *unused) {
    fiber_sleep(MILLISECOND);
    fiber_spawn(&sleepers, sleep_long, unused);
    fiber_sleep(10L * MILLISECOND);
    group_cancel(&sleepers);
    group_wait(&sleepers);
}

static void start_cancel(void) {
    things_to_do = 99;
    for (int i = 0; i < 98; i++)
        fiber_spawn(&sleepers, sleep_long, NULL);
    fiber_spawn(NULL, cancel_sleepers, NULL);
}

/* search: four fibers look for a factor. The finder cancels the group, which is on a stack. */

enum {
    FACTOR = 101,
    PRODUCT = FACTOR * 1000003,
};

typedef struct search {
    group searchers;
    atomic_long candidate, found;
} search;

static void try_candidates(void *data) {
    search *shared = data;
    while (!fiber_is_cancelled()) {
        long candidate = shared->candidate++;
        if (candidate * candidate <= PRODUCT && PRODUCT % candidate == 0) {
            shared->found = candidate;
            group_cancel(&shared->searchers);
        }
        fiber_yield();
    }
}

static void find_factor(void *unused) {
    (void)unused;
    search shared = {GROUP_INIT, .candidate = 2};
    for (int i = 0; i < 4; i++)
        fiber_spawn(&shared.searchers, try_candidates, &shared);
    group_wait(&shared.searchers);
    things_to_do -= shared.found == FACTOR;
}

static void start_search(void) {
    things_to_do = 1;
    fiber_spawn(NULL, find_factor, NULL);
}

/* naps: four fibers take three short naps each, and none may wake early. */

static void take_naps(void *unused) {
    (void)unused;
    const long nap = MILLISECOND / 2;
    for (int i = 0; i < 3; i++) {
        int64_t start = fibers_now();
        fiber_sleep(nap);
        things_to_do -= fibers_now() - start >= nap * 1000;
    }
}

static void start_naps(void) {
    things_to_do = 4 * 3;
    for (int i = 0; i < 4; i++)
        fiber_spawn(NULL, take_naps, NULL);
}

static const struct {
    const char *name;
    void (*start)(void);
    const char *option;
    race race;
} scenarios[] = {
    {"cancel", start_cancel, "--race=slot", RACE_SLOT},
    {"search", start_search, "--race=frame", RACE_FRAME},
    {"naps", start_naps, "--race=park", RACE_PARK},
};

static int usage(void) {
    fputs("usage: fibers cancel [--race=slot] [--hang]\n"
          "       fibers search [--race=frame] [--hang]\n"
          "       fibers naps [--race=park] [--hang]\n"
          "--hang stays after the watchdog's dump, for a debugger to look.\n",
          stderr);
    return 2;
}

static int run(void (*start)(void), bool hangs) {
    fibers_catch_crashes();
    start();
    if (!fibers_run()) {
        if (hangs)
            pause();
        return 1;
    }
    if (things_to_do != 0)
        fprintf(stderr, "fibers: %d things were left undone\n", things_to_do);
    return things_to_do != 0;
}

int main(int count, char **arguments) {
    for (size_t i = 0; count > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(arguments[1], scenarios[i].name) != 0)
            continue;
        bool hangs = false;
        for (char **option = arguments + 2; *option; option++) {
            if (strcmp(*option, scenarios[i].option) == 0)
                fibers_race = scenarios[i].race;
            else if (strcmp(*option, "--hang") == 0)
                hangs = true;
            else
                return usage();
        }
        return run(scenarios[i].start, hangs);
    }
    return usage();
}
