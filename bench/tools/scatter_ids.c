/* Copies a text trace from standard input, with its ids scattered. Ours count up, but the recorder
 * JDK's are 31 random bits, which no cache can follow. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ID_DIGITS = 16
};

int main(void) {
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0; fputs(line, stdout)) {
        for (char *at = line; (at = strstr(at, ":0x"));) {
            at += strlen(":0x");
            uint64_t id = strtoull(at, NULL, 16) * UINT64_C(0x9E3779B97F4A7C15);
            id = (id ^ id >> 32) * UINT64_C(0xC2B2AE3D27D4EB4F) >> 33;
            for (int i = ID_DIGITS; i--; id >>= 4)
                at[i] = "0123456789abcdef"[id & 15];
        }
    }
    free(line);
    return fflush(stdout) != 0 || ferror(stdout);
}
