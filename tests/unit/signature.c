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
#define PAIR "MISMATCH DETECTED between A and B!\n  A: 1\n  B: 2\n"
#define LEAKS "==1==ERROR: LeakSanitizer: detected memory leaks\n\n"
#define LEAK(function) "Direct leak of 1 byte(s)\n" FRAME(0, function, "a.c:1") HARNESS(1)
#define UNDEFINED "a.c:3:4: runtime error: division by zero\nSUMMARY: UndefinedBehaviorSanitizer: x\n"
#define TIMEOUT "==1== ERROR: libFuzzer: timeout after 3 seconds\n"
#define HUNG SIGNATURE_HUNG_IN "\n"
#define SIGNAL(name) SIGNATURE_SIGNAL name SIGNATURE_SIGNAL_IN "\n"
#define BARE(n, function, module) "    #" #n " 0x55 in " function " (" module ")\n"
#define NAMELESS(n, offset) "    #" #n " 0x55  (/out/toy+" #offset ")\n"
#define THROUGH(frame, caller) OVERFLOW frame FRAME(1, caller, "a.c:1") HARNESS(2)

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
        { "who calls a loop", HUNG FRAME(0, "check", "a.c:1") FRAME(1, "f", "a.c:2") HARNESS(2),
          HUNG BARE(0, "read", "/lib/libc.so.6+0x1") FRAME(1, "check", "a.c:5") HARNESS(2) SIGNATURE_ENDING
          "hung\n" },
        { "a loop in the harness", HUNG HARNESS(0), TIMEOUT },
        { "a failure before a hang", ASSERT(3, "n > 0"), ASSERT(3, "n > 0") HUNG FRAME(0, "g", "a.c:1") },
        { "an abort's stack comes late", DEADLY FRAME(0, "f", "a.c:1") HARNESS(1),
          DEADLY "SUMMARY: libFuzzer: deadly signal\nMS: 0 ;\n" SIGNAL("ABRT") FRAME(0, "f", "a.c:1")
              HARNESS(1) },
        { "a kill for memory", SIGNATURE_ENDING SIGNATURE_OUT_OF_MEMORY "\n",
          "==1== ERROR: libFuzzer: out-of-memory (used: 3Mb; limit: 2Mb)\n" },
        { "a restart", ASSERT(3, "n > 0"), OVERFLOW HARNESS(0) SIGNATURE_RESTART "\n" ASSERT(3, "n > 0") },
        { "glibc's debugging symbols", OVERFLOW FRAME(0, "f", "a.c:1") HARNESS(1),
          THROUGH("    #0 0x55 in _int_free malloc/./malloc/malloc.c:4:1\n", "f") },
        { "UBSan aborts", UNDEFINED,
          "a.c:3:4: runtime error: division by zero\n"
          "SUMMARY: UndefinedBehaviorSanitizer: x\n" SIGNATURE_ENDING "signal 6\n" },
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
        { "two loops", HUNG FRAME(0, "f", "a.c:1") HARNESS(1), HUNG FRAME(0, "g", "a.c:2") HARNESS(1) },
        { "two loops without names", HUNG NAMELESS(0, 0x10), HUNG NAMELESS(0, 0x20) },
        { "an unknown object file", THROUGH("    #0 0x55 in scan x.cpp.o\n", "f"),
          THROUGH("    #0 0x55 in scan x.cpp.o\n", "g") },
        { "a library in another tree", THROUGH("    #0 0x55 in scan /opt/x/x.c:1\n", "f"),
          THROUGH("    #0 0x55 in scan /opt/x/x.c:1\n", "g") },
        { "a library for any purpose", THROUGH(FRAME(0, "fmt::v9::copy()", "core.h:1"), "f"),
          THROUGH(FRAME(0, "fmt::v9::copy()", "core.h:1"), "g") },
        { "a library's assertion",
          "t: /usr/include/x/x.h:3: int get(): Assertion `n > 0' failed.\n" DEADLY
          "    #0 0x55 in get() /usr/include/x/x.h:3\n" FRAME(1, "f", "a.c:1") HARNESS(2),
          "t: /usr/include/x/x.h:3: int get(): Assertion `n > 0' failed.\n" DEADLY
          "    #0 0x55 in get() /usr/include/x/x.h:3\n" FRAME(1, "g", "a.c:1") HARNESS(2) },
    };
    (void) state;
    check_pairs(pairs, ARRAY_SIZE(pairs), false);
}

static void the_target_counts_only_where_the_stack_does_not(void **state) {
    static const char *const apart[] = { OVERFLOW, OVERFLOW HARNESS(0), TIMEOUT,
                                         ANNOUNCED("A", "1", "B", "2") };
    const SignatureOptions one = { .target = "one" }, two = { .target = "two" };
    (void) state;
    assert_false(same_id(SIGNAL("SEGV") BARE(0, "get_meta", "/out/toy+0x1"), one,
                         SIGNAL("SEGV") BARE(0, "get_meta", "/out/toy+0x1"), two));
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

static void a_loop_is_one_bug_in_every_target(void **state) {
    static const char text[] = HUNG FRAME(0, "spin", "a.c:1") HARNESS(1) SIGNATURE_ENDING "hung\n";
    const SignatureOptions one = { .target = "one", .hung = true };
    CLEANUP(signature_done) Signature signature = sign(text, one);
    (void) state;
    assert_string_equal(signature.title, "timeout in spin");
    assert_int_equal(signature.kind, KIND_TIMEOUT);
    assert_true(same_id(text, one, text, (SignatureOptions){ .target = "two" }));
}

static bool same_site(const char *a, const char *b) {
    const SignatureOptions options = { .target = "t" };
    CLEANUP(signature_done) Signature first = sign(a, options), second = sign(b, options);
    assert_string_equal(first.id, second.id);
    assert_true(first.site[0] && second.site[0]);
    return streq(first.site, second.site);
}

static void a_site_is_finer_than_an_id(void **state) {
    (void) state;
    assert_false(
        same_site(DEADLY FRAME(0, "f", "a.c:1") HARNESS(1), DEADLY FRAME(0, "f", "a.c:2") HARNESS(1)));
    assert_false(same_site(THROUGH(FRAME(0, "f", "a.c:7"), "g"), OVERFLOW FRAME(0, "f", "a.c:7") HARNESS(1)));
    assert_false(same_site(LISTED("Failed", "A", "1", "B", "2"), LISTED("Failed", "A", "1", "B", "invalid")));
    assert_false(same_site(PAIR DEADLY FRAME(0, "compare", "a.c:1") HARNESS(1),
                           PAIR DEADLY FRAME(0, "other", "a.c:7") HARNESS(1)));
    assert_false(
        same_site(TIMEOUT FRAME(0, "f", "a.c:1") HARNESS(1), TIMEOUT FRAME(0, "g", "a.c:1") HARNESS(1)));
    assert_true(
        same_site(TIMEOUT FRAME(0, "f", "a.c:1") HARNESS(1), TIMEOUT FRAME(0, "f", "a.c:2") HARNESS(1)));
}

static void a_report_that_says_too_little_has_no_site(void **state) {
    static const char *const texts[] = { "hello\n",
                                         OVERFLOW,
                                         OVERFLOW NAMELESS(0, 0x10),
                                         TIMEOUT,
                                         SIGNATURE_ENDING SIGNATURE_OUT_OF_MEMORY "\n",
                                         "==1== ERROR: libFuzzer: out-of-memory (used: 3Mb)\n" HARNESS(0) };
    (void) state;
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
        CLEANUP(signature_done) Signature signature = sign(texts[i], (SignatureOptions){ .target = "t" });
        assert_string_equal(signature.site, "");
    }
}

static void a_mismatch_has_a_shape_and_results(void **state) {
    CLEANUP(signature_done) Signature signature =
        sign(LISTED("Parse failed", "B", "INVALID", "A", "00ff"), (SignatureOptions){ 0 });
    (void) state;
    assert_string_equal(signature.title, "mismatch between A and B: Parse failed");
    assert_string_equal(signature.shape, "A=value B=rejected");
    assert_string_equal(signature.results, "Module: B\nResult: INVALID\nModule: A\nResult: 00ff\n");
}

static void a_message_loses_its_input(void **state) {
    static const char *const cases[][2] = {
        { "Offer deserialization failed for lno1\nMiniscript parse failed for x\nRunning: y",
          "Offer deserialization failed" },
        { "Descriptor parse failed for ", "Descriptor parse failed" },
        { "Descriptor parse failed for x\nScript parse failed", "Descriptor parse failed" },
        { "Descriptor parse failed for x\nSUMMARY: libFuzzer: exit\nScript parse failed",
          "Script parse failed" },
        { "Descriptor parse failed for x\nSUMMARY: y\nz", "Descriptor parse failed" },
        { "a lookup failed for key 7\nScript parse failed", "Script parse failed" },
        { "Key import failed for a\n\nb", "Key import failed" },
        { "Block parsing from libbitcoinkernel binding failed:",
          "Block parsing from libbitcoinkernel binding failed" },
        { "Decoding failed formally", "Decoding failed formally" },
    };
    (void) state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO_FREE char *text = xasprintf(LISTED("%s", "B", "1", "A", "0"), cases[i][0]);
        CLEANUP(signature_done) Signature signature = sign(text, (SignatureOptions){ 0 });
        assert_string_equal(signature.message, cases[i][1]);
    }
}

/* The ids are stored in databases, so a title's wording must not change them. */
static void a_title_drops_the_words_before_a_quoted_type(void **state) {
    static const struct {
        const char *message, *title, *id;
    } cases[] = {
        { "member access within null pointer of type 'struct node'", "member access within null pointer",
          "2464108d670b896f" },
        { "index 9 out of bounds for type 'int[4]'", "index N out of bounds", "27a371cd104ff1c9" },
        { "signed integer overflow: 2147483647 + 1 cannot be represented in type 'int'",
          "signed integer overflow: N + N cannot be represented", "a8c809f3629fccc0" },
        { "implicit conversion from type 'int' of value -1", "implicit conversion", "744f8ad5614aa2c9" },
        { "shift exponent 40 is too large for 32-bit type 'int'", "shift exponent N is too large for N type",
          "89f18c8582f60cf2" },
    };
    (void) state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO_FREE char *text =
            xasprintf("a.c:3:4: runtime error: %s\n" FRAME(0, "f", "a.c:3:4") HARNESS(1), cases[i].message);
        AUTO_FREE char *title = xasprintf("undefined behaviour: %s in f", cases[i].title);
        CLEANUP(signature_done) Signature signature = sign(text, (SignatureOptions){ 0 });
        assert_string_equal(signature.title, title);
        assert_string_equal(signature.id, cases[i].id);
    }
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
        { "a::_$LT$impl$u20$b..Read$u20$for$u20$c..T$LT$U$GT$$GT$::read::h0123456789abcdef", "c::T::read" },
        { "<&mut a::T<fn() -> u8>>::f::<u8>::{closure#0}", "a::T::f" },
        { "a::f::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef (.llvm.12)", "a::f" },
        { "_RINvCs1_1a1fhEB2_", "a::f" },
        { "_RINvCs1_1a1fFGzzzzzzzzz_EuE", "_RINvCs1_1a1fFGzzzzzzzzz_EuE" },
    };
    (void) state;
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        const FunctionName name =
            frame_name(&(Frame){ .function = span_of(names[i][0], strlen(names[i][0])) });
        assert_string_equal(name.text, names[i][1]);
    }
}

static void names_of_zig_lose_their_instances(void **state) {
    const Frame frame = { .language = LANGUAGE_ZIG, .function = SPAN("p.List(u8,f(2)).add__anon_12") };
    (void) state;
    assert_string_equal(frame_name(&frame).text, "p.List.add");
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
        cmocka_unit_test(a_loop_is_one_bug_in_every_target),
        cmocka_unit_test(a_site_is_finer_than_an_id),
        cmocka_unit_test(a_report_that_says_too_little_has_no_site),
        cmocka_unit_test(names_of_zig_lose_their_instances),
        cmocka_unit_test(a_mismatch_has_a_shape_and_results),
        cmocka_unit_test(a_message_loses_its_input),
        cmocka_unit_test(a_title_drops_the_words_before_a_quoted_type),
        cmocka_unit_test(names_lose_what_compilers_disagree_on),
        cmocka_unit_test(an_excerpt_keeps_a_failure_amid_a_flood),
        cmocka_unit_test(a_thousand_leaks_from_one_site_are_one_bug),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
