/* The rules, on texts written for each. tests/cli/fuzz-triage.bats has the recorded reports. */
#include "signature/signature.h"

#include "signature/excerpt.h"
#include "signature/name.h"
#include "unit.h"

#define OVERFLOW "==1==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x1 at pc 0x5123\n"
#define DEADLY "==1== ERROR: libFuzzer: deadly signal\n"
#define FRAME(n, function, place) "    #" #n " 0x55 in " function " /src/" place "\n"
#define HARNESS(n) FRAME(n, "LLVMFuzzerTestOneInput", "fuzz.c:9:3") "\n"
#define ASSERT(line, expression) "t: a.c:" #line ": int f(int): Assertion `" expression "' failed.\n"
#define LISTED(message, a, x, b, y)                                                                          \
    message "\nModule: " a "\nResult: " x "\nModule: " b "\nResult: " y "\n" ASSERT(35, "false")
#define ANNOUNCED(a, x, b, y)                                                                                \
    "Input: " x "\nMISMATCH DETECTED between " a " and " b "!\n  " a ": " x "\n  " b ": " y                  \
    "\n" ASSERT(9, "false")
#define LEAKS "==1==ERROR: LeakSanitizer: detected memory leaks\n\n"
#define LEAK(function) "Direct leak of 1 byte(s)\n" FRAME(0, function, "a.c:1") HARNESS(1)
#define UNDEFINED "a.c:3:4: runtime error: division by zero\nSUMMARY: UndefinedBehaviorSanitizer: x\n"
#define TIMEOUT "==1== ERROR: libFuzzer: timeout after 3 seconds\n"

typedef struct Pair {
    const char *why;
    const char *a;
    const char *b;
} Pair;

static Signature sign(const char *text, SignatureOptions options) {
    return signature_of(text, strlen(text), &options);
}

static bool same_id(const char *a, SignatureOptions for_a, const char *b, SignatureOptions for_b) {
    CLEANUP(signature_done) Signature first = sign(a, for_a), second = sign(b, for_b);
    assert_true(first.found && second.found);
    return streq(first.id, second.id);
}

static void check_pairs(const Pair *pairs, size_t count, bool same) {
    const SignatureOptions options = { .target = "t" };
    for (size_t i = 0; i < count; i++)
        if (same_id(pairs[i].a, options, pairs[i].b, options) != same)
            fail_msg("%s", pairs[i].why);
}

static void one_bug_has_one_id(void **state) {
    static const Pair pairs[] = {
        { "lines and folders move", OVERFLOW FRAME(0, "f", "a.c:1:2"),
          OVERFLOW FRAME(0, "f", "my dir/a.c:8") },
        { "an assert moves", ASSERT(3, "n > 0"), ASSERT(40, "n > 0") DEADLY },
        { "colours", ASSERT(3, "n > 0"), "\033[1m" ASSERT(3, "n > 0") "\033[0m" },
        { "a log's prefix", OVERFLOW FRAME(0, "f", "a.c:1"), "x | " OVERFLOW "x | " FRAME(0, "f", "a.c:1") },
        { "survived undefined behaviour", DEADLY HARNESS(0), UNDEFINED DEADLY HARNESS(0) },
        { "the input spells a failure", UNDEFINED, UNDEFINED "MS: 1 Copy-\n0x1,\n" OVERFLOW },
        { "the order of leaks", LEAKS LEAK("f") LEAK("g"), LEAKS LEAK("g") LEAK("f") },
        { "where a timeout struck", TIMEOUT FRAME(0, "f", "a.c:1"), SIGNATURE_ENDING "hung\n" },
        { "Rust's two forms", "thread 'a' panicked at 'no\nway', src/a.rs:3:5\n",
          "thread 'b' (7) panicked at /x/src/a.rs:3:5:\nnever\n" },
        { "the order of modules", LISTED("Parse failed", "A", "1", "B", "2"),
          LISTED("Parse failed", "B", "invalid", "A", "7") },
        { "results in the other form", ANNOUNCED("A", "1", "B", "2"), ANNOUNCED("B", "x", "A", "y") },
        { "logged agreement", ASSERT(35, "false"), LISTED("Log", "A", "1", "B", "1") },
    };
    (void) state;
    check_pairs(pairs, ARRAY_SIZE(pairs), true);
}

static void two_bugs_have_two_ids(void **state) {
    static const Pair pairs[] = {
        { "one name in two files", OVERFLOW FRAME(0, "f", "a.c:1"), OVERFLOW FRAME(0, "f", "b.c:1") },
        { "a target's own strdup", OVERFLOW FRAME(0, "strdup", "a.c:1") HARNESS(1), OVERFLOW HARNESS(0) },
        { "assert(0) twice", ASSERT(3, "0"), ASSERT(4, "0") },
        { "callers of die()", DEADLY FRAME(0, "die", "a.c:1") FRAME(1, "f", "a.c:2") HARNESS(2),
          DEADLY FRAME(0, "die", "a.c:1") FRAME(1, "g", "a.c:2") HARNESS(2) },
        { "no stack", OVERFLOW, "==1==ERROR: AddressSanitizer: heap-buffer-overflow on 0x1 at pc 0x5456\n" },
        { "two crates", "thread 'a' panicked at a/src/lib.rs:3:5:\n",
          "thread 'a' panicked at b/src/lib.rs:3:5:\n" },
        { "pairs", LISTED("Failed", "A", "1", "B", "2"), LISTED("Failed", "A", "1", "C", "2") },
        { "messages", LISTED("BIP32 failed", "A", "1", "B", "2"),
          LISTED("BIP39 failed", "A", "1", "B", "2") },
        { "pairs in the other form", ANNOUNCED("A", "1", "B", "2"), ANNOUNCED("C", "1", "B", "2") },
    };
    (void) state;
    check_pairs(pairs, ARRAY_SIZE(pairs), false);
}

static void the_target_counts_only_where_the_stack_does_not(void **state) {
    static const char *const apart[] = { OVERFLOW, OVERFLOW HARNESS(0), TIMEOUT,
                                         ANNOUNCED("A", "1", "B", "2") };
    const SignatureOptions one = { .target = "one" }, two = { .target = "two" };
    (void) state;
    assert_true(same_id(OVERFLOW FRAME(0, "f", "a.c:1"), one, OVERFLOW FRAME(0, "f", "a.c:1"), two));
    for (size_t i = 0; i < ARRAY_SIZE(apart); i++)
        assert_false(same_id(apart[i], one, apart[i], two));
}

static void a_hung_run_is_a_timeout_unless_it_failed(void **state) {
    const SignatureOptions hung = { .target = "t", .hung = true }, ended = { .target = "t" };
    (void) state;
    assert_true(same_id(UNDEFINED, hung, TIMEOUT, ended));
    assert_true(same_id(OVERFLOW, hung, OVERFLOW, ended));
}

static void a_mismatch_has_a_shape_and_results(void **state) {
    CLEANUP(signature_done) Signature signature =
        sign(LISTED("Parse failed", "B", "INVALID", "A", "00ff"), (SignatureOptions){ 0 });
    (void) state;
    assert_string_equal(signature.title, "mismatch between A and B: Parse failed");
    assert_string_equal(signature.shape, "A=value B=rejected");
    assert_string_equal(signature.results, "Module: B\nResult: INVALID\nModule: A\nResult: 00ff\n");
}

static void names_lose_what_compilers_disagree_on(void **state) {
    static const char *const names[][2] = {
        { "std::vector<int, A<int> > const& n::f<B<int> >(int) const", "n::f" },
        { "void (anonymous namespace)::f[abi:cxx11](char*)", "f" },
        { "f(int)::$_0::operator()() const", "f" },
        { "n::operator<<(A&, B)", "n::operator<<" },
        { "f.part.0", "f" },
        { "a::f::h0123456789abcdef", "a::f" },
        { "<a::T<U> as core::ops::Drop>::drop", "a::T::drop" },
    };
    (void) state;
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        const FunctionName name =
            frame_name(&(Frame){ .function = span_of(names[i][0], strlen(names[i][0])) });
        assert_string_equal(name.text, names[i][1]);
    }
}

static void an_excerpt_keeps_a_failure_amid_a_flood(void **state) {
    static const char failure[] = OVERFLOW FRAME(0, "f", "a.c:1") HARNESS(1), noise[] = "noise \xff noise\n";
    CLEANUP(buffer_done) Buffer output = { 0 };
    (void) state;
    for (int i = 0; i < 400000; i++) {
        const char *text = i == 200000 ? failure : noise;
        excerpt_append(&output, text, strlen(text));
    }
    assert_true(output.capacity <= (size_t) (4 * MIB));
    excerpt_finish(&output);
    assert_true(output.size <= EXCERPT_SIZE_MAX);
    assert_non_null(strstr(output.data, failure));
}

static void a_thousand_leaks_from_one_site_are_one_bug(void **state) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    (void) state;
    buffer_puts(&text, LEAKS);
    for (int i = 0; i < 1000; i++)
        buffer_puts(&text, LEAK("f"));
    assert_true(same_id(text.data, (SignatureOptions){ 0 }, LEAKS LEAK("f"), (SignatureOptions){ 0 }));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_bug_has_one_id),
        cmocka_unit_test(two_bugs_have_two_ids),
        cmocka_unit_test(the_target_counts_only_where_the_stack_does_not),
        cmocka_unit_test(a_hung_run_is_a_timeout_unless_it_failed),
        cmocka_unit_test(a_mismatch_has_a_shape_and_results),
        cmocka_unit_test(names_lose_what_compilers_disagree_on),
        cmocka_unit_test(an_excerpt_keeps_a_failure_amid_a_flood),
        cmocka_unit_test(a_thousand_leaks_from_one_site_are_one_bug),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
