#ifndef INQUEST_STRESS_FINDINGS_H
#define INQUEST_STRESS_FINDINGS_H

#include "stress/campaign.h"

/* Once, for a campaign that has run. */
report *stress_report(const campaign *done);

#endif
