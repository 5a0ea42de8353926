/* The source "lodestar": AFL++ targets as lodestar-z builds them in test/fuzz. */
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "target/matrix.h"
#include "target/native.h"

#define MATRIX_FILE "zig-out/share/lodestar-z-fuzz/targets.json"

static void add_target(Scan *scan, const SourceConfig *source, const char *dir, const char *origin,
                       const MatrixEntry *entry) {
    const TargetConfig *own = config_target(scan->config, entry->target);
    AUTO_FREE char *built = path_join(dir, "zig-out/bin");
    AUTO_FREE char *home = scan_program_directory(scan, source, entry->target, built);
    AUTO_FREE char *program = xasprintf("%s/fuzz-%s", home, entry->target);
    AUTO_FREE char *replayer = xasprintf("%s/repro-%s", home, entry->target);
    AUTO_FREE char *seeds = xasprintf("%s/corpus/%s-cmin", dir, entry->target);
    Target target = scan_new_target(scan, source, entry->target, origin);

    if (!own || !own->has_engine)
        target.engine = ENGINE_AFLPP;
    if (target.max_len == ABSENT)
        target.max_len = entry->max_input_len;
    if (target.replayer.count == 0 && input_exists(replayer))
        strv_add(&target.replayer, replayer);
    if (input_exists(seeds) && !strv_contains(&target.seeds, seeds))
        strv_add(&target.seeds, seeds);
    native_set_command(&target, own, &(Strv){ (char *[]){ program, NULL }, 1 }, dir, &scan->list.warnings);
    scan_add(scan, &target);
}

char *lodestar_directory(const SourceConfig *source) {
    AUTO_FREE char *below = path_join(source->path, "test/fuzz");
    return xstrdup(input_exists(below) ? below : source->path);
}

int lodestar_source_read(Scan *scan, const SourceConfig *source, Error *error) {
    AUTO_FREE char *dir = lodestar_directory(source);
    AUTO_FREE char *path = path_join(dir, MATRIX_FILE);
    CLEANUP(matrix_done) Matrix matrix = { 0 };

    const int r = matrix_read(path, &matrix, error);
    if (r == -ENOENT)
        return error_set(error, r, "%s: %s does not exist; run 'zig build fuzz-metadata' in %s",
                         source->origin, path, dir);
    if (r < 0)
        return r;
    for (size_t i = 0; i < matrix.count; i++)
        if (scan_wants(scan, source, matrix.items[i].target))
            add_target(scan, source, dir, path, &matrix.items[i]);
    return 0;
}
