#include "artifact/name.h"

#include <errno.h>
#include <fnmatch.h>

#include "base/path.h"
#include "base/text.h"
#include "digest/digest.h"

static const char *const no_artifacts[] = {
    /* temporaries */
    ".*",
    "*.tmp",
    "*.part",
    "*~",
    /* notes */
    "README.txt",
    "HONGGFUZZ.REPORT.TXT",
    "HF.sanitizer.log*",
};

static const char *const libfuzzer_words[KIND_COUNT] = {
    [KIND_CRASH] = "crash-", [KIND_LEAK] = "leak-",      [KIND_TIMEOUT] = "timeout-",
    [KIND_OOM] = "oom-",     [KIND_SLOW] = "slow-unit-",
};

bool artifact_name_is_candidate(const char *name) {
    for (size_t i = 0; i < ARRAY_SIZE(no_artifacts); i++)
        if (fnmatch(no_artifacts[i], name, 0) == 0)
            return false;
    return true;
}

/* libFuzzer writes PREFIX WORD SHA-1, where -artifact_prefix may be any text. Returns the Kind of
 * the word, or -ENOENT for a name of another form. */
static int libfuzzer_kind(const char *name) {
    const char *dash = strrchr(name, '-');
    if (!dash || strlen(dash + 1) != SHA1_HEX_SIZE || strspn(dash + 1, "0123456789abcdef") != SHA1_HEX_SIZE)
        return -ENOENT;

    AUTO_FREE char *start = xstrndup(name, (size_t) (dash + 1 - name));
    for (int kind = 0; kind < KIND_COUNT; kind++)
        if (endswith(start, libfuzzer_words[kind]))
            return kind;
    return -ENOENT;
}

Kind artifact_name_kind(const char *dir, const char *name) {
    const int exact = libfuzzer_kind(name);
    if (exact >= 0)
        return (Kind) exact;
    for (int kind = 0; kind < KIND_COUNT; kind++)
        if (startswith(name, libfuzzer_words[kind]))
            return (Kind) kind;

    /* AFL++ renames hangs/ to hangs.DATE when it resumes. honggfuzz names a file after the signal,
     * and ends an input that takes too long with SIGVTALRM. */
    const char *folder = path_basename(dir);
    if (streq(folder, "hangs") || startswith(folder, "hangs.") || startswith(name, "SIGVTALRM."))
        return KIND_TIMEOUT;
    return KIND_CRASH;
}

const char *artifact_name_prefix(Kind kind) {
    return libfuzzer_words[kind];
}

const char *artifact_name_sha1(const char *name) {
    return libfuzzer_kind(name) < 0 ? NULL : strrchr(name, '-') + 1;
}
