/* The faults that native code commits, for tests/java8/Die.java. */
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define NAMED JNIEXPORT __attribute__((noinline, no_sanitize("undefined")))

/* Hidden from the compiler, which would replace a certain fault with a trap. */
static volatile uintptr_t zero, small = 0x2400;
static volatile size_t many = 4096;
static volatile int sink;

NAMED void die_of_null(void) {
    ((volatile int *)zero)[6] = 1;
}

NAMED void *die_in_thread(void *unused) {
    die_of_null();
    return unused;
}

NAMED void die_in_memcpy(void) {
    static char from[4096];
    memcpy((void *)zero, from, many);
    sink++;
}

NAMED void die_of_unmapped_address(void) {
    sink = *(volatile int *)(zero + UINT64_C(0x123456789000));
}

NAMED void die_of_text_as_pointer(const char *text) {
    volatile int *pointer;
    memcpy((void *)&pointer, text, sizeof pointer);
    sink = *pointer;
}

NAMED void die_of_misalignment(void) {
    typedef float vector __attribute__((vector_size(16)));
    static vector room[2];
    *(volatile vector *)((char *)room + zero + 4) = room[0];
}

/* It probes ahead, as Windows and -fstack-check do. Otherwise the signal handler would have no
 * stack to run on, and there would be no log. */
NAMED int die_of_recursion(int depth) {
    volatile char room[512];
    room[0] = *(volatile char *)((uintptr_t)room + zero - (64 << 10));
    return zero ? 0 : die_of_recursion(depth + 1) + room[0];
}

NAMED void die_of_division(void) {
    sink /= (int)zero;
}

NAMED void die_of_trap(void) {
    __builtin_trap();
}

NAMED void die_of_function_pointer(void) {
    ((void (*)(void))small)();
    sink++;
}

static void use_up_mappings(void) {
    for (int protection = PROT_READ;; protection ^= PROT_READ) {
        if (mmap(NULL, 1, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
            return;
    }
}

/* Committing heap that is already reserved counts against this limit, but not against RLIMIT_AS. */
static void use_up_data(void) {
    setrlimit(RLIMIT_DATA, &(struct rlimit){400 << 20, 400 << 20});
}

JNIEXPORT void JNICALL Java_Die_natively(JNIEnv *env, jclass class, jstring name, jstring text) {

    const char *way = (*env)->GetStringUTFChars(env, name, NULL);
    pthread_t thread;
    if (strcmp(way, "null") == 0)
        die_of_null();
    else if (strcmp(way, "memcpy") == 0)
        die_in_memcpy();
    else if (strcmp(way, "unmapped") == 0)
        die_of_unmapped_address();
    else if (strcmp(way, "text") == 0)
        die_of_text_as_pointer((*env)->GetStringUTFChars(env, text, NULL));
    else if (strcmp(way, "misaligned") == 0)
        die_of_misalignment();
    else if (strcmp(way, "recursion") == 0)
        die_of_recursion(0);
    else if (strcmp(way, "division") == 0)
        die_of_division();
    else if (strcmp(way, "trap") == 0)
        die_of_trap();
    else if (strcmp(way, "function-pointer") == 0)
        die_of_function_pointer();
    else if (strcmp(way, "bad-reference") == 0)
        (*env)->GetObjectClass(env, (jobject)zero);
    else if (strcmp(way, "bad-field") == 0)
        (*env)->GetStaticObjectField(env, class, (jfieldID)small);
    else if (strcmp(way, "thread") == 0 && pthread_create(&thread, NULL, die_in_thread, NULL) == 0)
        pthread_join(thread, NULL);
    else if (strcmp(way, "at-exit") == 0)
        sink = atexit(die_of_null);
    else if (strcmp(way, "raise") == 0)
        raise(SIGSEGV);
    else if (strcmp(way, "use-up-mappings") == 0)
        use_up_mappings();
    else if (strcmp(way, "use-up-data") == 0)
        use_up_data();
    sink++;
}

/* -agentpath:libtest-natives.so=die */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    (void)vm, (void)reserved;
    if (options && strncmp(options, "die", 3) == 0)
        die_of_null();
    return JNI_OK + sink;
}
