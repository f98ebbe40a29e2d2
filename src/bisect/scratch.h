/* Where searches keep their journals and files: $XDG_CACHE_HOME/inquest/bisect. */
#ifndef INQUEST_BISECT_SCRATCH_H
#define INQUEST_BISECT_SCRATCH_H

/* The path of the search with this identity, for the caller to free. Its journal adds ".journal".
 * Searches that nobody has resumed for a week are removed on the way. */
char *scratch_of_search(const char *identity);

/* Removes a file, or a directory with all in it. It follows no link and enters no mount. */
void scratch_remove(const char *path);

#endif
