/* The lines that a thread has in a text dump, each read by itself. */
#ifndef INQUEST_THREADS_FIELDS_H
#define INQUEST_THREADS_FIELDS_H

#include "threads/dump.h"

/* Digits at the front of `rest`, in base 10 or 16. 0x makes it 16. */
uint64_t fields_take_number(slice *rest, unsigned base);

/* Fills in a new thread from its first line. False, with `thread` untouched, for any other line. */
bool fields_read_header(stack_store *store, slice line, dump_thread *thread, dump_dialect *dialect);

/* Reads `<0x1f> (a a.B)`, `<a.B@1f>` or `a.B@1f`, and any owner after it. The lock is unnamed if
 * the text is none of those. `owner_id` may be NULL. */
lock_name fields_read_lock(stack_store *store, slice text, uint64_t *owner_id);

/* Reads what follows the dash of a line under the frame at `depth`, or among the synchronizers.
 * Says whether it is about a lock. */
bool fields_read_lock_line(stack_store *store, slice text, int depth, dump_thread *thread);

/* Reads `WAITING`, with anything that follows it. */
void fields_read_state(stack_store *store, slice text, dump_thread *thread);

#endif
