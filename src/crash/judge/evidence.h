/* The sentences and the advice that several rules share. */
#ifndef INQUEST_CRASH_JUDGE_EVIDENCE_H
#define INQUEST_CRASH_JUDGE_EVIDENCE_H

#include "crash/judge/judge.h"

/* A frame's name, to go in a sentence. */
const char *frame_words(const crash_frame *frame, verdict *out);
/* What the crashed code did, to follow its name: "read through a null pointer". */
const char *deed_words(const inquiry *about, verdict *out);
/* The VM's own message, less directories and what it quotes from the program. NULL if there is
 * none. */
const char *message_words(const crash_log *log, verdict *out);
/* The a.B::m that the crashed thread was compiling, or NULL. */
const char *compiled_method(const crash_log *log, verdict *out);

/* Whether the crash was on a pointer that a damaged object may have held. */
bool met_wild_pointer(const inquiry *about);

/* The faulting instruction, or the call that jumped to nowhere, if the log has its bytes. */
void cite_instruction(const inquiry *about, verdict *out);
/* The top frame or the failed check; then the instruction, the address, and what lies there. */
void cite_fault(const inquiry *about, verdict *out);
/* The Java code under the crash. */
void cite_callers(const inquiry *about, verdict *out);
void cite_phase(const inquiry *about, verdict *out);
/* Which libraries from outside the JDK were loaded. Says whether there were any. */
bool cite_added_libraries(const inquiry *about, verdict *out);
/* The latest event that shows sun.misc.Unsafe in use, or NULL. */
const crash_event *unsafe_use(const crash_log *log);
/* Says whether there was one. */
bool cite_unsafe_use(const inquiry *about, verdict *out);

void advise_update(const inquiry *about, verdict *out);
/* `method` is a.B.m or a.B::m. */
void advise_exclusion(const char *method, verdict *out);

#endif
