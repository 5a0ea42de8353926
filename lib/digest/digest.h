/* Digests of contents, as lower-case hex. SHA-256 is what identifies a content; SHA-1 is here
 * because libFuzzer names its files with it. */
#pragma once

#include <sha1.h>
#include <sha2.h>

enum {
    SHA1_HEX_SIZE = 40,
    SHA256_HEX_SIZE = 64,
};

typedef struct Digest {
    char sha1[SHA1_HEX_SIZE + 1];
    char sha256[SHA256_HEX_SIZE + 1];
} Digest;

/* Takes both digests of a file, in constant memory and in as many steps as the caller likes. */
typedef struct Digester {
    int64_t size; /* of what it has read */
    SHA1_CTX sha1;
    SHA2_CTX sha256;
} Digester;

Digester digester_new(void);

/* Reads on in fd from where it left off, up to the offset end. Returns 0, -ENODATA if the file
 * ends before that, or another negative errno. */
int digester_read(Digester *digester, int fd, int64_t end);

/* The digests of what it has read so far. */
Digest digester_result(const Digester *digester);

/* The SHA-256 of a regular file, which path may reach through links. Returns 0, -EBADFD for any
 * other kind of file, or another negative errno. */
int digest_file(const char *path, char ret_sha256[static SHA256_HEX_SIZE + 1]);

void digest_sha1(const void *data, size_t size, char ret_sha1[static SHA1_HEX_SIZE + 1]);
