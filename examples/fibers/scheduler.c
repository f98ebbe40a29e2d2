/* Workers, their run queues, and a fiber's life from spawn to end. */
#include "runtime.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    STACK_SIZE = 64 << 10,
    GUARD_SIZE = 64 << 10, /* a whole number of pages on any CPU */
};

typedef struct worker {
    pthread_t thread;
    ucontext_t context;
    fiber *running;
    pthread_mutex_t lock; /* for the queue */
    fiber *first, *last;
} worker;

race fibers_race;
fiber *newest_fiber;

static worker workers[WORKERS] = {[0 ... WORKERS - 1] = {.lock = PTHREAD_MUTEX_INITIALIZER}};
static _Thread_local worker *this_worker;
static sem_t runnable; /* counts the fibers in all queues */
static atomic_bool is_stopping;

static pthread_mutex_t spares_lock = PTHREAD_MUTEX_INITIALIZER;
static fiber *spares;
static unsigned last_id;

__attribute__((constructor)) static void set_up(void) {
    sem_init(&runnable, 0, 0);
}

void die(const char *what) {
    fprintf(stderr, "fibers: %s\n", what);
    abort();
}

/* Not inlined, since a fiber changes threads, and its caller might remember the old one's data. */
__attribute__((noinline)) fiber *current_fiber(void) {
    return this_worker ? this_worker->running : NULL;
}

void make_runnable(fiber *self) {
    worker *host = this_worker ? this_worker : &workers[self->id % WORKERS];
    self->next = NULL;
    pthread_mutex_lock(&host->lock);
    *(host->first ? &host->last->next : &host->first) = self;
    host->last = self;
    pthread_mutex_unlock(&host->lock);
    sem_post(&runnable);
}

static fiber *take_from(worker *host) {
    pthread_mutex_lock(&host->lock);
    fiber *taken = host->first;
    if (taken)
        host->first = taken->next;
    pthread_mutex_unlock(&host->lock);
    return taken;
}

/* From the worker's own queue, or else stolen from another's. NULL means that it is time to go. */
static fiber *next_fiber(const worker *self) {
    while (sem_wait(&runnable) != 0)
        continue;
    fiber *taken = NULL;
    for (size_t i = (size_t)(self - workers); !taken && !is_stopping; i++)
        taken = take_from(&workers[i % WORKERS]);
    return taken;
}

static void *work(void *data) {
    worker *self = this_worker = data;
    prepare_thread_for_crashes();
    for (fiber *next; (next = next_fiber(self));) {
        next->worker = self;
        self->running = next;
        swapcontext(&self->context, &next->context);
        self->running = NULL;
        next->errand(next);
    }
    return NULL;
}

void switch_to_worker(fiber *self, void (*errand)(fiber *)) {
    self->errand = errand;
    swapcontext(&self->context, &self->worker->context);
}

void fiber_yield(void) {
    switch_to_worker(current_fiber(), make_runnable);
}

static void bury(fiber *self) {
    group *owner = self->group;
    free_slot(self);
    munmap(self->stack - GUARD_SIZE, GUARD_SIZE + STACK_SIZE);
    pthread_mutex_lock(&spares_lock);
    self->is_alive = false;
    self->next = spares;
    spares = self;
    pthread_mutex_unlock(&spares_lock);
    if (owner)
        release_group(owner);
    end_activity();
}

static void live(void) {
    fiber *self = current_fiber();
    self->body(self->argument);
    switch_to_worker(self, bury);
}

/* An overflow faults in the guard below, rather than write into a neighbour. */
static char *new_stack(void) {
    char *guard = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (guard == MAP_FAILED || mprotect(guard + GUARD_SIZE, STACK_SIZE, PROT_READ | PROT_WRITE))
        die("no memory for a stack");
    return guard + GUARD_SIZE;
}

static fiber *new_fiber(void) {
    pthread_mutex_lock(&spares_lock);
    fiber *self = spares;
    if (self) {
        spares = self->next;
    } else {
        if (!(self = calloc(1, sizeof *self)))
            die("no memory for a fiber");
        self->older = newest_fiber;
        newest_fiber = self;
    }
    self->id = ++last_id;
    self->is_alive = true;
    pthread_mutex_unlock(&spares_lock);
    return self;
}

static void start_on_own_stack(ucontext_t *context, char *stack) {
    getcontext(context);
    context->uc_stack.ss_sp = stack;
    context->uc_stack.ss_size = STACK_SIZE;
    makecontext(context, live, 0);
}

void fiber_spawn(group *owner, void (*body)(void *), void *argument) {
    fiber *self = new_fiber();
    self->body = body;
    self->argument = argument;
    self->group = owner;
    self->stack = new_stack();
    start_on_own_stack(&self->context, self->stack);
    take_slot(self);
    if (owner)
        hold_group(owner);
    begin_activity();
    make_runnable(self);
}

static void start_thread(pthread_t *thread, void *(*body)(void *), void *data, const char *name) {
    if (pthread_create(thread, NULL, body, data) != 0)
        die("cannot start a thread");
    pthread_setname_np(*thread, name);
}

bool fibers_run(void) {
    pthread_t driver;
    start_thread(&driver, drive, NULL, "driver");
    for (int i = 0; i < WORKERS; i++)
        start_thread(&workers[i].thread, work, &workers[i], "worker");
    if (!watch())
        return false;
    stop_driver();
    pthread_join(driver, NULL);
    is_stopping = true;
    for (int i = 0; i < WORKERS; i++)
        sem_post(&runnable);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i].thread, NULL);
    return true;
}
