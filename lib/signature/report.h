/* Finds the one failure that a target's output is about, and its stacks. There is a reader for each form of
 * report. All spans borrow from the text. */
#pragma once

#include "event/event.h"
#include "signature/frame.h"

/* The type of every failure that UBSan reports. */
#define UNDEFINED_BEHAVIOUR "undefined behaviour"

enum {
    REPORT_FRAMES_MAX = 320,
    STACK_FRAMES_MAX = 96,
};

/* How surely a failure ended the program. A later failure replaces an earlier one, which the program
 * evidently survived. Only a final one is never replaced. */
typedef enum Rank {
    RANK_NONE,
    RANK_NOTICE, /* undefined behaviour, after which a program may go on */
    RANK_CAUSE,  /* an assertion, a panic or an exception: the abort that follows belongs to it */
    RANK_FINAL,
} Rank;

/* Which part of the report goes into the key, beside the failure's type and message. */
typedef enum Rule {
    RULE_SITE,      /* the first own frame */
    RULE_CALLER,    /* the first two own frames, since the first is often only a helper */
    RULE_ASSERTION, /* the function that the message names */
    RULE_PLACE,     /* the line that the message names */
    RULE_CYCLE,     /* the functions that recur */
    RULE_RACE,      /* the sites of two stacks, in either order */
    RULE_LEAK,      /* one of several stacks, whatever their order */
    RULE_HANG,      /* the first own frame alone: the stack holds only calls that never returned */
    RULE_TARGET,    /* the target's name: the stack is just where the engine interrupted it */
} Rule;

typedef struct ReportedFailure {
    Rank rank;
    Kind kind;
    Rule rule;
    Span type;
    Span access;     /* READ or WRITE */
    Span message;    /* without the parts that depend on the input */
    bool masked;     /* the message's numbers come from the input */
    bool deliberate; /* the program ended itself, perhaps through a library that others call too */
    Span remark;     /* for the title only */
    Span sequel;     /* for the title only: what follows the message or the remark */
    Frame origin;    /* the function and place that the message names */
    bool unnamed;    /* the line with its type has not been read yet, as in a Python traceback */
    bool by_ending;  /* the target printed nothing of it; only fuzz-triage's last line shows it */
    Span clue;       /* goes into the key as a last resort, if there is no stack */
} ReportedFailure;

typedef struct Report Report;

/* Is given a trimmed line. Returns whether it has recognised and used that line. */
typedef bool Reader(Report *report, Span line);

struct Report {
    Span text; /* all that follows the last SIGNATURE_RESTART */
    ReportedFailure failure;
    const char *start; /* of the line that announced the failure */
    Reader *body;      /* takes the lines that follow; NULL once the stack has ended */
    bool cut;          /* the stack ran to the end of the text */
    unsigned stacks;
    size_t depth; /* of the last stack */
    size_t count;
    Span previous; /* the last line that was not blank, */
    Span line;     /* the one being read, */
    Span rest;     /* and those to come */
    Frame frames[REPORT_FRAMES_MAX];
};

void report_read(Span text, Report *ret_report);

/* For the readers. */
void report_begin(Report *report, const ReportedFailure *failure, Reader *body);
void report_begin_stack(Report *report);
void report_add_frame(Report *report, Frame frame);
bool report_ahead_has(const Report *report, const char *text);

/* Each recognises the lines that announce its failures. */
Reader report_sanitizer, report_undefined, report_assertion, report_terminate;
Reader report_rust, report_zig, report_go, report_java, report_python;
Reader report_node, report_glibc, report_hang, report_signal;

/* Makes a failure from the words that follow "Sanitizer: ". */
ReportedFailure failure_of_sanitizer(Span text);

/* Another program's name for a sanitizer's failure: how its line starts, and the sanitizer's words for the
 * same. */
typedef struct Synonym {
    const char *start;
    const char *words;
} Synonym;

/* Begins the failure that line announces, if it is among synonyms, which end with { 0 }. The abort that
 * follows will belong to it. */
bool report_begin_synonym(Report *report, Span line, const Synonym *synonyms, Reader *body);

/* Reads a stack in the sanitizers' format, whichever reader began the failure. */
Reader report_native_stack;
