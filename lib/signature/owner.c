#include "signature/owner.h"

#include "signature/helper.h"
#include "signature/name.h"
#include "signature/runtime.h"

enum {
    HELPER_DEPTH_MAX = 8, /* of the calls in which a library reports a failure or allocates */
    MESSAGE_LINES_MAX = 3,
    MESSAGE_SIZE_MAX = 8192,
};

/* clang-format off */
/* Each folder in one of these holds somebody else's library. */
static const Span dependency_folders[] = {
    WORD("third_party"), WORD("third-party"), WORD("thirdparty"), WORD("ThirdParty"), WORD("3rdparty"),
    WORD("3rd_party"), WORD("vendor"), WORD("vendored"), WORD("external"), WORD("externals"), WORD("extern"),
    WORD("deps"), WORD("_deps"), WORD("contrib"), WORD("subprojects"), WORD("submodules"),
    WORD("node_modules"), WORD("site-packages"), WORD("dist-packages"), WORD("vcpkg_installed"),
    WORD("buildtrees"), WORD("checkouts"),
};

/* Libraries for any purpose, wherever their sources are. */
static const Span library_namespaces[] = {
    WORD("absl::"), WORD("boost::"), WORD("folly::"), WORD("fmt::"), WORD("spdlog::"), WORD("google::"),
    WORD("gsl::"), WORD("testing::"), WORD("tcmalloc::"), WORD("Eigen::"), WORD("nlohmann::"),
};
/* clang-format on */

static bool is_not_slash(char c) {
    return c != '/';
}

/* The folder of the dependency to which a file belongs. Empty if its path shows none. */
static Span dependency_of(Span file) {
    Span found = { file.at, file.at }, rest = file;
    if (span_is_empty(file))
        return found;
    if (span_take_through(&rest, "/pkg/mod/") && span_take_through(&rest, "@")) /* Go's */
        return (Span){ file.at, rest.at };

    rest = file;
    bool holds_libraries =
        span_take_through(&rest, "/usr/include/") || span_take_through(&rest, "/usr/local/include/") ||
        span_take_through(&rest, "/.conan2/p/") || span_take_through(&rest, "/.conan/data/") ||
        (span_take_through(&rest, "/registry/src/") && span_take_through(&rest, "/"));
    while (!span_is_empty(rest)) {
        const Span part = span_take_while(&rest, is_not_slash);
        if (holds_libraries)
            found.end = part.end;
        holds_libraries = SPAN_MATCHES(part, MATCH_WHOLE, dependency_folders);
        (void) span_take(&rest, "/");
    }
    return found;
}

/* The index of the frame's namespace among library_namespaces, or their number. */
static size_t library_of(const Frame *frame) {
    if (frame->language != LANGUAGE_NATIVE || !span_has(frame->function, "::"))
        return ARRAY_SIZE(library_namespaces);
    const FunctionName name = frame_name(frame);
    size_t i = 0;
    while (i < ARRAY_SIZE(library_namespaces) &&
           !span_matches(name_span(&name), MATCH_START, &library_namespaces[i], 1))
        i++;
    return i;
}

static Span top_folder(Span file) {
    (void) span_take(&file, "/");
    return span_has(file, "/") ? span_before(file, "/") : (Span){ 0 };
}

static bool in_one_tree(Place a, Place b) {
    if (span_starts(a.file, "/") && span_starts(b.file, "/"))
        return span_equals(top_folder(a.file), top_folder(b.file));
    return !place_is_like_glibc(a) || place_is_like_glibc(b);
}

static bool in_one_module(const Frame *a, const Frame *b) {
    /* For a static function, a symboliser gives the source's name in place of the module. */
    if (span_is_empty(a->module) || span_is_empty(b->module))
        return !span_ends(a->place.file, ".cpp.o") && !span_ends(a->place.file, ".c.o");
    return span_equals(span_before(a->module, "+0x"), span_before(b->module, "+0x"));
}

/* Whether frame is of the same program or library as known. */
static bool belongs_with(const Frame *frame, const Frame *known) {
    const size_t library = library_of(frame);
    const Span dependency = dependency_of(frame->place.file);
    if (library < ARRAY_SIZE(library_namespaces) && library != library_of(known))
        return false;
    if (!span_is_empty(dependency) && !span_equals(dependency, dependency_of(known->place.file)))
        return false;
    if (frame->language != LANGUAGE_NATIVE)
        return true;
    if (frame_has_source(frame) != frame_has_source(known))
        return false;
    return frame_has_source(frame) ? in_one_tree(frame->place, known->place) : in_one_module(frame, known);
}

static bool is_candidate(const Frame *frame) {
    return frame->owner != OWNER_RUNTIME && !span_is_empty(frame->function);
}

/* The nearest frame on the way to the failure that has a name and is not the runtime's, or NULL. */
static Frame *callee_of(Frame *frame, const Frame *deepest) {
    while (frame > deepest)
        if (is_candidate(--frame))
            return frame;
    return NULL;
}

/* Marks the runtime's frames, and what they called. Returns the harness, or else the outermost frame that
 * may be the target's, or NULL. */
static Frame *mark_runtime(Frame *deepest, Frame *end) {
    Frame *frame = deepest;
    for (; frame < end; frame++) {
        if (!frame_is_runtime(frame)) {
            if (frame_is_harness(frame))
                break;
            continue;
        }
        frame->owner = OWNER_RUNTIME;
        const Callees callees = runtime_callees(frame);
        for (Frame *callee = deepest; callees != CALLEES_ANY && callee < frame; callee++)
            if (callees == CALLEES_ENDING || !frame_has_source(callee))
                callee->owner = OWNER_RUNTIME;
    }
    if (frame == end)
        return callee_of(end, deepest);
    for (Frame *caller = frame + 1; caller < end; caller++)
        caller->owner = OWNER_RUNTIME;
    return frame;
}

/* Whether place is named in the last lines before the failure, other than those of a stack. */
static bool last_lines_name(const Report *report, Place place) {
    const Span name = place_file_name(place);
    Span text = { report->text.at, report->start };
    if (span_size(text) > MESSAGE_SIZE_MAX)
        text.at = text.end - MESSAGE_SIZE_MAX;
    for (int left = MESSAGE_LINES_MAX; left > 0 && !span_is_empty(text);) {
        Span line = span_trim(span_take_last_line(&text));
        if (span_is_empty(line) || strchr("#@=*", *line.at) || span_starts(line, "SUMMARY: "))
            continue;
        left--;
        for (const char *at; (at = memmem(line.at, span_size(line), name.at, span_size(name)));) {
            line.at = at + span_size(name);
            if ((span_take(&line, ":") || span_take(&line, "(") || span_take(&line, ", line ")) &&
                span_take_count(&line) == place.line)
                return true;
        }
    }
    return false;
}

/* The frame whose check failed, if the message names its file and line; or NULL. Deeper frames only report
 * the failure. */
static Frame *frame_in_message(const Report *report, Frame *deepest, Frame *harness) {
    const Place named = report->failure.origin.place;
    Frame *in_file = NULL;
    int left = 2 * HELPER_DEPTH_MAX;
    for (Frame *frame = deepest; frame <= harness && left > 0; frame++) {
        if (!is_candidate(frame) || frame->place.line == 0 || span_is_empty(place_file_name(frame->place)))
            continue;
        left--;
        if (named.line == 0 && last_lines_name(report, frame->place))
            return frame;
        if (named.line == 0 || !span_equals(place_file_name(named), place_file_name(frame->place)))
            continue;
        if (named.line == frame->place.line)
            return frame;
        in_file = in_file ?: frame; /* a check may span lines */
    }
    return in_file;
}

/* Whether the call leads from one file into another, or may. */
static bool leaves_file(const Frame *caller, const Frame *callee) {
    return !frame_has_source(callee) || !span_equals(caller->place.file, callee->place.file);
}

/* Whether this call enters the library in which the stack ends. Without debugging information, only the
 * namespaces or prefixes of the functions show that. */
static bool enters_library(const Frame *caller, const Frame *callee, const Frame *last) {
    return !frame_has_source(callee) && frames_in_same_scope(callee, last) &&
           !frames_in_same_scope(caller, last);
}

/* A logging or allocation library may lie among the target's own sources. If names suggest one, its frames
 * are changed from the target's to unknown. */
static void mark_helpers_unknown(const ReportedFailure *failure, Frame *deepest, const Frame *entry) {
    const HelperRole role = failure->deliberate ? HELPER_FAILING : HELPER_ALLOCATING;
    const bool aborted = failure->rule == RULE_CALLER;
    const Frame *outermost = NULL, *last = NULL, *callee = NULL;
    int depth = 0;
    for (Frame *frame = deepest; frame <= entry && depth <= HELPER_DEPTH_MAX; frame++) {
        if (!is_candidate(frame))
            continue;
        if (callee && leaves_file(frame, callee) &&
            (frame_has_role(callee, role) || (depth > 1 && frame_may_have_role(callee, role))))
            outermost = callee;
        if (depth > 1 && aborted && !outermost && enters_library(frame, callee, last))
            outermost = callee;
        last = last ?: frame;
        callee = frame;
        depth++;
    }
    for (Frame *frame = deepest; outermost && frame <= outermost; frame++)
        if (frame->owner == OWNER_TARGET)
            frame->owner = OWNER_UNKNOWN;
}

/* A shared library such as glog aborts on behalf of its callers, and may be stripped of all but its exported
 * names. Marks the nameless frames within it as the runtime's. */
static void mark_library_internals(Frame *deepest, const Frame *harness) {
    for (const Frame *frame = deepest; frame < harness; frame++) {
        if (!span_has(frame->module, ".so") || library_of(frame) == ARRAY_SIZE(library_namespaces))
            continue;
        for (Frame *callee = deepest; callee < frame; callee++)
            if (span_is_empty(callee->function) && in_one_module(callee, frame))
                callee->owner = OWNER_RUNTIME;
    }
}

/* The function that the harness called, which is under test wherever its source lies. NULL if it may be a
 * sanitizer's replacement for a function of the C library. */
static Frame *entry_of(Frame *harness, Frame *deepest) {
    Frame *entry = callee_of(harness, deepest);
    if (entry && frame_has_source(harness) && !frame_has_source(entry) && !span_has(entry->module, ".so") &&
        !callee_of(entry, deepest))
        return NULL;
    return entry;
}

static void find_owners(const Report *report, Frame *deepest, Frame *end) {
    const ReportedFailure *failure = &report->failure;
    Frame *harness = mark_runtime(deepest, end);
    if (!harness)
        return;
    /* A lone frame without a source says nothing: the unwinder stopped there, as it does in a static C
     * library that has no unwind tables. */
    if (end - deepest == 1 && !frame_has_source(harness) && !frame_is_harness(harness))
        return;
    if (failure->deliberate)
        mark_library_internals(deepest, harness);
    const Frame *checker = failure->deliberate ? frame_in_message(report, deepest, harness) : NULL;
    for (Frame *frame = deepest; checker && frame < checker; frame++)
        frame->owner = OWNER_RUNTIME;

    const Frame *entry = entry_of(harness, deepest);
    harness->owner = OWNER_TARGET;
    for (Frame *frame = deepest; frame < harness; frame++)
        if (is_candidate(frame) && !frame_is_anonymous(frame) &&
            (belongs_with(frame, harness) || (entry && (frame == entry || belongs_with(frame, entry)))))
            frame->owner = OWNER_TARGET;

    if (!entry || entry->language != LANGUAGE_NATIVE || checker)
        return;
    if (failure->deliberate || failure->kind == KIND_LEAK || failure->kind == KIND_OOM)
        mark_helpers_unknown(failure, deepest, entry);
}

void report_find_owners(Report *report) {
    Frame *const end = report->frames + report->count;
    for (Frame *deepest = report->frames, *next = deepest; deepest < end; deepest = next) {
        while (next < end && next->stack == deepest->stack)
            next++;
        find_owners(report, deepest, next);
    }

    Frame *origin = &report->failure.origin;
    origin->owner = frame_is_runtime(origin) ? OWNER_RUNTIME : OWNER_TARGET;
}
