/* Whatever a symbolizer answers, each site is in exactly one file, and the tracefile has whole records. */
#include "../../bin/fuzz-cov/source-map.h"
#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    AUTO_FREE char *answers = xstrndup((const char *) data, size);
    CLEANUP(source_map_done) SourceMap source = { 0 };
    CLEANUP(buffer_done) Buffer lcov = { 0 };
    size_t sites = 0;
    uint32_t edge = 0;

    for (char *rest = answers; rest; edge++)
        source_map_add(&source, strsep(&rest, "\n"), (SourceSite){ .edge = edge, .reached = edge % 2 });
    source_map_finish(&source);
    for (SourceFile file = { 0 }; source_map_next_file(&source, &file);)
        sites += (size_t) (file.sites_end - file.sites);
    source_map_format_lcov(&source, &lcov);
    if (sites != source.sites.count || (sites > 0 && !endswith(lcov.data, "\nend_of_record\n")))
        abort();
    return 0;
}
