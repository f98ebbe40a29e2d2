/* Correct C, which GCC 12 compiles wrongly for riscv64 at -O1 and above (GCC bug 114130). The
 * trigger is fragile: swapping the lines that set `next` and `expected` hides it. */
#include "heap.h"

static inline uint32_t encode(object *o) {
    return !o ? 0 : (uint32_t)((uintptr_t)o >> ref_shift);
}

void update_ref(uint32_t *slot, object *old) {
    object *forwardee = old->forwardee; /* so GCC may drop the null test in encode(old) */
    uint32_t next = encode(forwardee);
    uint32_t expected = encode(old);
    __atomic_compare_exchange_n(slot, &expected, next, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}
