/* An artifact: an input that an engine saved because it made the target fail.
 *
 * No engine writes its artifacts atomically, so the work here is to tell when one is complete. The evidence,
 * best first: its name holds the SHA-1 of its contents; the kernel says that nobody has it open for writing,
 * which only the file's owner may ask; the caller has seen it closed; or it has long been unchanged. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "digest/digest.h"
#include "event/event.h"

/* How long a file must go unchanged when nothing else tells. Engines write theirs in one burst. */
#define ARTIFACT_QUIET (2 * SECOND)

/* The largest input that we copy, replay or minimise. A larger artifact is only recorded. */
#define ARTIFACT_SIZE_MAX ((size_t) (256 * MIB))

/* Appends a file from a directory in which a target may have put a link or a FIFO; those are refused. */
int artifact_read(int dir_fd, const char *name, Buffer *contents);

typedef struct Artifact {
    Kind kind;
    int64_t size;
    char sha256[SHA256_HEX_SIZE + 1];
} Artifact;

/* Examines the file name in dir_fd, whose path is dir. With abandoned, the caller knows that every
 * writer is gone, so the file is as whole as it will ever be.
 * Returns 1 for a finished artifact, 0 for what is no artifact (a link, a directory, a temporary,
 * a name that is gone), -EAGAIN for one that may still be being written, or another negative errno. */
int artifact_examine(int dir_fd, const char *dir, const char *name, bool abandoned, Artifact *ret_artifact);

/* What the caller knows of whoever writes a file. */
typedef enum Writer {
    WRITER_UNKNOWN,
    WRITER_ACTIVE, /* has written, and has not been seen to close */
    WRITER_DONE,   /* has closed the file, or renamed it into place */
    WRITER_GONE,   /* cannot exist any more */
} Writer;

/* One version of one file: writing to the file or replacing it gives another stamp. */
typedef struct FileStamp {
    ino_t inode;
    int64_t size;
    int64_t changed; /* ctime, in nanoseconds */
} FileStamp;

FileStamp file_stamp_of(const struct stat *st);
bool file_stamp_equal(FileStamp a, FileStamp b);

/* How far the examination of a file has come. Start it as { 0 }; it holds no resource. */
typedef struct Examination {
    FileStamp stamp;
    Digester digester;
} Examination;

/* As artifact_examine(), but takes no more than a few milliseconds: -EINPROGRESS asks for another call. */
int artifact_examine_step(Examination *examination, int dir_fd, const char *dir, const char *name,
                          Writer writer, Artifact *ret_artifact);
