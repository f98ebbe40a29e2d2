#include "process/files.h"

#include <unistd.h>

/* Given an old file, GLib keeps its mode, and either waits for the disk or (in 2.74) leaves its end
 * standing. */
bool write_file(const char *path, const char *bytes, gssize size, int mode, GError **error) {
    unlink(path);
    GFileSetContentsFlags how = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    return g_file_set_contents_full(path, bytes, size, how, mode, error);
}

char *path_of_descriptor(int descriptor) {
    return g_strdup_printf("/proc/self/fd/%d", descriptor);
}
