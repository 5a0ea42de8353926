/* Reads what sanitizers and libFuzzer print. */
#include "signature/message.h"
#include "signature/report.h"

typedef struct Type {
    Span start; /* of what follows "Sanitizer: " or "libFuzzer: " */
    Span name;
    Kind kind;
    Rule rule;
} Type;

/* A type that is not listed keeps the sanitizer's name for it, and has RULE_SITE. */
static const Type types[] = {
    { WORD("deadly signal"), WORD("deadly signal"), KIND_CRASH, RULE_CALLER },
    { WORD("ABRT"), WORD("deadly signal"), KIND_CRASH, RULE_CALLER },
    { WORD("ILL"), WORD("deadly signal"), KIND_CRASH, RULE_CALLER },
    { WORD("TRAP"), WORD("deadly signal"), KIND_CRASH, RULE_CALLER },
    { WORD("fuzz target exited"), WORD("exit"), KIND_CRASH, RULE_CALLER },
    { WORD("fuzz target overwrites"), WORD("overwritten input"), KIND_CRASH, RULE_TARGET },
    { WORD("stack-overflow"), WORD("stack-overflow"), KIND_CRASH, RULE_CYCLE },
    { WORD("attempting double-free"), WORD("double-free"), KIND_CRASH, RULE_CALLER },
    { WORD("attempting free"), WORD("bad-free"), KIND_CRASH, RULE_CALLER },
    { WORD("attempting to call"), WORD("bad-pointer"), KIND_CRASH, RULE_CALLER },
    { WORD("data race"), WORD("data race"), KIND_CRASH, RULE_RACE },
    { WORD("lock-order-inversion"), WORD("lock-order-inversion"), KIND_CRASH, RULE_RACE },
    { WORD("detected memory leaks"), WORD("leak"), KIND_LEAK, RULE_LEAK },
    { WORD("timeout"), WORD("timeout"), KIND_TIMEOUT, RULE_TARGET },
    { WORD("out-of-memory (used"), WORD("out-of-memory"), KIND_OOM, RULE_TARGET },
    { WORD("hard rss limit"), WORD("out-of-memory"), KIND_OOM, RULE_TARGET },
    { WORD("out-of-memory"), WORD("out-of-memory"), KIND_OOM, RULE_SITE },
    { WORD("out of memory"), WORD("out-of-memory"), KIND_OOM, RULE_SITE },
    { WORD("allocator is out of memory"), WORD("out-of-memory"), KIND_OOM, RULE_SITE },
    { WORD("requested allocation size"), WORD("out-of-memory"), KIND_OOM, RULE_SITE },
};

static bool end_stack(Report *report) {
    report->body = NULL;
    return true;
}

static bool wants_another_stack(const Report *report) {
    const Rule rule = report->failure.rule;
    if (rule == RULE_LEAK) /* while there is room for a whole one */
        return report->count + STACK_FRAMES_MAX <= REPORT_FRAMES_MAX;
    return report->stacks == 0 || (rule == RULE_RACE && report->stacks < 2);
}

static bool read_frame(Report *report, Span line) {
    /* Another thread may have left its line unfinished. */
    const bool numbered = span_take(&line, "#") || span_take_through(&line, "    #");
    const int64_t index = numbered ? span_take_count(&line) : ABSENT;
    if (index == ABSENT || !span_take(&line, " "))
        return false;
    if (index == 0 && !wants_another_stack(report))
        return end_stack(report);
    if (index == 0)
        report_begin_stack(report);
    if (report->depth < STACK_FRAMES_MAX)
        report_add_frame(report, frame_parse(span_trim(line)));
    else if (!wants_another_stack(report))
        return end_stack(report);
    return true;
}

bool report_native_stack(Report *report, Span line) {
    ReportedFailure *failure = &report->failure;
    if (read_frame(report, line))
        return true;
    if (span_starts(line, "SUMMARY: ")) {
        if (span_has(line, " in ") && failure->kind == KIND_CRASH && failure->rank == RANK_FINAL)
            failure->clue = span_after_last(line, '/');
        return end_stack(report);
    }
    if (span_is(line, "<empty stack>") || (span_starts(line, "Indirect leak") && report->count > 0) ||
        (span_is_empty(line) && !wants_another_stack(report)))
        return end_stack(report);

    if (report->count == 0 && failure->rule == RULE_SITE) {
        (void) span_take_through(&line, "is caused by a ");
        if (span_starts(line, "READ ") || span_starts(line, "WRITE "))
            failure->access = span_before(line, " ");
    }
    /* libFuzzer prints the input that timed out before the stack. */
    return failure->kind == KIND_TIMEOUT;
}

/* The last digits of an address, which randomisation leaves alone. */
static Span page_offset(Span line) {
    if (!span_take_through(&line, "pc 0x"))
        return (Span){ 0 };
    const Span address = span_take_while(&line, is_word);
    return span_size(address) > 3 ? (Span){ address.end - 3, address.end } : address;
}

ReportedFailure failure_of_sanitizer(Span text) {
    ReportedFailure failure = { .rank = RANK_FINAL, .clue = page_offset(text) };
    failure.type = message_stem(span_before(span_before(text, " on "), " at "));
    if (span_is_empty(failure.type))
        failure.type = SPAN("sanitizer error");
    for (size_t i = 0; i < ARRAY_SIZE(types); i++)
        if (span_matches(text, MATCH_START, &types[i].start, 1)) {
            failure.type = types[i].name;
            failure.kind = types[i].kind;
            failure.rule = types[i].rule;
            break;
        }
    failure.deliberate = span_is(failure.type, "deadly signal") || span_is(failure.type, "exit");
    return failure;
}

/* Whether an abort or an exit is just the result of the failure that was already reported, and not a new
 * one. */
static bool follows_failure(const Report *report) {
    if (report->failure.rank != RANK_NOTICE)
        return report->failure.rank == RANK_CAUSE;
    if (report_ahead_has(report, "__ubsan_handle_"))
        return true;
    /* Without symbols, the stack cannot show whether UBSan aborted. If it did, the abort directly follows its
     * summary. */
    return span_starts(report->previous, "SUMMARY: UndefinedBehaviorSanitizer") &&
           !report_ahead_has(report, " in fuzzer::") && !report_ahead_has(report, " in LLVMFuzzer") &&
           !report_ahead_has(report, " in main");
}

bool report_sanitizer(Report *report, Span line) {
    if (span_starts(line, "ALARM: working on the last Unit")) {
        line = SPAN("timeout");
    } else {
        if (!span_take_through(&line, "ERROR: ") && !span_take_through(&line, "WARNING: "))
            return false;
        const Span tool = span_take_while(&line, is_letter);
        if (!(span_ends(tool, "Sanitizer") || span_is(tool, "libFuzzer")) || !span_take(&line, ": "))
            return false;
    }

    ReportedFailure failure = failure_of_sanitizer(line);
    if (failure.deliberate && follows_failure(report)) {
        report->failure.rank = RANK_FINAL;
        report->body = report->count == 0 ? report_native_stack : NULL;
        return true;
    }
    if (failure.deliberate) /* the address is the C library's */
        failure.clue = message_stem(report->previous);
    report_begin(report, &failure, report_native_stack);
    return true;
}

bool report_undefined(Report *report, Span line) {
    Span message = line;
    if (!span_take_through(&message, ": runtime error: "))
        return false;
    const Span where = span_after_last(span_before(line, ": runtime error: "), ' ');
    const Place place = place_parse(where);
    if (place.line == 0 && !span_has(where, "<unknown>") && !span_has(where, "+0x"))
        return false; /* Go's */
    /* The message is cut before the quoted type, which compilers spell in different ways. */
    report_begin(report,
                 &(ReportedFailure){ .rank = RANK_NOTICE,
                                     .type = SPAN(UNDEFINED_BEHAVIOUR),
                                     .message = span_trim(span_before(message, "'")),
                                     .masked = true,
                                     .origin.place = place },
                 report_native_stack);
    return true;
}

bool report_begin_synonym(Report *report, Span line, const Synonym *synonyms, Reader *body) {
    while (synonyms->start && !span_starts(line, synonyms->start))
        synonyms++;
    if (!synonyms->start)
        return false;
    ReportedFailure failure = failure_of_sanitizer(span_of(synonyms->words, strlen(synonyms->words)));
    failure.rank = RANK_CAUSE;
    report_begin(report, &failure, body);
    return true;
}
