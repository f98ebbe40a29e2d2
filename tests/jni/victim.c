/* The native method of tests/java8/Victim.java. */
#include "victim.h"

#include <jni.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct account {
    long numbers[3];
    volatile long balance;
} account;
typedef int vector __attribute__((vector_size(16)));

/* The compiler must not know what these hold. */
static account *volatile no_account;
static volatile uintptr_t small = 0x2340, wild = 0xdeadbeefdeadbee0;
static const char *volatile secret = VICTIM_SECRET;
static volatile int zero;

static inline __attribute__((always_inline)) void set_balance(account *owner, long balance) {
    owner->balance = balance; // @store
}

static __attribute__((noinline)) int pay(account *owner) {
    long word;
    memcpy(&word, secret, sizeof word);
    set_balance(owner, word); // @pay
    return zero;
}

static __attribute__((noinline)) int descend(int depth) {
    volatile int here[16] = {depth};
    return zero ? 0 : descend(depth + 1) + here[0];
}

static int move_string(void) {
#ifdef __x86_64__
    const char *from = secret;
    uintptr_t to = small, count = 8;
    __asm__ volatile("rep movsb" : "+S"(from), "+D"(to), "+c"(count) : : "memory");
#endif
    return 0;
}

JNIEXPORT jint JNICALL Java_Victim_fault(JNIEnv *env, jclass victim, jint kind, jint countdown) {
    (void)env, (void)victim;
    static vector vectors[2];
    if (countdown)
        return 0;
    switch ((victim_fault)kind) {
    case VICTIM_NULL_FIELD:
        return pay(no_account) + zero;
    case VICTIM_BAD_CALL:
        return ((int (*)(void))small)() + zero;
    case VICTIM_NATIVE_OVERFLOW:
        return descend(0) + zero;
    case VICTIM_ABORT:
        abort();
    case VICTIM_WILD_POINTER:
        return pay((account *)wild) + zero;
    case VICTIM_MISALIGNED_VECTOR:
        *(volatile vector *)((char *)vectors + 4 + zero) = vectors[0];
        return 0;
    case VICTIM_ATOMIC:
        return __atomic_fetch_add((int *)small, 1, __ATOMIC_SEQ_CST);
    case VICTIM_STRING_MOVE:
        return move_string();
    case VICTIM_DIVISION:
        return kind / zero;
    case VICTIM_TRAP:
        __builtin_trap();
    }
    return 0;
}
