/* What a dump's objects took up in the JVM. The file says only what they held. */
#ifndef INQUEST_EXCHANGE_HPROF_HPROF_SIZES_H
#define INQUEST_EXCHANGE_HPROF_HPROF_SIZES_H

#include "exchange/hprof/hprof_classes.h"
#include "exchange/object_layout.h"

/* The snapshot's sizes are the lengths of arrays and stacks until this replaces them. */
object_layout hprof_measure(const dumped_classes *classes);

#endif
