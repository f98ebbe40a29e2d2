/* How fast text traces are written and read. */
#ifndef BENCH_TEXT_H
#define BENCH_TEXT_H

/* Prints a Markdown table. `programs` is NULL for all of them. */
void print_text_speeds(const char *java, char **programs, int rounds, int percent);

#endif
