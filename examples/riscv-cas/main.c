/* Exits with 1 if a compare-and-swap that must succeed does not. */
#include "heap.h"

#include <stdio.h>
#include <sys/mman.h>

unsigned ref_shift = 3;

int main(void) {
    /* Shifted by 3, this address has bit 31 set. */
    void *wanted = (void *)0x400000000;
    object *heap = mmap(wanted, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (heap != wanted) {
        puts("cannot place the heap");
        return 125;
    }
    heap[0].forwardee = &heap[8];
    uint32_t slot = (uintptr_t)&heap[0] >> ref_shift, moved = (uintptr_t)&heap[8] >> ref_shift;
    update_ref(&slot, &heap[0]);
    printf("%s: the slot holds %#x, and should hold %#x\n", slot == moved ? "ok" : "WRONG", slot,
           moved);
    return slot != moved;
}
