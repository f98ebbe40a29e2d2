#include "redact/redact.h"

unsigned redact_crash_logs(G_GNUC_UNUSED redactor *self, G_GNUC_UNUSED input *in) {
    return 0;
}
