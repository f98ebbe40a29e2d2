#include "support/browser.h"

#include <gio/gio.h>
#include <glib-unix.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COMMAND_FD = 3,
    ANSWER_FD = 4,
    PATIENCE_MILLIS = 120000,
    WIDTH = 1280,
    PHONE_WIDTH = 380,
    HEIGHT = 900,
    TAB_KEY = 9,
    MOST_TABS = 200
};

static struct {
    GSubprocess *process;
    FILE *commands;
    int answers;
    GString *unread;
    int last_id;
    const char *session, *url;
    bool is_requested, is_loaded; /* the blank page before it loads too */
} browser;

/* Messages end with a zero byte. */
static json_t *receive(void) {
    while (strlen(browser.unread->str) == browser.unread->len) {
        char bytes[1 << 16];
        struct pollfd answers = {.fd = browser.answers, .events = POLLIN};
        ssize_t count =
            poll(&answers, 1, PATIENCE_MILLIS) > 0 ? read(answers.fd, bytes, sizeof bytes) : 0;
        if (count <= 0)
            g_error("Chromium does not answer");
        g_string_append_len(browser.unread, bytes, count);
    }
    json_t *message = json_loads(browser.unread->str, 0, NULL);
    g_string_erase(browser.unread, 0, (gssize)strlen(browser.unread->str) + 1);
    return message;
}

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static void take_event(json_t *event) {
    const char *method = text_at(event, "method"), *url = NULL;
    if (!method)
        return;
    browser.is_loaded |= browser.is_requested && g_str_equal(method, "Page.loadEventFired");
    json_unpack(event, "{s:{s:{s:s}}}", "params", "request", "url", &url);
    browser.is_requested |= url != NULL;
    if (g_strv_contains(
            WORDS("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"),
            method) ||
        (url && g_strcmp0(url, browser.url) != 0 && !g_str_has_prefix(url, "data:")))
        g_error("the page misbehaved: %s", json_dumps(event, 0));
}

/* Takes over `parameters`. The caller releases the result. */
static json_t *call(const char *method, json_t *parameters) {
    json_auto_t *command = json_pack("{s:i, s:s, s:o*, s:s*}", "id", ++browser.last_id, "method",
                                     method, "params", parameters, "sessionId", browser.session);
    json_dumpf(command, browser.commands, 0);
    fputc('\0', browser.commands);
    fflush(browser.commands);
    for (;;) {
        json_auto_t *message = receive();
        if (json_integer_value(json_object_get(message, "id")) != browser.last_id) {
            take_event(message);
            continue;
        }
        json_t *result = json_object_get(message, "result");
        if (!result || json_object_get(result, "exceptionDetails"))
            g_error("%s failed: %s", json_dumps(command, 0), json_dumps(message, 0));
        return json_incref(result);
    }
}

static void tell(const char *method, json_t *parameters) {
    json_decref(call(method, parameters));
}

/* Chromium ends when its pipe is closed. */
static void stop(void) {
    fclose(browser.commands);
    g_subprocess_wait(browser.process, NULL, NULL);
}

static void resize(int width, int height) {
    tell("Emulation.setDeviceMetricsOverride",
         json_pack("{s:i, s:i, s:i, s:b}", "width", width, "height", height, "deviceScaleFactor", 1,
                   "mobile", false));
}

static void start(void) {
    int commands[2], answers[2];
    g_assert_true(g_unix_open_pipe(commands, FD_CLOEXEC, NULL) &&
                  g_unix_open_pipe(answers, FD_CLOEXEC, NULL));
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_subprocess_launcher_take_fd(launcher, commands[0], COMMAND_FD);
    g_subprocess_launcher_take_fd(launcher, answers[1], ANSWER_FD);
    /* The sandbox does not start as root. No name resolves, so nothing leaves the machine. */
    browser.process = g_subprocess_launcher_spawn(
        launcher, NULL, "chromium", "--headless", "--no-sandbox", "--disable-gpu",
        "--disable-dev-shm-usage", "--disable-extensions", "--disable-background-networking",
        "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
        text_of("--user-data-dir=%s", scratch_path("profile")), "about:blank", NULL);
    g_assert_nonnull(browser.process);
    g_subprocess_launcher_close(launcher);
    browser.commands = fdopen(commands[1], "w");
    browser.answers = answers[0];
    browser.unread = g_string_new(NULL);
    g_assert_cmpint(atexit(stop), ==, 0);

    json_auto_t *target = call("Target.createTarget", json_pack("{s:s}", "url", "about:blank"));
    json_auto_t *attached =
        call("Target.attachToTarget",
             json_pack("{s:s, s:b}", "targetId", text_at(target, "targetId"), "flatten", true));
    browser.session = text_of("%s", text_at(attached, "sessionId"));
    for (words domain = WORDS("Page", "Runtime", "Log", "Network"); *domain; domain++)
        tell(text_of("%s.enable", *domain), NULL);
    resize(WIDTH, HEIGHT);
    tell("Emulation.setFocusEmulationEnabled", json_pack("{s:b}", "enabled", true));
}

bool browser_open(const char *path) {
    g_autofree char *program = g_find_program_in_path("chromium");
    if (!program) {
        g_test_skip("Chromium is not installed");
        return false;
    }
    if (!browser.process)
        start();
    browser.url = keep(g_filename_to_uri(path, NULL, NULL));
    browser.is_requested = browser.is_loaded = false;
    tell("Page.navigate", json_pack("{s:s}", "url", browser.url));
    while (!browser.is_loaded) {
        json_auto_t *event = receive();
        take_event(event);
    }
    assert_page("all('main h1').length + ' ' + all('#plain').length", "1 0");
    browser_screenshot(keep(g_path_get_basename(path)));
    return true;
}

const char *browser_ask(const char *expression) {
    const char *script =
        text_of("(async () => {"
                "  const all = selector => [...document.querySelectorAll(selector)];"
                "  const texts = selector => all(selector).map(each => each.textContent).join('|');"
                "  for (let i = 0; i < 2; i++) await new Promise(requestAnimationFrame);"
                "  return String(%s);"
                "})()",
                expression);
    json_auto_t *answer = call("Runtime.evaluate",
                               json_pack("{s:s, s:b}", "expression", script, "awaitPromise", true));
    return text_of("%s", text_at(json_object_get(answer, "result"), "value"));
}

void browser_click(const char *element) {
    char *rest = NULL;
    double x = g_ascii_strtod(
        browser_ask(text_of(
            "(it => { it.scrollIntoView({block: 'center'}); const box = it.getBoundingClientRect();"
            " return `${box.x + box.width / 2} ${box.y + box.height / 2}`; })(%s)",
            element)),
        &rest);
    double y = g_ascii_strtod(rest, NULL);
    for (words type = WORDS("mousePressed", "mouseReleased"); *type; type++)
        tell("Input.dispatchMouseEvent", json_pack("{s:s, s:f, s:f, s:s, s:i}", "type", *type, "x",
                                                   x, "y", y, "button", "left", "clickCount", 1));
}

void browser_type(const char *element, const char *text) {
    browser_ask(text_of("(it => { it.focus(); it.select(); })(%s)", element));
    tell("Input.insertText", json_pack("{s:s}", "text", text));
}

void browser_press(const char *key) {
    const char *text = g_str_equal(key, "Enter") ? "\r" : NULL;
    int code = g_str_equal(key, "Tab") ? TAB_KEY : 0;
    tell("Input.dispatchKeyEvent", json_pack("{s:s, s:s, s:s*, s:i}", "type", "keyDown", "key", key,
                                             "text", text, "windowsVirtualKeyCode", code));
    tell("Input.dispatchKeyEvent", json_pack("{s:s, s:s}", "type", "keyUp", "key", key));
}

/* Unlike browser_ask(), this does not wait for a frame. */
static bool holds(const char *condition) {
    json_auto_t *answer = call("Runtime.evaluate", json_pack("{s:s}", "expression", condition));
    return json_is_true(json_object_get(json_object_get(answer, "result"), "value"));
}

void browser_tab_to(const char *element) {
    browser_ask(text_of("window.wanted = %s", element));
    for (int tabs = 0; !holds("document.activeElement === window.wanted"); tabs++) {
        if (tabs == MOST_TABS)
            g_error("Tab does not reach %s", element);
        browser_press("Tab");
    }
    g_assert_true(holds("getComputedStyle(document.activeElement).outlineStyle === 'solid'"));
}

void browser_prefer_dark(bool is_dark) {
    tell("Emulation.setEmulatedMedia",
         json_pack("{s:[{s:s, s:s}]}", "features", "name", "prefers-color-scheme", "value",
                   is_dark ? "dark" : "light"));
}

const char *browser_ask_on_phone(const char *expression) {
    resize(PHONE_WIDTH, HEIGHT);
    browser_ask("0");
    const char *answer = browser_ask(expression);
    resize(WIDTH, HEIGHT);
    return answer;
}

void browser_print(void) {
    tell("Page.printToPDF", json_pack("{s:s}", "pageRanges", "1"));
}

void browser_screenshot(const char *name) {
    const char *directory = g_getenv("INQUEST_SCREENSHOTS");
    if (!directory)
        return;
    resize(WIDTH,
           (int)g_ascii_strtod(browser_ask("Math.min(document.body.scrollHeight, 8000)"), NULL));
    browser_ask("0");
    json_auto_t *shot = call("Page.captureScreenshot", NULL);
    resize(WIDTH, HEIGHT);
    gsize length = 0;
    g_autofree guchar *picture = g_base64_decode(text_at(shot, "data"), &length);
    g_assert_true(g_file_set_contents(text_of("%s/%s.png", directory, name), (char *)picture,
                                      (gssize)length, NULL));
}
