#include "engine/outlived.h"

#include <ctype.h>

#include "base/text.h"

static const char *const headers[] = {
    "ERROR: AddressSanitizer: ",
    "ERROR: HWAddressSanitizer: ",
    "WARNING: MemorySanitizer: ",
    "WARNING: ThreadSanitizer: ",
};

/* UBSan starts with a place: FILE:LINE:COLUMN, (MODULE+OFFSET) or <unknown>. Go has the same words. */
static bool is_ubsan_header(const char *line) {
    const char *words = strstr(line, ": runtime error: ");
    return words && words > line && (isdigit((unsigned char) words[-1]) || strchr(")>", words[-1])) &&
           !strstr(line, ".go:");
}

static bool is_header(const char *line) {
    for (size_t i = 0; i < ARRAY_SIZE(headers); i++)
        if (strstr(line, headers[i]))
            return true;
    return is_ubsan_header(line);
}

void outlived_read_line(Outlived *outlived, const char *line) {
    if (is_header(line)) {
        outlived->pending++;
        outlived->unfinished = true;
    } else if (startswith(line, "SUMMARY: "))
        outlived->unfinished = false;
}

void outlived_confirm(Outlived *outlived) {
    outlived->count += outlived->pending;
    outlived_dismiss(outlived);
}

void outlived_dismiss(Outlived *outlived) {
    outlived->pending = 0;
    outlived->unfinished = false;
}

void outlived_interrupt(Outlived *outlived) {
    outlived->pending -= outlived->unfinished;
    outlived_confirm(outlived);
}
