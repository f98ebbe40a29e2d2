/* Changes a trace beneath its checksums and compression, which would otherwise stop every mutant.
 */
#ifndef TESTS_FUZZ_MUTATE_TRACE_H
#define TESTS_FUZZ_MUTATE_TRACE_H

#include <stddef.h>
#include <stdint.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* Returns the new size. */
size_t mutate_trace(uint8_t *data, size_t size, size_t room, unsigned seed);

#endif
