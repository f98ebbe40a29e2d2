#include "cli/redaction.h"

int cli_redact(cli_call *call, G_GNUC_UNUSED redaction *copy, G_GNUC_UNUSED char *const *paths,
               G_GNUC_UNUSED const char *output, G_GNUC_UNUSED bool force) {
    return cli_fail(call, "--redact is not built yet");
}
