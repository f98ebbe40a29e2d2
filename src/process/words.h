/* Lists of words that end with NULL, as commands and environments are. */
#ifndef INQUEST_PROCESS_WORDS_H
#define INQUEST_PROCESS_WORDS_H

#include <glib.h>
#include <stdbool.h>

#define WORD_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define AS_WORDS(strv) ((const char *const *)(strv))

/* For these two, NULL is the empty list. The caller frees what is joined. */
void add_words(GStrvBuilder *list, const char *const *words);
char **joined_words(const char *const *first, const char *const *second);

bool starts_with_any_word(const char *text, const char *const *words);

/* For sorting a list. */
int compare_words(const void *first, const void *second);

/* A hash of the words, in hex. The caller frees it. */
char *digest_words(const char *const *words);

/* "a, b and c", or with more than `most`, "a, b, c and 5 more". The caller frees it. */
char *enumerate_words(const char *const *words, unsigned most);

#endif
