/* The dictionary that is made from a target's own program. */
#include "base/file.h"
#include "base/text.h"
#include "launch.h"
#include "process/child.h"
#include "target/variant.h"

/* A sanitizer adds strings of its own making, so a plain build is read if there is one. */
static const char *program_for_words(const Target *target) {
    for (size_t i = 0; i < target_variant_count(target); i++) {
        const Target *variant = target_variant_at(target, i);
        if (variant->sanitizers == 0 && !variant->problem)
            return variant->command.items[0];
    }
    return target->command.items[0];
}

/* Its last line tells the build that it is of. That also keeps it from being empty, which an engine refuses.
 */
int dictionary_make(Launch *launch, const char *path) {
    AUTO_FREE char *last_line = xasprintf("# %s\n", launch->steering.stamp);
    CLEANUP(buffer_done) Buffer text = { 0 }, said = { 0 };
    CLEANUP(strv_done) Strv argv = { 0 };

    if (file_read(path, (size_t) GIB, &text) == 0 && endswith(buffer_text(&text), last_line))
        return 0;
    buffer_done(&text);
    strv_take(&argv, process_sibling("fuzz-dictionary"));
    strv_add_all(&argv, "--", program_for_words(&launch->target));
    if (child_capture(&argv, MINUTE, &text, &said) != 0) {
        log_warning("no dictionary could be made for %s: %s", launch->target_name, buffer_text(&said));
        buffer_done(&text);
    }
    buffer_puts(&text, last_line);
    const int r = file_replace(path, text.data, text.size, 0644);
    return r < 0 ? error_set(&launch->error, -EAGAIN, "cannot write %s: %s", path, strerror(-r)) : 0;
}
