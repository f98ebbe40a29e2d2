/* Writes a project for `bisect build`: bench-cas-project DIRECTORY FILES */
#include "../bisect_project.h"

#include <err.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 3)
        errx(2, "give a directory and a number of files");
    int files = MAX((int)strtol(argv[2], NULL, 10), 3);
    write_cas_project(argv[1], files, files * 3 / 8);
    return EXIT_SUCCESS;
}
