/* Built with and without MOVED, which adds code and data ahead of the rest, and EDITED, which
 * changes each function or table whose name starts with `edited`, and no other. */
#include "library.h"

#include <stdio.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#ifdef EDITED
#define EITHER(before, after) after
#else
#define EITHER(before, after) before
#endif
#define KEPT __attribute__((noinline, used))

#ifdef MOVED
KEPT double added_ahead(int choice, double value) {
    __asm__ volatile(".rept 1500\nnop\n.endr");
    puts("a string that moves all the others");
    return choice ? value * 9.75 : value / 1.125;
}
#endif

KEPT static long local_helper(long value) {
    return value * value + total;
}

KEPT long same_calls(long value) {
    return twice(value) + thrice(value) + local_helper(value) + rand_r(&(unsigned){1});
}

KEPT long same_loop(void) {
    long sum = 0;
    for (const long *each = samples; each < samples + 16; each++) {
        sum += twice(*each) + hits;
        printf("%ld so far\n", sum);
    }
    return sum;
}

KEPT double same_literals(double value) {
    puts("x");
    puts("the same in every build");
    return value * 1.2345678;
}

KEPT long (*same_pointer(void))(long) {
    return twice;
}

#define CASES(first, second)                                                                       \
    switch (choice) {                                                                              \
    case first:                                                                                    \
        return twice(value) + 1;                                                                   \
    case second:                                                                                   \
        return thrice(value) + 2;                                                                  \
    case 0:                                                                                        \
        return twice(value + 3) * 3;                                                               \
    case 1:                                                                                        \
        return thrice(value + 4) ^ 4;                                                              \
    case 2:                                                                                        \
        return twice(value * 5) - 5;                                                               \
    case 3:                                                                                        \
        return thrice(value * 6) | 6;                                                              \
    case 4:                                                                                        \
        return twice(value - 7) & 7;                                                               \
    case 5:                                                                                        \
        return thrice(value - 8) * 8;                                                              \
    case 6:                                                                                        \
        return twice(value ^ 9) + 9;                                                               \
    case 7:                                                                                        \
        return thrice(value | 10) - 10;                                                            \
    case 8:                                                                                        \
        return twice(value & 11) ^ 11;                                                             \
    case 9:                                                                                        \
        return thrice(value << 2) + 12;                                                            \
    default:                                                                                       \
        return 0;                                                                                  \
    }

KEPT long same_switch(int choice, long value){CASES(10, 11)}

KEPT long edited_switch(int choice, long value){CASES(EITHER(10, 11), EITHER(11, 10))}

KEPT int edited_lookup(int choice) {
    switch (choice) {
    case 0:
        return 7001;
    case 1:
        return 1303;
    case 2:
        return 9207;
    case 3:
        return 411;
    case 4:
        return EITHER(5000, 5001);
    default:
        return 0;
    }
}

static const int weights[] = {3, 1400, 15, 92, EITHER(6, 5), 35};
static const char *const colours[] = {"white", "grey", EITHER("black", "blank"), "red"};

KEPT int edited_table(int choice) {
    return weights[choice];
}

KEPT const char *edited_names(int choice) {
    return colours[choice];
}

KEPT const void *edited_wide(void) {
    return EITHER(L"wide", L"wide, and longer");
}

KEPT const char *edited_tail(void) {
    return EITHER("text and\0more", "text and\0less");
}

KEPT long edited_callee(long value) {
    return EITHER(twice, thrice)(value) + 1;
}

KEPT int edited_import(const char *name) {
    return EITHER(puts, remove)(name) + 1;
}

KEPT long edited_variable(void) {
    return EITHER(hits, misses) + 1;
}

KEPT long edited_element(void) {
    return samples[EITHER(3, 4)];
}

KEPT long edited_constant(long value) {
    return value + EITHER(100, 101);
}

KEPT const char *edited_string(void) {
    return EITHER("a string with one letter to change: a", "a string with one letter to change: b");
}

KEPT const char *edited_letter(void) {
    return EITHER("p", "q");
}

KEPT double edited_float(double value) {
    return value * EITHER(3.14159265, 3.14159266);
}

KEPT long edited_opcode(long first, long second) {
    return EITHER(first & second, first ^ second);
}

KEPT long edited_nop(long value) {
    EITHER(, __asm__ volatile("nop"));
    return value + 77;
}

/* Its cold part, where it has one, is unchanged, but jumps back to another offset. */
KEPT long edited_hot_part(long value) {
    EITHER(, __asm__ volatile("nop" ::: "memory"));
    if (twice(value) == 99)
        give_up("ninety-nine");
    return thrice(total) + 5;
}

KEPT void edited_atomic(void *counter, long step) {
    EITHER(, __asm__ volatile("nop\nnop\nnop" ::: "memory"));
    __atomic_fetch_add((long *)counter, step, __ATOMIC_SEQ_CST);
}

typedef struct handler {
    const char *name;
    long (*run)(long);
} handler;

handler same_handlers[] = {{"twice", twice}, {"helper", local_helper}};
handler edited_handlers[] = {{"first", same_calls}, {"second", EITHER(twice, thrice)}};

KEPT const handler *same_dispatch(int choice) {
    return choice < 0 ? same_handlers : edited_handlers + choice;
}

int main(void) {
    return (int)(hits + 2 * misses);
}
