/* How large a change is, of what kind, and whether it is near an atomic. */
#ifndef INQUEST_ASMDIFF_MEASURE_H
#define INQUEST_ASMDIFF_MEASURE_H

#include "asmdiff/alignment.h"
#include "asmdiff/asmdiff.h"

/* Without its name. Its distance is 0 if nothing differs. */
asmdiff_change measure_change(const alignment *pair);

#endif
