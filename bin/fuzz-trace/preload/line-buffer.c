/* Preloaded into libFuzzer's fork mode, as stdbuf(1) would do it.
 *
 * A worker's output goes to a file, so what it printed just before an abort would stay in its buffer. Its
 * report would then say less than a replay's, which has a terminal, and every artifact would need a replay.
 *
 * The library of coreutils cannot serve: it does not load in an image with musl or an older glibc. */
#include <stdio.h>

const char *__asan_default_options(void);

/* An ASan that is a shared library refuses to run behind any other, for fear that it replaces malloc().
 * A program with its own such function overrules this one, and so the option is in ASAN_OPTIONS too. */
const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}

__attribute__((constructor)) static void buffer_by_line(void) {
    (void) setvbuf(stdout, NULL, _IOLBF, 0);
}
