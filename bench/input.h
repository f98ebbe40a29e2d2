/* The inputs that tables share. bench/make-input makes each once, and keeps it. */
#ifndef BENCH_INPUT_H
#define BENCH_INPUT_H

/* Makes this input the one that scripts know as $IN, with how much it holds as $AMOUNT, which it
 * also returns. `recipe` is make-input's arguments, but for the size, which is left out if 0.
 * Returns 0 if the input could not be made, or if the benchmark is only to make inputs. */
double use_input(const char *recipe, int size);

#endif
