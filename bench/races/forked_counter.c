/* Two forked children add to a counter in shared memory, without a lock. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    volatile int *counter =
        mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int child = 0; child < 2; child++) {
        if (fork() == 0) {
            usleep(child * 1000);
            int seen = *counter;
            *counter = seen + 1; /* window of the race */
            _exit(0);
        }
    }
    while (wait(NULL) > 0) {
    }
    printf("counted %d of 2\n", *counter);
    return *counter != 2;
}
