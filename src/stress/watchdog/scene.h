/* The inside of a watchdog and its scenes, for the files that fill them in and report on them. */
#ifndef INQUEST_STRESS_WATCHDOG_SCENE_H
#define INQUEST_STRESS_WATCHDOG_SCENE_H

#include "binary/unwind.h"
#include "process/each.h"
#include "process/tasks.h"
#include "stress/watchdog/watchdog.h"

struct watchdog {
    GStrv shown;
    char *gdb; /* its path; NULL if it is missing or not needed */
    place_cache *places;
    struct crash_logs *crash_logs;
};

/* Unlike a stack_frame, it outlives the process's libraries. Any text but the first may be NULL. */
typedef struct scene_frame {
    const char *text;     /* pop (queue.c:41, libqueue.so) */
    const char *function; /* without its parameters */
    const char *file, *library;
    unsigned line, repeats;
    bool is_code; /* and not a remark between frames */
    bool is_libc;
    bool is_own; /* and not the C or C++ library's, a sanitizer's or the JVM's */
} scene_frame;

typedef enum lock_kind {
    LOCK_NONE,
    LOCK_MUTEX,
    LOCK_READ_WRITE,
    LOCK_THREAD, /* it joins the holder */
    LOCK_CONDITION,
    LOCK_FUTEX,
} lock_kind;

typedef struct scene_thread scene_thread;
struct scene_thread {
    task about;
    struct scene_process *process;
    registers state;
    bool has_registers; /* all of them. Otherwise there may be an sp and a pc */
    GArray *frames;     /* of scene_frame, innermost first, from any fault on */

    lock_kind lock;
    uint64_t lock_address;
    const char *lock_name; /* if it is a global; only once collected */
    pid_t holder_id;       /* 0 if unknown */
    scene_thread *holder;  /* NULL also if that is no thread of its process */
    bool is_in_cycle;
};

typedef struct scene_process {
    pid_t id;
    GPtrArray *threads; /* of scene_thread */
    image *memory;      /* NULL if it may not be read, and after collecting */
    struct stack_reader *reader;
    bool is_dumped;
    const char *why_no_dump; /* NULL unless it is a JVM */
} scene_process;

typedef struct scene_death {
    scene_thread *thread; /* NULL at a hang */
    int number;           /* of the fault, if a handler gave up on one */
    int last_number;      /* of the signal that ends the process */
    signal_info signal;   /* its number is 0 if it is unknown */
    bool is_from_outside; /* so that it does not matter where the thread was */
    bool has_address, has_overflowed;
    const char *message; /* of a failed assertion, or of malloc */
} scene_death;

struct watchdog_scene {
    watchdog *owner;
    char *signature;
    GStringChunk *texts;
    GPtrArray *processes; /* of scene_process */
    bool is_proved;       /* to be stuck */
    bool has_cycle;       /* of native or Java locks */
    scene_death death;
    struct jvm_dump *jvm_dump;   /* or NULL */
    struct jvm_crash *jvm_crash; /* or NULL */
    GStrv answers;               /* gdb's, one for each expression; or NULL */
};

/* It lasts as long as the scene. NULL for NULL. */
const char *scene_keep(watchdog_scene *self, const char *text);

/* stacks.c */

/* With no threads yet. `witness` is one of them that has not ended. */
scene_process *scene_add_process(watchdog_scene *self, pid_t id, pid_t witness);
/* Adds the threads that the process lacks so far, with their stacks. */
void scene_add_threads(watchdog_scene *self, scene_process *process);
/* Adds the one thread, which is in a ptrace stop, and sets `death`. */
void scene_add_death(watchdog_scene *self, scene_process *process, const task *about, int number);
void scene_read_abort_message(watchdog_scene *self);
/* Lets go of its memory and files. */
void scene_process_release(scene_process *self);

/* locks.c */

/* What each thread waits for, who holds that, and the cycles. */
void scene_find_locks(scene_process *process);
void scene_name_locks(watchdog_scene *self, scene_process *process);

/* signature.c. The caller frees each text. */

/* The innermost frame of the program's own, or else the one that says most. NULL if none. */
const scene_frame *scene_site(const scene_thread *thread);
/* pop (queue.c:41) */
char *scene_frame_place(const scene_frame *frame);
/* How much the thread is likely to have to do with a hang. 0 if it only waits for others to end. */
int scene_suspicion(const scene_thread *thread);
/* "a, b and c", sorted and without repeats. It reorders `places`, which are strings. */
char *scene_list_places(GPtrArray *places);
/* Sets `signature` and `has_cycle`. */
void scene_sign_hang(watchdog_scene *self);
char *scene_sign_death(const scene_death *death);

/* gdb.c */

void scene_ask_gdb(watchdog_scene *self);

/* remote.c */

/* Speaks gdb's remote protocol until gdb hangs up or falls silent. `current` is where it starts. */
void scene_serve_gdb(const scene_thread *current, int socket);

#endif
