#include "token.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

enum {
    RANDOM_BYTES = 32,
    /* Guesses are not rate-limited, so a token must be long. */
    TOKEN_SIZE_MIN = 16,
    FILE_BYTES_MAX = 1024,
};

static Token token_of(const char *text, size_t size) {
    Token token;
    SHA2_CTX context;
    SHA256Init(&context);
    SHA256Update(&context, (const uint8_t *) text, size);
    SHA256Final(token.digest, &context);
    return token;
}

int token_read(const char *path, Token *ret_token, Error *error) {
    CLEANUP(buffer_done) Buffer contents = { 0 };
    const int r = file_read(path, FILE_BYTES_MAX, &contents);
    if (r < 0)
        return error_set(error, r, "cannot read the token in %s: %m", path);

    const char *text = buffer_text(&contents);
    size_t size = 0;
    while (isgraph((unsigned char) text[size]))
        size++;
    if (size < TOKEN_SIZE_MIN || size + strspn(text + size, " \t\r\n") != contents.size)
        return error_set(
            error, -EINVAL,
            "%s holds no token; write one word of at least %d ASCII characters there, or remove the file",
            path, TOKEN_SIZE_MIN);
    *ret_token = token_of(text, size);
    return 0;
}

static int write_random(int fd, mode_t mode) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    uint8_t bytes[RANDOM_BYTES];

    if (getentropy(bytes, sizeof bytes) < 0 || fchmod(fd, mode) < 0)
        return negative_errno();
    for (size_t i = 0; i < sizeof bytes; i++)
        buffer_printf(&text, "%02x", bytes[i]);
    buffer_puts(&text, "\n");
    const int r = fd_write_all(fd, text.data, text.size);
    if (r < 0)
        return r;
    return fsync(fd) < 0 ? negative_errno() : 0;
}

int token_make(const char *path, mode_t mode, Error *error) {
    AUTO_FREE char *temporary = xasprintf("%s.XXXXXX", path);
    AUTO_CLOSE int fd = mkostemp(temporary, O_CLOEXEC);

    int r = fd < 0 ? negative_errno() : write_random(fd, mode);
    if (r == 0 && link(temporary, path) < 0 && errno != EEXIST)
        r = negative_errno();
    if (fd >= 0)
        (void) unlink(temporary);
    if (r == 0)
        r = file_sync(path);
    return r < 0 ? error_set(error, r, "cannot write a token to %s: %m", path) : 0;
}

bool token_matches(const Token *token, const char *text) {
    const Token given = token_of(text, strlen(text));
    volatile uint8_t difference = 0;
    for (size_t i = 0; i < sizeof given.digest; i++)
        difference |= given.digest[i] ^ token->digest[i];
    return difference == 0;
}
