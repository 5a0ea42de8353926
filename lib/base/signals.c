#include "base/signals.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>

#include "base/error.h"

int signals_open(bool children) {
    struct sigaction hangup;
    sigset_t set;

    (void) sigemptyset(&set);
    (void) sigaddset(&set, SIGTERM);
    (void) sigaddset(&set, SIGINT);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        (void) sigaddset(&set, SIGHUP);
    if (children) {
        (void) signal(SIGCHLD, SIG_DFL);
        (void) sigaddset(&set, SIGCHLD);
    }
    (void) signal(SIGPIPE, SIG_IGN);
    (void) sigprocmask(SIG_BLOCK, &set, NULL);

    const int fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    return fd < 0 ? negative_errno() : fd;
}

bool signals_take_stop(int fd) {
    struct signalfd_siginfo info;
    bool stop = false;
    while (read(fd, &info, sizeof info) == sizeof info)
        stop |= info.ssi_signo != SIGCHLD;
    return stop;
}

bool signals_wait_stop(int fd, int timeout) {
    (void) poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, timeout);
    return signals_take_stop(fd);
}
