/* One line of progress on standard error. It appears only on a terminal, and only after a second.
 */
#ifndef INQUEST_CLI_PROGRESS_H
#define INQUEST_CLI_PROGRESS_H

/* Another thread calls `fraction_done` a few times a second, so the work itself pays nothing. */
void progress_start(const char *activity, double (*fraction_done)(const void *work),
                    const void *work);

/* Wipes the line. Does nothing if none was started. */
void progress_stop(void);

#endif
