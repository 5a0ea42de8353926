#include "digest/digest.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/error.h"

enum {
    CHUNK_SIZE = 32 * 1024
};

Digester digester_new(void) {
    Digester digester = { 0 };
    SHA1Init(&digester.sha1);
    SHA256Init(&digester.sha256);
    return digester;
}

int digester_read(Digester *digester, int fd, int64_t end) {
    while (digester->size < end) {
        uint8_t chunk[CHUNK_SIZE];
        const size_t wanted = (size_t) MIN(end - digester->size, CHUNK_SIZE);
        const ssize_t n = TEMP_FAILURE_RETRY(pread(fd, chunk, wanted, digester->size));
        if (n <= 0)
            return n < 0 ? negative_errno() : -ENODATA;
        SHA1Update(&digester->sha1, chunk, (size_t) n);
        SHA256Update(&digester->sha256, chunk, (size_t) n);
        digester->size += n;
    }
    return 0;
}

Digest digester_result(const Digester *digester) {
    Digester copy = *digester; /* ending a digest wipes it */
    Digest digest;
    (void) SHA1End(&copy.sha1, digest.sha1);
    (void) SHA256End(&copy.sha256, digest.sha256);
    return digest;
}

int digest_file(const char *path, char ret_sha256[static SHA256_HEX_SIZE + 1]) {
    struct stat st;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || fstat(fd, &st) < 0)
        return negative_errno();
    if (!S_ISREG(st.st_mode))
        return -EBADFD;

    SHA2_CTX sha256;
    SHA256Init(&sha256);
    uint8_t chunk[CHUNK_SIZE];
    ssize_t n;
    while ((n = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk))) > 0)
        SHA256Update(&sha256, chunk, (size_t) n);
    if (n < 0)
        return negative_errno();
    (void) SHA256End(&sha256, ret_sha256);
    return 0;
}

void digest_sha1(const void *data, size_t size, char ret_sha1[static SHA1_HEX_SIZE + 1]) {
    (void) SHA1Data(data, size, ret_sha1);
}
