/* Headless Chromium, driven over its debugging pipe. One browser serves a whole test program. */
#ifndef TESTS_SUPPORT_BROWSER_H
#define TESTS_SUPPORT_BROWSER_H

#include "support/run.h"

#include <stdbool.h>

/* Loads a file and waits until it is drawn. Without Chromium it marks the test as skipped, and
 * returns false. From then on, anything in the console and any request aborts the test.
 * If INQUEST_SCREENSHOTS names a directory, the page's picture is saved there. */
bool browser_open(const char *path);

/* The value of a JavaScript expression, as a string, once the page has drawn what it had to.
 * all(selector) is an array of elements, and texts(selector) their texts, joined by "|". */
const char *browser_ask(const char *expression);
#define assert_page(expression, expected) g_assert_cmpstr(browser_ask(expression), ==, expected)

/* These send real input. `element` is an expression. */
void browser_click(const char *element);
void browser_type(const char *element, const char *text);
/* "Enter", "ArrowDown", "+": to whatever has the focus. */
void browser_press(const char *key);

/* Presses Tab until the element has the focus. Aborts if it never has, or does not show it. */
void browser_tab_to(const char *element);

/* The system's theme, for this page and later ones. */
void browser_prefer_dark(bool is_dark);
/* browser_ask(), in a window that is 380 pixels wide. */
const char *browser_ask_on_phone(const char *expression);
void browser_print(void);

/* Saves NAME.png, if INQUEST_SCREENSHOTS is set. */
void browser_screenshot(const char *name);

#endif
