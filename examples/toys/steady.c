/* Checks that brackets match, outside quoted strings.
 *
 * Its memory stays flat and fuzzing cannot find its planted bug, so it runs for as long as it is left
 * to. To make it crash, put a file that holds just "open sesame" in its corpus. */
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* By default ASan holds back 256 MB of what libFuzzer frees, which would look like growth. */
const char *__asan_default_options(void) {
    return "quarantine_size_mb=1";
}

static bool is_balanced(const uint8_t *text, size_t size) {
    uint8_t expected[16];
    size_t depth = 0;
    bool quoted = false;

    for (size_t i = 0; i < size; i++) {
        const uint8_t c = text[i];
        if (c == '"')
            quoted = !quoted;
        else if (quoted)
            i += c == '\\';
        else if (c == '(' || c == '[') {
            if (depth == sizeof expected)
                return false;
            expected[depth++] = c == '(' ? ')' : ']';
        } else if ((c == ')' || c == ']') && (depth == 0 || expected[--depth] != c))
            return false;
    }
    return depth == 0 && !quoted;
}

/* Compares a hash (FNV-1a), since libFuzzer learns the operands of a plain comparison. */
static bool is_password(const uint8_t *text, size_t size) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ text[i]) * 0x100000001b3;
    return hash == 0x973571b0f8a8c691;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    assert(!is_password(data, size)); /* the bug */
    (void) is_balanced(data, size);
    return 0;
}
