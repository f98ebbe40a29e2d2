#ifndef INQUEST_CRASH_INSTRUCTION_SUMMARY_H
#define INQUEST_CRASH_INSTRUCTION_SUMMARY_H

#include "crash/instruction.h"

/* Words its `summary` from the rest. */
void instruction_summarise(instruction *decoded);

#endif
