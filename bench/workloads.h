/* The benchmark's programs, in bench/java. Each takes its size as a percentage of the full one. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include <glib.h>

#define WORKLOADS_JAR BUILD_DIR "/bench/workloads.jar"
#define UNTUNED_JAR BUILD_DIR "/bench/untuned.jar"

typedef struct workload {
    const char *name, *main_class, *jar;
} workload;

/* The recorder and the analyses were tuned on these. */
static const workload workloads[] = {
    {"javac", "Javac", WORKLOADS_JAR},          {"h2", "H2", WORKLOADS_JAR},
    {"h2-threads", "H2Threads", WORKLOADS_JAR}, {"xalan", "Xalan", WORKLOADS_JAR},
    {"rhino", "Rhino", WORKLOADS_JAR},          {"allocate", "Allocate", WORKLOADS_JAR},
};

/* These show whether that carries over. Only bench/run and scripts/acceptance build them. */
static const workload untuned_workloads[] = {
    {"ecj", "Ecj", UNTUNED_JAR},
    {"fop", "Fop", UNTUNED_JAR},
    {"groovy", "Groovy", UNTUNED_JAR},
    {"maven", "Maven", UNTUNED_JAR},
};

enum {
    WORKLOAD_COUNT = G_N_ELEMENTS(workloads) + G_N_ELEMENTS(untuned_workloads)
};

static inline const workload *workload_at(size_t index) {
    const size_t tuned = G_N_ELEMENTS(workloads);
    return index < tuned ? &workloads[index] : &untuned_workloads[index - tuned];
}

#endif
