/* How far one build of a variant has got through its target's corpus.
 *
 * The files of a corpus are put in the order in which they last changed. That goes by their ctime, which the
 * kernel also sets when a file is moved or linked there, and which no program can set back. So one place in
 * that order stands for all the files that have been run. */
#pragma once

#include "base/list.h"
#include "base/strv.h"

#define MARK_BLAME "it fails on most of the corpus, which is left as it is"

typedef struct Place {
    int64_t changed; /* in nanoseconds */
    int64_t inode;   /* orders the files of one instant */
} Place;

typedef struct Mark {
    char *path;
    char *subject; /* the build and the corpus for which it holds */
    Place reached;

    /* After the variant could not run: that campaign does not try it again before that time. */
    int64_t failed_campaign;
    int64_t retry_at;
    bool is_to_blame; /* it ran, but failed on most of the corpus */
} Mark;

/* The caller frees it. */
char *mark_path(const char *state, const char *target, const char *variant);

/* Whether the variant's last check was that campaign's, and found the variant to blame. */
bool mark_blames(const char *path, int64_t campaign_id);

/* A mark that is missing, damaged, or of another build or corpus is at the start. */
Mark mark_read(const char *path, const char *build_stamp, const char *corpus);

/* Returns 0 or a negative errno. */
int mark_write(const Mark *mark);
void mark_done(Mark *mark);

typedef struct CorpusFile {
    char *path;
    Place place;
    bool is_settled; /* no file that comes later can get a place before it, so a mark may move here */
    bool has_failed;
} CorpusFile;

typedef LIST_OF(CorpusFile) CorpusFileList;

/* The inputs of a corpus that lie beyond a mark, in order. Returns 0 or a negative errno. */
int mark_list_beyond(const Mark *mark, const char *corpus, CorpusFileList *files);
void corpus_file_list_done(CorpusFileList *files);

/* Moves the mark over a file that has been run, as have all before it. */
void mark_advance(Mark *mark, const CorpusFile *file);
