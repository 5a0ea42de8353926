#include "relay.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/text.h"

#define QUEUE_MAX ((size_t) (2 * MIB))
#define CLOCK_INTERVAL (100 * MSEC)

void relay_open(Relay *relay) {
    struct stat st;
    relay->is_pipe = fstat(STDOUT_FILENO, &st) == 0 && (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode));
    /* A terminal or a file is shared with others, who would not expect this. */
    if (relay->is_pipe)
        (void) fcntl(STDOUT_FILENO, F_SETFL, fcntl(STDOUT_FILENO, F_GETFL) | O_NONBLOCK);
    relay->on_terminal = isatty(STDOUT_FILENO);
}

void relay_done(Relay *relay) {
    buffer_done(&relay->queue);
}

json_t *relay_new_mark(const Relay *relay, const char *event) {
    json_t *mark = event_new(event, time_now(), &relay->origin);
    json_put_count(mark, "executions_before", relay->executions_before);
    json_put_text(mark, "variant", relay->variant);
    if (relay->secondary)
        (void) json_object_set_new(mark, "secondary", json_true());
    if (relay->is_trial)
        (void) json_object_set_new(mark, "trial", json_true());
    return mark;
}

void relay_mark(Relay *relay, json_t *mark) {
    AUTO_JSON json_t *owned = mark;
    AUTO_FREE char *text = json_format(owned);
    if (!relay->on_terminal)
        buffer_printf(&relay->queue, "%c%s\n", EVENT_MARK, text);
    relay->marked = time_monotonic();
}

/* The offset just past the end of the line that holds offset. The queue ends with a newline. */
static size_t past_line(const Buffer *queue, size_t offset) {
    return (size_t) ((const char *) memchr(queue->data + offset, '\n', queue->size - offset) - queue->data) +
           1;
}

/* Marks are dropped along with the lines. The next one tells the reader all that it needs. */
static void drop_oldest(Relay *relay) {
    const size_t start = relay->mid_line ? past_line(&relay->queue, 0) : 0;
    buffer_erase(&relay->queue, start, past_line(&relay->queue, QUEUE_MAX / 2) - start);
    relay_mark(relay, relay_new_mark(relay, "clock"));
}

void relay_line(Relay *relay, const char *text, size_t size) {
    if (relay->on_terminal) {
        AUTO_FREE char *safe = text_printable(text);
        buffer_printf(&relay->queue, "%s\n", safe);
        return;
    }
    if (relay->queue.size > QUEUE_MAX)
        drop_oldest(relay);
    if (time_monotonic() - relay->marked >= CLOCK_INTERVAL)
        relay_mark(relay, relay_new_mark(relay, "clock"));

    const size_t start = relay->queue.size;
    buffer_append(&relay->queue, text, size);
    buffer_puts(&relay->queue, "\n");
    for (char *at = relay->queue.data + start, *end = at + size;
         (at = memchr(at, EVENT_MARK, (size_t) (end - at)));)
        *at = '?';
}

void relay_end_line(Relay *relay) {
    buffer_puts(&relay->queue, "\n");
}

void relay_flush(Relay *relay) {
    size_t done = 0;
    while (done < relay->queue.size && !relay->broken) {
        const ssize_t n = write(STDOUT_FILENO, relay->queue.data + done, relay->queue.size - done);
        if (n < 0 && (errno == EAGAIN || errno == EINTR))
            break;
        relay->broken = n < 0;
        done += (size_t) MAX(n, 0);
    }
    if (relay->broken)
        buffer_clear(&relay->queue);
    else if (done > 0) {
        relay->mid_line = relay->queue.data[done - 1] != '\n';
        buffer_erase(&relay->queue, 0, done);
    }
}

int relay_waiting_fd(const Relay *relay) {
    return relay->queue.size > 0 ? STDOUT_FILENO : -1;
}
