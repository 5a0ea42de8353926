/* fuzz-triage signature */
#include <fcntl.h>

#include "base/text.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "finding.h"
#include "signature/excerpt.h"
#include "verbs.h"

static int read_report(const char *path, Buffer *report) {
    AUTO_CLOSE int fd = streq(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return negative_errno();
    buffer_clear(report);
    for (;;) {
        char chunk[64 * 1024];
        const ssize_t n = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk));
        if (n <= 0)
            return n < 0 ? negative_errno() : 0;
        excerpt_append(report, chunk, (size_t) n);
    }
}

static void print_object(const Signature *signature, const char *path) {
    json_t *object = must_have(json_object());
    json_put_path(object, path);
    (void) json_object_set_new(object, "found", json_boolean(signature->found));
    finding_put_signature(object, signature);
    json_put_text(object, "site", signature->site[0] ? signature->site : NULL);
    output_json(object);
}

static void print_line(const Signature *signature, const char *path) {
    AUTO_FREE char *file = text_printable(path), *title = text_printable(signature->title);
    (void) printf("%s\t%s\t%s%s\n", signature->id, file, title, signature->weak ? " [weak]" : "");
}

int verb_signature(const Options *options) {
    CLEANUP(buffer_done) Buffer report = { 0 };
    int status = EXIT_SUCCESS;
    for (int i = 0; i < options->file_count; i++) {
        const char *path = options->files[i];
        const int r = read_report(path, &report);
        if (r < 0) {
            status = cli_fail(EXIT_FAILURE, "cannot read %s: %s", path, strerror(-r));
            continue;
        }
        CLEANUP(signature_done) Signature signature = signature_of(report.data, report.size, &options->keys);
        (options->json ? print_object : print_line)(&signature, path);
    }
    return status;
}
