#include "agent/control.h"

#include "agent/failure.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static int wakeups = -1;
static int listener = -1;

/* An abstract socket, so that a killed JVM leaves nothing behind. */
static int listen_for_requests(void) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int size = snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "inquest-%d", getpid());
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && (bind(fd, (struct sockaddr *)&address,
                         offsetof(struct sockaddr_un, sun_path) + 1 + size) != 0 ||
                    listen(fd, 4) != 0)) {
        say("`inquest window` cannot reach this JVM: %s", strerror(errno));
        close(fd);
        return -1;
    }
    return fd;
}

bool control_start(void) {
    wakeups = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (wakeups < 0)
        fail("cannot make an eventfd: %s", strerror(errno));
    listener = listen_for_requests();
    return wakeups >= 0;
}

void control_wake(void) {
    eventfd_write(wakeups, 1);
}

void control_reply(const control_request *request, const char *status, const char *text) {
    char line[PATH_MAX + 512];
    (void)snprintf(line, sizeof line, "%s %s\n", status, text);
    send(request->client, line, strlen(line), MSG_NOSIGNAL | MSG_DONTWAIT);
    close(request->client);
}

static bool is_allowed(int client) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == 0 || peer.uid == geteuid());
}

static void read_request(control_request *request) {
    char line[64] = "";
    if (poll(&(struct pollfd){request->client, POLLIN, 0}, 1, 1000) != 1 ||
        recv(request->client, line, sizeof line - 1, MSG_DONTWAIT) <= 0)
        return;
    char *argument = line;
    const char *verb = strsep(&argument, " \n");
    uint64_t millis = argument ? strtoull(argument, NULL, 10) : 0;
    request->duration = millis && millis < INT64_MAX / MILLISECOND ? millis * MILLISECOND : NEVER;
    request->verb = strcmp(verb, "open") == 0     ? CONTROL_OPEN
                    : strcmp(verb, "close") == 0  ? CONTROL_CLOSE
                    : strcmp(verb, "status") == 0 ? CONTROL_STATUS
                                                  : CONTROL_NOTHING;
}

control_request control_wait(uint64_t nanos) {
    struct pollfd sources[] = {{wakeups, POLLIN, 0}, {listener, POLLIN, 0}};
    poll(sources, COUNT_OF(sources), (int)(nanos / MILLISECOND));
    if (sources[0].revents)
        eventfd_read(wakeups, &(eventfd_t){0});
    control_request request = {
        .client = sources[1].revents ? accept4(listener, NULL, NULL, SOCK_CLOEXEC) : -1};
    if (request.client < 0)
        return request;
    bool may_ask = is_allowed(request.client);
    if (may_ask)
        read_request(&request);
    if (request.verb == CONTROL_NOTHING)
        control_reply(&request, "error",
                      may_ask ? "unknown request" : "this JVM is another user's");
    return request;
}
