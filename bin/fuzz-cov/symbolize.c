/* Asks llvm-symbolizer where each edge is. */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "process/spawn.h"
#include "source-map.h"

/* The original may have a file of debugging information beside it, so it goes first if it is
 * still the file that we copied. */
static char *choose_object(const Results *results, const Module *module) {
    AUTO_FREE char *copy = results_path(results, RESULTS_BUILD "/%s.elf", module->id);
    CLEANUP(elf_image_freep) ElfImage *image = NULL;
    struct stat ours, theirs;
    Error ignored;

    const bool same = elf_image_read(module->path, &image, &ignored) == 0 && streq(image->id, module->id) &&
                      stat(module->path, &theirs) == 0 &&
                      (stat(copy, &ours) < 0 || theirs.st_size >= ours.st_size);
    return same ? xstrdup(module->path) : TAKE(copy);
}

/* Returns a descriptor from which to read the addresses. */
static int list_addresses(const EdgePlace *places, size_t count) {
    CLEANUP(buffer_done) Buffer lines = { 0 };

    for (size_t i = 0; i < count; i++)
        buffer_printf(&lines, "0x%" PRIx64 "\n", places[i].address);
    return fd_of_data(lines.data, lines.size);
}

/* Closes fd, and returns how many there were. */
static size_t read_answers(SourceMap *source, int fd, const Module *module, SourceSite edge,
                           const EdgePlace *places) {
    FILE *answers = must_have(fdopen(fd, "r"));
    AUTO_FREE char *line = NULL;

    for (size_t capacity = 0; edge.edge < module->edges && getline(&line, &capacity, answers) > 0;
         edge.edge++) {
        edge.reached = module->total[edge.edge] != 0;
        if (places[edge.edge].address != 0)
            source_map_add(source, line, edge);
    }
    (void) fclose(answers);
    return edge.edge;
}

static int run_symbolizer(SourceMap *source, const Results *results, uint32_t index, const EdgePlace *places,
                          const Symbolizer *symbolizer, Error *error) {
    const Module *module = &results->modules[index];
    const char *program = symbolizer->program ?: "llvm-symbolizer";
    AUTO_FREE char *object = choose_object(results, module);
    AUTO_CLOSE int addresses = list_addresses(places, module->edges);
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

    const size_t count =
        read_answers(source, take_fd(&ours), module, (SourceSite){ .module = index }, places);
    const int status = process_wait(pid);
    if (status != 0 || count < module->edges)
        return error_set(error, -EIO, "%s failed on %s, with status %d; use that of LLVM 13 or later",
                         program, object, status);
    return 0;
}

static int load_module(SourceMap *source, const Results *results, uint32_t index,
                       const Symbolizer *symbolizer, Error *error) {
    const Module *module = &results->modules[index];
    AUTO_FREE char *path = results_path(results, RESULTS_BUILD "/%s.pcs", module->id);
    CLEANUP(buffer_done) Buffer places = { 0 };
    const size_t size = module->edges * sizeof(EdgePlace), sites_before = source->site_count;

    if (file_read(path, size, &places) < 0 || places.size != size) {
        strv_addf(&source->warnings, "%s has no PC table; build it with -fsanitize-coverage=pc-table",
                  module->path);
        return 0;
    }
    const int r = run_symbolizer(source, results, index, (const void *) places.data, symbolizer, error);
    if (r == 0 && source->site_count == sites_before)
        strv_addf(&source->warnings, "%s has no line numbers; build it with -g, and do not strip it",
                  module->path);
    return r;
}

int source_map_load(SourceMap *source, const Results *results, const Symbolizer *symbolizer, Error *error) {
    for (uint32_t i = 0; i < results->count; i++) {
        const int r = load_module(source, results, i, symbolizer, error);
        if (r < 0)
            return r;
    }
    source_map_finish(source);
    if (source->function_count == 0 && source->warnings.count > 0)
        return error_set(error, -ENODATA, "%s", source->warnings.items[0]);
    return 0;
}
