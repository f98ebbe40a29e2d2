/* The benchmark's programs, in bench/java. Each takes its size as a percentage of the full one. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

typedef struct workload {
    const char *name, *main_class;
} workload;

static const workload workloads[] = {
    {"javac", "Javac"}, {"h2", "H2"},       {"h2-threads", "H2Threads"},
    {"xalan", "Xalan"}, {"rhino", "Rhino"}, {"allocate", "Allocate"},
};

#endif
