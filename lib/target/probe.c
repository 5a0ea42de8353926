#include "target/probe.h"

#include <ctype.h>
#include <elf.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"

enum {
    CHUNK_SIZE = 64 * 1024
};

/* What OSS-Fuzz puts beside the fuzzers. Several of these hold libFuzzer, or its entry point's name. */
static const char *const tools[] = {
    "afl-*", "jazzer_*", "centipede", "honggfuzz", "llvm-symbolizer*", "*.so", "*.so.[0-9]*",
};

int probe_range_holds(int fd, int64_t start, int64_t length, const char *head, const char *tail) {
    const size_t head_size = strlen(head), tail_size = strlen(tail), size = head_size + tail_size;
    AUTO_FREE char *chunk = xcalloc(CHUNK_SIZE, 1);

    for (off_t offset = start;;) {
        const ssize_t n =
            TEMP_FAILURE_RETRY(pread(fd, chunk, (size_t) MIN(length - (offset - start), CHUNK_SIZE), offset));
        if (n < 0)
            return negative_errno();
        if ((size_t) n < size)
            return false;
        const char *end = chunk + n - tail_size;
        for (const char *at = chunk; (at = memmem(at, (size_t) (end - at), head, head_size)); at++)
            if (memcmp(at + head_size, tail, tail_size) == 0)
                return true;
        offset += n - (off_t) size + 1;
    }
}

static int file_holds(int fd, const char *head, const char *tail) {
    return probe_range_holds(fd, 0, INT64_MAX, head, tail);
}

/* An object file has no entry point, and nor has a library. */
static bool is_elf_program(const Elf64_Ehdr *header) {
    static const char none[sizeof(Elf64_Addr)];
    const size_t size = header->e_ident[EI_CLASS] == ELFCLASS64 ? sizeof(Elf64_Addr) : sizeof(Elf32_Addr);
    return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && memcmp(&header->e_entry, none, size) != 0;
}

bool probe_is_tool_name(const char *name) {
    for (size_t i = 0; i < ARRAY_SIZE(tools); i++)
        if (fnmatch(tools[i], name, 0) == 0)
            return true;
    return false;
}

int probe_file(const char *path) {
    Elf64_Ehdr header = { 0 };
    struct stat st;

    if (probe_is_tool_name(path_basename(path)))
        return PROBE_OTHER;
    if (stat(path, &st) < 0)
        return errno == EACCES ? -EACCES : PROBE_OTHER;
    if (!S_ISREG(st.st_mode))
        return PROBE_OTHER;

    const bool executable = (st.st_mode & 0111) != 0;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || pread(fd, &header, sizeof header, 0) < 0)
        return executable ? negative_errno() : PROBE_OTHER;

    int r = false;
    if (is_elf_program(&header))
        /* From libFuzzer's help: it survives stripping, and a build for another engine lacks it. */
        r = file_holds(fd, "Number of individual test runs", " (-1 for infinite runs)");
    else if (executable && memcmp(header.e_ident, "#!", 2) == 0)
        r = file_holds(fd, "LLVMFuzzer", "TestOneInput");
    const Probe kind = r > 0 ? PROBE_FUZZER : PROBE_AFLPP;
    /* afl-fuzz knows its targets by this too. */
    if (r == 0 && is_elf_program(&header))
        r = file_holds(fd, "__AFL_", "SHM_ID");
    if (r <= 0)
        return r < 0 ? r : PROBE_OTHER;
    return executable ? (int) kind : PROBE_NOT_EXECUTABLE;
}

bool probe_is_aflpp_driver(const char *path) {
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    return fd >= 0 && (file_holds(fd, "This binary is built", " for afl") > 0 ||
                       file_holds(fd, "This binary is built", " for AFL") > 0);
}

bool probe_has_leak_sanitizer(const char *path) {
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    return fd >= 0 && file_holds(fd, "LeakSanitizer has encountered", " a fatal error") > 0;
}

bool probe_is_coverage_build(const char *path) {
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    return fd >= 0 &&
           (file_holds(fd, "LLVM Profile", " Error: ") > 0 || file_holds(fd, "GCOV_PREFIX", "_STRIP") > 0);
}

static bool is_word_part(char c) {
    return isalnum((unsigned char) c) || c == '_';
}

static bool has_word(const char *data, size_t size, const char *word, bool as_constant) {
    const char *const end = data + size;
    const bool is_program = size >= SELFMAG && memcmp(data, ELFMAG, SELFMAG) == 0;

    for (const char *at = data; (at = memmem(at, (size_t) (end - at), word, strlen(word))); at++) {
        const char before = (char) (at > data ? at[-1] : 0),
                   after = (char) (at + strlen(word) < end ? at[strlen(word)] : 0);
        if (as_constant && is_program ? before == '\0' && after == '\0'
                                      : (!is_word_part(before) && !is_word_part(after)) ||
                                            (is_program && isdigit((unsigned char) before)))
            return true;
    }
    return false;
}

bool probe_has_word(const char *path, const char *word, bool as_constant) {
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat st;

    void *data = fd < 0 || fstat(fd, &st) < 0
                     ? MAP_FAILED
                     : mmap(NULL, (size_t) st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED)
        return false;
    const bool found = has_word(data, (size_t) st.st_size, word, as_constant);
    (void) munmap(data, (size_t) st.st_size);
    return found;
}
