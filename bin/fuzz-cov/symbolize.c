#include "symbolize.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "process/spawn.h"

/* Returns a descriptor from which to read the addresses. */
static int list_addresses(const Question *question) {
    CLEANUP(buffer_done) Buffer lines = { 0 };

    LIST_FOREACH (address, &question->addresses)
        buffer_printf(&lines, "0x%" PRIx64 "\n", *address);
    return fd_of_data(lines.data, lines.size);
}

/* Closes fd, and returns how many there were. */
static size_t read_answers(int fd, const Question *question) {
    FILE *answers = must_have(fdopen(fd, "r"));
    AUTO_FREE char *line = NULL;
    size_t count = 0;

    for (size_t capacity = 0; count < question->addresses.count && getline(&line, &capacity, answers) > 0;)
        question->answer(question->context, count++, line);
    (void) fclose(answers);
    return count;
}

int symbolize(const Symbolizer *symbolizer, const Results *results, const Module *module,
              const Question *question, Error *error) {
    const char *program = symbolizer->program ?: "llvm-symbolizer";
    AUTO_FREE char *object = results_object(results, module);
    AUTO_CLOSE int addresses = list_addresses(question);
    CLEANUP(strv_done) Strv argv = { 0 };
    int ends[2];

    if (addresses < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return error_set(error, addresses < 0 ? addresses : negative_errno(), "cannot run %s: %m", program);
    AUTO_CLOSE int ours = ends[0], theirs = ends[1];
    strv_add_all(&argv, program, "--output-style=JSON", symbolizer->mangled ? "--no-demangle" : "--demangle");
    strv_addf(&argv, "--obj=%s", object);
    const pid_t pid = process_spawn(
        &(Spawn){ .argv = &argv, .fds = { addresses, theirs, SPAWN_NULL }, .orphan_signal = SIGKILL });
    if (pid < 0)
        return error_set(error, pid, "cannot run %s: %m; install llvm, or name it with --symboliser",
                         program);
    closep(&theirs);

    const size_t count = read_answers(take_fd(&ours), question);
    const int status = process_wait(pid);
    if (status != 0 || count < question->addresses.count)
        return error_set(error, -EIO, "%s failed on %s, with status %d; use that of LLVM 13 or later",
                         program, object, status);
    return 0;
}

json_t *symbolize_frames(const char *line) {
    AUTO_FREE char *text = utf8_repair(line, strlen(line));
    AUTO_JSON json_t *object = json_loads(text, 0, NULL);
    return json_incref(json_object_get(object, "Symbol"));
}

char *symbolize_file(const json_t *frame, const char *key) {
    const char *path = json_get_text(frame, key) ?: "";
    return path[0] == '/' ? path_join("/", path) : xstrdup(path);
}
