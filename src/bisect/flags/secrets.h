/* Builds pass keys and passwords as macros, and reports get pasted into tickets. */
#ifndef INQUEST_BISECT_FLAGS_SECRETS_H
#define INQUEST_BISECT_FLAGS_SECRETS_H

/* NULL if a compiler's argument may be shown. Otherwise the same with "(hidden)" for its value,
 * which the caller frees. */
char *flag_without_secret(const char *word);

#endif
