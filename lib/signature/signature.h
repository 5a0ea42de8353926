/* Makes a signature from a failure's report: the id and the title of its bug. fuzz-triage(1) gives the
 * rules. */
#pragma once

#include "base/error.h"
#include "differential/answers.h"
#include "event/event.h"

/* Raised whenever some report would get another id than before. */
#define SIGNATURE_VERSION 2

/* Starts the line that says how a run ended: "hung", SIGNATURE_OUT_OF_MEMORY, or words such as
 * "exit status 3". */
#define SIGNATURE_ENDING "fuzz-triage: the run ended: "
#define SIGNATURE_OUT_OF_MEMORY "out of memory"

/* Starts a line that marks a restart. All output before it is ignored. */
#define SIGNATURE_RESTART "fuzz-exec: starting again"

/* The lines above the stacks that fuzz-trace(1) prints. A name such as "SEGV" stands between
 * SIGNATURE_SIGNAL and SIGNATURE_SIGNAL_IN. */
#define SIGNATURE_HUNG_IN "fuzz-trace: hung in:"
#define SIGNATURE_SIGNAL "fuzz-trace: signal "
#define SIGNATURE_SIGNAL_IN " in:"

enum {
    SIGNATURE_ID_SIZE = 16
};

typedef struct SignatureOptions {
    /* The target's name, or NULL. It goes into the key only if the stack cannot tell bugs apart, so a bug
     * that two targets reach has one id. */
    const char *target;
    /* A POSIX extended regular expression, tried on each line. The first group of its last match,
     * or that whole match, is an extra key. May be NULL; one that does not compile is ignored. */
    const char *pattern;
    /* The run was ended as hung: it is a timeout unless the text shows another failure. */
    bool hung;
    /* The pattern of the target's dialect for a mismatch, or NULL for bitcoinfuzz's forms. */
    const char *mismatch;
} SignatureOptions;

/* What sort of failure it is. This tells whether two builds that give different reports may see one fault. */
typedef enum Nature {
    NATURE_OTHER,
    NATURE_SIGNAL,      /* a signal such as SEGV, which the program did not ask for */
    NATURE_NULL_SIGNAL, /* the same, known to come from a null pointer */
    NATURE_DAMAGE,      /* the C library has found the heap or the stack damaged, by some earlier write */
    NATURE_BAD_ACCESS,  /* a sanitizer has seen an access out of bounds, which is not known to be a write */
    NATURE_CORRUPTION,  /* a sanitizer has seen a bad write, or a use of freed memory */
    NATURE_EXHAUSTION,  /* of time, memory or stack */
} Nature;

/* The strings are the target's text: make them printable before they reach a terminal. */
typedef struct Signature {
    bool found; /* the text shows a failure; if not, it still has a weak id and a title */
    char id[SIGNATURE_ID_SIZE + 1];
    /* Finer than the id, and good for one build only: it also holds the exact positions of the frames,
     * symbolised or not. Empty if the report has too little to tell bugs apart. */
    char site[SIGNATURE_ID_SIZE + 1];
    char *title; /* one line of UTF-8 */
    Kind kind;
    bool weak;     /* the report said too little, so its bug may have other ids too */
    bool no_cause; /* it names only how the process ended: by a deadly signal, or an exit */
    char *shape;   /* of a differential finding or a pattern's match: a class of results; or NULL */
    char *results; /* of a differential finding: the modules and their results as printed; or NULL */
    char *file;    /* the place of the first own frame, or NULL and ABSENT */
    int64_t line;
    char *function; /* of that frame, or NULL */
    char *failure;  /* the part of the id's key that says what went wrong; or NULL */
    char *location; /* the part of the id's key that says where: functions, and a helper's callers; or NULL */
    Strv functions; /* the functions in that */
    Strv callers;   /* the next few own frames, each as its file's name, a colon and its line */
    const char *undefined; /* the family of a failure that UBSan reports, as in family.h; or NULL */
    Nature nature;
    Severity severity;

    /* The id and the shape that follow from the target's output alone, as they would from an engine's report.
     * They differ from id and shape only if there are suspects. The site is always made from these. */
    char printed_id[SIGNATURE_ID_SIZE + 1];
    char *printed_shape;

    /* Of a differential finding. */
    bool is_mismatch;
    char *message;                       /* its fixed words; may be empty */
    char subject[SIGNATURE_ID_SIZE + 1]; /* with suspects: a digest of the id's key without them */
    Strv pair;                           /* the modules that it names */
    Strv pair_results;                   /* and their results as printed, each only to its first newline */
    json_t *answers;                     /* the table with which the report ends, or NULL */
    Vote vote;                           /* has no suspects unless the table explains the mismatch */
} Signature;

static inline bool signature_has_suspects(const Signature *signature) {
    return signature->vote.suspects.count > 0;
}

static inline bool signature_is_tie(const Signature *signature) {
    return signature_has_suspects(signature) && signature->vote.majority == 0;
}

/* Takes any bytes, and never fails. options may be NULL. */
Signature signature_of(const char *report, size_t size, const SignatureOptions *options);
/* The lines of a report that announce its failure, and then the first of the target's own frames. */
Strv signature_brief(const char *report);

void signature_done(Signature *signature);
