/* The one failure that a text is about, as the readers find it. All spans borrow from the text. */
#pragma once

#include "event/event.h"
#include "signature/frame.h"

enum {
    REPORT_FRAMES_MAX = 320,
    STACK_FRAMES_MAX = 96,
};

/* A later failure replaces an earlier one, which the program evidently survived, until one is final. */
typedef enum Rank {
    RANK_NONE,
    RANK_NOTICE, /* undefined behaviour, after which a program may go on */
    RANK_CAUSE,  /* an assertion, a panic or an exception: the abort that follows belongs to it */
    RANK_FINAL,
} Rank;

/* What, beside the type and the message, tells two failures apart. */
typedef enum Rule {
    RULE_SITE,      /* the first own frame */
    RULE_CALLER,    /* the first two, since the first often only acts for the second */
    RULE_ASSERTION, /* the function that the message names */
    RULE_PLACE,     /* the line that the message names */
    RULE_CYCLE,     /* the functions that recur */
    RULE_RACE,      /* the sites of two stacks, in either order */
    RULE_LEAK,      /* one of several stacks, whatever their order */
    RULE_HANG,      /* the first own frame alone: the stack holds only calls that never returned */
    RULE_TARGET,    /* nothing: the stack is wherever the engine happened to look */
} Rule;

typedef struct Failure {
    Rank rank;
    Kind kind;
    Rule rule;
    Span type;
    Span access;     /* READ or WRITE */
    Span message;    /* the part that holds for every input */
    bool masked;     /* the message's numbers come from the input */
    bool deliberate; /* the program chose to end, perhaps through a library that does so for others too */
    Span remark;     /* for the title only */
    Frame origin;    /* the function and place that the message names */
    bool unnamed;    /* its type is still to come */
    bool by_ending;  /* only the way in which the run ended shows it */
    Span clue;       /* a last resort where there is no stack */
} Failure;

typedef struct Report Report;

/* Returns whether the line, which is trimmed, was its own. */
typedef bool Reader(Report *report, Span line);

struct Report {
    Span text; /* what counts of the text: all since the last restart */
    Failure failure;
    const char *start; /* of the line that announced it */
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
void report_begin(Report *report, const Failure *failure, Reader *body);
void report_begin_stack(Report *report);
void report_add_frame(Report *report, Frame frame);
bool report_ahead_has(const Report *report, const char *text);

/* Each recognises the lines that announce its failures. */
Reader report_sanitizer, report_undefined, report_assertion, report_terminate;
Reader report_rust, report_zig, report_go, report_java, report_python;
Reader report_node, report_glibc, report_hang, report_signal;

/* From the words after "Sanitizer: ". */
Failure failure_of_sanitizer(Span text);

/* How a line starts that announces a failure, and a sanitizer's words for the same. */
typedef struct Synonym {
    const char *start;
    const char *words;
} Synonym;

/* Begins the failure that line announces, if it is among synonyms, which end with { 0 }. The abort that
 * follows will belong to it. */
bool report_begin_synonym(Report *report, Span line, const Synonym *synonyms, Reader *body);

/* The body of whatever has its stack printed by a sanitizer. */
Reader report_native_stack;
