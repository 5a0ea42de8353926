#include "signature/signature.h"

#include <regex.h>
#include <sha2.h>

#include "base/text.h"
#include "lines/terminal.h"
#include "signature/brief.h"
#include "signature/family.h"
#include "signature/log-prefix.h"
#include "signature/message.h"
#include "signature/mismatch.h"
#include "signature/name.h"
#include "signature/nature.h"
#include "signature/owner.h"
#include "signature/rule.h"
#include "signature/severity.h"
#include "signature/suspects.h"

enum {
    CALLERS_MAX = 3,
    PHRASE_SIZE_MAX = 100,
    TITLE_SIZE_MAX = 300,
    RESULTS_SIZE_MAX = 8192,
    PATTERN_LINE_SIZE_MAX = 4096,
    UNKNOWN_SIZE_MAX = 4096,
};

/* UTF-8, of at most limit bytes before it is repaired. */
static char *text_of(Span span, size_t limit) {
    span = span_head(span, limit);
    return span_is_empty(span) ? xstrdup("") : utf8_repair(span.at, span_size(span));
}

static Span span_of_buffer(const Buffer *buffer) {
    return span_of(buffer_text(buffer), buffer->size);
}

/* Adds words to the title, and sequel if it carries on from them. */
static void add_to_title(BugKey *key, const char *separator, Span words, bool masked, Span sequel) {
    CLEANUP(buffer_done) Buffer phrase = { 0 };
    if (span_is_empty(words))
        return;
    if (masked)
        message_mask(words, &phrase);
    else
        buffer_append(&phrase, words.at, span_size(words));
    if (sequel.at == words.end)
        message_mask(sequel, &phrase);
    AUTO_FREE char *brief = text_shorten(buffer_text(&phrase), PHRASE_SIZE_MAX);
    buffer_printf(&key->title, "%s%s", separator, brief);
}

static void add_to_key(BugKey *key, Span words, bool masked) {
    CLEANUP(buffer_done) Buffer mask = { 0 };
    if (masked)
        message_mask(words, &mask);
    key_add(key, masked ? span_of_buffer(&mask) : words);
}

/* Adds words to both the key and the title. */
static void add_phrase(BugKey *key, const char *separator, Span words, bool masked) {
    add_to_key(key, words, masked);
    add_to_title(key, separator, words, masked, (Span){ 0 });
}

/* Whether the C++ library threw the exception, in words that differ from one library to the next. */
static bool library_threw(const Report *report) {
    for (size_t i = report->count; i > 1; i--)
        if (span_has(report->frames[i - 2].function, "__cxa_throw"))
            return report->frames[i - 1].owner == OWNER_RUNTIME;
    return false;
}

/* A type without the namespaces and tags in which C++ libraries keep their versions. */
static void add_type(BugKey *key, Span type) {
    CLEANUP(buffer_done) Buffer plain = { 0 };
    for (type = span_before(type, "[abi:"); !span_is_empty(type);)
        if (!span_take(&type, "__1::") && !span_take(&type, "__cxx11::") && !span_take(&type, "__fs::"))
            buffer_append(&plain, type.at++, 1);
    add_phrase(key, "", span_of_buffer(&plain), false);
}

/* UBSan's message is cut before its quoted type. The words that led to the type stay in the key, but would
 * make no sense in the title. */
static void drop_words_before_type(Buffer *title) {
    static const char *const endings[] = { " of type", " for type", " in type", " from type" };
    for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
        if (span_ends(span_of_buffer(title), endings[i]))
            buffer_erase(title, title->size - strlen(endings[i]), strlen(endings[i]));
}

/* Returns the offset in the key's text at which the location begins. */
static size_t add_failure(BugKey *key, const Report *report, bool has_target) {
    const ReportedFailure *failure = &report->failure;
    add_type(key, failure->type);
    add_phrase(key, " ", failure->access, false);
    if (!span_starts(failure->type, "std::") || !library_threw(report)) {
        add_to_key(key, failure->message, failure->masked);
        add_to_title(key, ": ", failure->message, failure->masked, failure->sequel);
    }
    if (span_is(failure->type, UNDEFINED_BEHAVIOUR))
        drop_words_before_type(&key->title);
    if (failure->remark.at != failure->message.at)
        add_to_title(key, ": ", failure->remark, true, failure->sequel);
    const size_t description_size = key->text.size;
    rule_add_location(key, report, has_target);

    /* Families are not merged in the harness or in a weak key, where two different faults could easily have
     * the same location. */
    const char *family = key->weak || key->per_target ? NULL : family_of(failure);
    if (!family)
        return description_size;
    Buffer text = { 0 };
    buffer_printf(&text, "%s\n", family);
    const size_t family_size = text.size;
    buffer_append(&text, key->text.data + description_size, key->text.size - description_size);
    buffer_done(&key->text);
    key->text = text;
    return family_size;
}

/* Adds the position of the failure to the site of a mismatch. A fork worker's log covers many inputs, so the
 * mismatch may have been printed by an earlier one that did not crash. A later crash elsewhere must not get
 * the site of that mismatch. */
static void add_mismatch_site(BugKey *key, const Report *report, bool has_target) {
    CLEANUP(key_done) BugKey failure = { 0 };
    if (report->failure.rank > RANK_NONE)
        (void) add_failure(&failure, report, has_target);
    buffer_printf(&key->positions, "mismatch\n%s", buffer_text(&failure.positions));
}

static void add_mismatch(BugKey *key, const Mismatch *mismatch, const Report *report, bool has_target) {
    add_phrase(key, "", SPAN("mismatch"), false);
    add_phrase(key, " between ", mismatch->answers[0].module, false);
    add_phrase(key, " and ", mismatch->answers[1].module, false);
    add_phrase(key, ": ", mismatch->message, true);
    key->per_target = true;
    add_mismatch_site(key, report, has_target);
    key->place = report->failure.origin.place;
    if (!has_target && span_is_empty(mismatch->message)) {
        const FunctionName name = frame_name(&report->failure.origin);
        key_add(key, name_span(&name));
    }
}

static void add_unknown(BugKey *key, Span text) {
    if (span_size(text) > UNKNOWN_SIZE_MAX)
        text.at = text.end - UNKNOWN_SIZE_MAX;
    add_phrase(key, "", SPAN("no failure recognised"), false);
    message_mask(text, &key->text);
    key->weak = true;
}

/* Returns the shape of the last line that matches, or NULL. */
static char *add_pattern(BugKey *key, Span text, const char *pattern) {
    regex_t regex;
    char *shape = NULL;
    if (regcomp(&regex, pattern, REG_EXTENDED) != 0)
        return NULL;
    while (!shape && !span_is_empty(text)) {
        AUTO_FREE char *line = text_of(terminal_trim(span_take_last_line(&text)), PATTERN_LINE_SIZE_MAX);
        regmatch_t matches[2];
        if (regexec(&regex, line, ARRAY_SIZE(matches), matches, 0) != 0)
            continue;
        const regmatch_t match = matches[matches[1].rm_so >= 0];
        add_phrase(key, ": ", (Span){ line + match.rm_so, line + match.rm_eo }, false);

        CLEANUP(buffer_done) Buffer mask = { 0 };
        message_mask((Span){ line + matches[0].rm_so, line + matches[0].rm_eo }, &mask);
        shape = text_of(span_of_buffer(&mask), PHRASE_SIZE_MAX);
    }
    regfree(&regex);
    return shape;
}

static bool names_no_cause(const ReportedFailure *failure) {
    return span_is(failure->type, "deadly signal") || span_starts(failure->type, "exit");
}

/* A memory error after the results were printed is a bug of its own. */
static bool may_be_mismatch(const ReportedFailure *failure) {
    return failure->rank == RANK_NONE || failure->rule == RULE_ASSERTION || names_no_cause(failure) ||
           span_starts(failure->type, "signal ");
}

static bool find_mismatch(const Report *report, const char *pattern, Mismatch *ret_mismatch) {
    if (pattern)
        return mismatch_match(report->text, pattern, ret_mismatch);
    return may_be_mismatch(&report->failure) && mismatch_find(report->text, ret_mismatch);
}

static void describe_mismatch(Signature *signature, const Mismatch *mismatch) {
    CLEANUP(buffer_done) Buffer message = { 0 };
    AUTO_FREE char *shape = mismatch_shape(mismatch);

    message_mask(mismatch->message, &message);
    signature->found = signature->is_mismatch = true;
    signature->shape = mismatch->has_results ? utf8_repair(shape, strlen(shape)) : NULL;
    signature->results = text_of(mismatch->printed, RESULTS_SIZE_MAX);
    signature->message = text_of(span_of_buffer(&message), PHRASE_SIZE_MAX);
    for (size_t i = 0; i < ARRAY_SIZE(mismatch->answers); i++)
        if (!span_is_empty(mismatch->answers[i].module)) {
            strv_take(&signature->pair, text_of(mismatch->answers[i].module, SIZE_MAX));
            strv_take(&signature->pair_results, text_of(mismatch->answers[i].result, RESULTS_SIZE_MAX));
        }
}

static void digest_into(char id[SIGNATURE_ID_SIZE + 1], const Buffer *text) {
    char digest[SHA256_DIGEST_STRING_LENGTH];
    (void) SHA256Data((const uint8_t *) text->data, text->size, digest);
    memcpy(id, digest, SIGNATURE_ID_SIZE);
}

static void set_title(Signature *signature, const Buffer *title) {
    AUTO_FREE char *whole = text_of(span_of_buffer(title), title->size);
    str_replace(&signature->title, text_shorten(whole, TITLE_SIZE_MAX));
    for (char *c = signature->title; *c; c++)
        if ((unsigned char) *c < ' ')
            *c = ' ';
}

static void finish(Signature *signature, BugKey *key, const char *target) {
    if (target && (key->weak || key->per_target)) {
        buffer_printf(&key->text, "\n%s", target);
        buffer_printf(&key->title, " (%s)", target);
    }
    digest_into(signature->id, &key->text);
    if (key->positions.size > 0) {
        buffer_printf(&key->positions, "%s\n%s", signature->id, signature->shape ?: "");
        digest_into(signature->site, &key->positions);
    }

    set_title(signature, &key->title);
    memcpy(signature->printed_id, signature->id, sizeof signature->id);
    signature->printed_shape = xstrdup(signature->shape);
    signature->weak = key->weak;
    signature->file = span_is_empty(key->place.file) ? NULL : text_of(key->place.file, PATH_MAX);
    signature->line = signature->file && key->place.line > 0 ? key->place.line : ABSENT;
}

/* The pair that the target prints depends on which modules answered, so the id is made from the suspects
 * instead. */
static void sign_by_suspects(Signature *signature, Span text, const SignatureOptions *given) {
    CLEANUP(key_done) BugKey key = { 0 };

    suspects_title(signature, &key.title);
    buffer_printf(&key.text, "%s\n", signature->message);
    if (given->pattern)
        free(add_pattern(&key, text, given->pattern));
    buffer_printf(&key.text, "\n%s\nsuspects\n", given->target ?: "");
    digest_into(signature->subject, &key.text);
    STRV_FOREACH (module, &signature->vote.suspects)
        buffer_printf(&key.text, "%s\n", module);
    if (given->target && signature->message[0] == '\0')
        buffer_printf(&key.title, " (%s)", given->target);
    digest_into(signature->id, &key.text);
    set_title(signature, &key.title);
    str_replace(&signature->shape, suspects_shape(signature));
}

static Strv callers_of(Stack stack) {
    Strv callers = { 0 };

    (void) stack_take_own(&stack);
    for (const Frame *frame; callers.count < CALLERS_MAX && (frame = stack_take_own(&stack));) {
        AUTO_FREE char *file = text_of(place_file_name(frame->place), PATH_MAX);
        strv_addf(&callers, "%s:%lld", file, (long long) frame->place.line);
    }
    return callers;
}

/* Reads a report without a terminal's escapes and a log's prefixes. ret_parsed may borrow from both buffers.
 */
static void read_plain(Span text, Buffer *plain, Buffer *bare, Report *ret_parsed) {
    if (terminal_has_escapes(text)) {
        (void) terminal_strip_escapes(text, plain);
        text = span_of_buffer(plain);
    }
    report_read(log_prefix_strip(text, OTHER_SERVICES_DROP, bare), ret_parsed);
}

Strv signature_brief(const char *report) {
    CLEANUP(buffer_done) Buffer plain = { 0 }, bare = { 0 };
    Report parsed;

    read_plain(span_of(report, strlen(report)), &plain, &bare, &parsed);
    report_find_owners(&parsed);
    return brief_of(&parsed);
}

Signature signature_of(const char *report, size_t size, const SignatureOptions *options) {
    const SignatureOptions given = options ? *options : (SignatureOptions){ 0 };
    json_t *answers = answers_take(report, &size);
    CLEANUP(buffer_done) Buffer plain = { 0 };
    CLEANUP(buffer_done) Buffer bare = { 0 };
    CLEANUP(key_done) BugKey key = { 0 };
    Report parsed;

    read_plain(span_of(size > 0 ? report : "", size), &plain, &bare, &parsed);
    const Span text = parsed.text;
    if (given.hung && parsed.failure.rank <= RANK_NOTICE)
        report_read(SPAN(SIGNATURE_ENDING "hung"), &parsed);
    report_find_owners(&parsed);
    const Frame *own = stack_first_own(stack_of(&parsed, 1));
    Signature signature = { .found = parsed.failure.rank > RANK_NONE,
                            .kind = parsed.failure.kind,
                            .function = own ? xstrdup(frame_name(own).text) : NULL,
                            .callers = callers_of(stack_of(&parsed, 1)),
                            .nature = nature_of(&parsed),
                            .undefined = span_is(parsed.failure.type, UNDEFINED_BEHAVIOUR)
                                             ? family_of(&parsed.failure)
                                             : NULL,
                            .answers = answers };

    Mismatch mismatch;
    if (find_mismatch(&parsed, given.mismatch, &mismatch)) {
        add_mismatch(&key, &mismatch, &parsed, given.target);
        describe_mismatch(&signature, &mismatch);
    } else if (signature.found) {
        const size_t location_at = add_failure(&key, &parsed, given.target);
        signature.failure = xstrndup(buffer_text(&key.text), location_at);
        signature.location = xstrdup(buffer_text(&key.text) + location_at);
        strv_extend(&signature.functions, &key.functions);
        signature.no_cause = names_no_cause(&parsed.failure);
    } else {
        add_unknown(&key, text);
    }

    /* Implementations that disagree can be played off against each other. */
    signature.severity = signature.is_mismatch ? SEVERITY_MEDIUM : severity_of(&parsed, signature.nature);
    if (parsed.cut && key.weak)
        buffer_clear(&key.positions);

    AUTO_FREE char *shape = given.pattern ? add_pattern(&key, text, given.pattern) : NULL;
    if (!signature.shape)
        signature.shape = TAKE(shape);
    finish(&signature, &key, given.target);
    signature.vote = suspects_find(&signature);
    if (signature_has_suspects(&signature))
        sign_by_suspects(&signature, text, &given);
    return signature;
}

void signature_done(Signature *signature) {
    free(signature->title);
    free(signature->shape);
    free(signature->results);
    free(signature->file);
    free(signature->function);
    free(signature->failure);
    free(signature->location);
    strv_done(&signature->functions);
    strv_done(&signature->callers);
    free(signature->printed_shape);
    free(signature->message);
    strv_done(&signature->pair);
    strv_done(&signature->pair_results);
    json_decref(signature->answers);
    vote_done(&signature->vote);
    *signature = (Signature){ .line = ABSENT };
}
