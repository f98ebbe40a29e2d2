#include "bisect/trial.h"

void bisect_trial_clear(bisect_trial *self) {
    g_free(self->label);
    g_free(self->key);
    g_free(self->trouble);
    g_strfreev(self->command);
    g_strfreev(self->environment);
    g_free(self->directory);
    g_free(self->stalls);
    *self = (bisect_trial){0};
}

const char *bisect_verdict_name(bisect_verdict verdict) {
    return (const char *[]){"passes", "fails", "skipped", "stopped"}[verdict];
}

void bisect_run_clear(bisect_run *self) {
    g_clear_pointer(&self->manner, g_free);
    g_clear_pointer(&self->detail, g_free);
}
