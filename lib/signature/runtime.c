/* Tells the target's own frames from those of engines, sanitizers and standard libraries. */
#include "signature/frame.h"

/* clang-format off */
static const Span runtime_prefixes[] = {
    WORD("__asan"), WORD("__hwasan"), WORD("__lsan"), WORD("__msan"), WORD("__tsan"), WORD("__ubsan"),
    WORD("__sanitizer"), WORD("__interceptor_"), WORD("___interceptor_"), WORD("__interception"),
    WORD("fuzzer::"), WORD("std::"), WORD("__gnu_cxx::"), WORD("__gnu_debug::"), WORD("__cxa_"),
    WORD("__cxxabiv1::"), WORD("__clang_call_terminate"), WORD("_Unwind_"), WORD("operator new"),
    WORD("operator delete"), WORD("__libc_"), WORD("__GI_"), WORD("__assert"), WORD("__pthread_"),
    WORD("__fortify_"), WORD("__chk_fail"), WORD("__stack_chk_"), WORD("__rust"), WORD("rust_panic"),
    WORD("rust_begin_unwind"), WORD("libfuzzer_sys::"),
};

/* These count only in a frame that names no source file: a target may have its own. */
static const Span bare_prefixes[] = {
    WORD("__"), WORD("core::"), WORD("alloc::"), WORD("pthread_"), WORD("_IO_"),
};
static const Span bare_names[] = {
    WORD("abort"), WORD("raise"), WORD("gsignal"), WORD("exit"), WORD("_exit"), WORD("_start"),
    WORD("start_thread"), WORD("clone"), WORD("clone3"), WORD("malloc"), WORD("calloc"), WORD("realloc"),
    WORD("reallocarray"), WORD("free"), WORD("cfree"), WORD("memalign"), WORD("posix_memalign"),
    WORD("aligned_alloc"), WORD("valloc"), WORD("memcpy"), WORD("memmove"), WORD("memset"), WORD("memcmp"),
    WORD("memchr"), WORD("memrchr"), WORD("memmem"), WORD("bcmp"), WORD("bcopy"), WORD("bzero"),
    WORD("strlen"), WORD("strnlen"), WORD("strcpy"), WORD("strncpy"), WORD("stpcpy"), WORD("strcat"),
    WORD("strncat"), WORD("strcmp"), WORD("strncmp"), WORD("strcasecmp"), WORD("strncasecmp"),
    WORD("strchr"), WORD("strchrnul"), WORD("strrchr"), WORD("strstr"), WORD("strcasestr"), WORD("strspn"),
    WORD("strcspn"), WORD("strpbrk"), WORD("strtok"), WORD("strdup"), WORD("strndup"), WORD("strtol"),
    WORD("strtoll"), WORD("strxfrm"), WORD("atoi"), WORD("atol"), WORD("atoll"), WORD("index"),
    WORD("wcslen"), WORD("wcsnlen"), WORD("wcscat"), WORD("wcsdup"), WORD("printf"), WORD("fprintf"),
    WORD("sprintf"), WORD("snprintf"), WORD("asprintf"), WORD("vprintf"), WORD("vfprintf"),
    WORD("vsprintf"), WORD("vsnprintf"), WORD("vasprintf"), WORD("sscanf"), WORD("vsscanf"), WORD("puts"),
    WORD("fputs"), WORD("fgets"), WORD("fread"), WORD("fwrite"), WORD("fopen"), WORD("fclose"),
    WORD("getline"), WORD("getdelim"), WORD("read"), WORD("write"), WORD("pread"), WORD("pwrite"),
    WORD("recv"), WORD("send"), WORD("qsort"), WORD("qsort_r"), WORD("bsearch"), WORD("printf_common"),
    WORD("scanf_common"), WORD("MemcmpInterceptorCommon"), WORD("StrtolFixAndCheck"), WORD("StrstrCheck"),
};

static const Span runtime_paths[] = {
    WORD("compiler-rt/"), WORD("libsanitizer/"), WORD("/include/c++/"), WORD("/libstdc++-v3/"),
    WORD("/libcxxabi/"), WORD("/sysdeps/"), WORD("-linux-gnu/bits/"), WORD("/usr/include/bits/"),
    WORD("/rustc/"), WORD("/rustlib/"), WORD("/libfuzzer-sys"), WORD("/lib/std/"), WORD("/lib/zig/"),
};

/* As the debugging symbols of glibc and of Rust name their files. */
static const Span runtime_folders[] = {
    WORD("nptl/"), WORD("csu/"), WORD("stdlib/"), WORD("libio/"), WORD("stdio-common/"),
    WORD("assert/assert.c"), WORD("malloc/malloc.c"), WORD("library/core/"), WORD("library/std/"),
    WORD("library/alloc/"),
};

static const Span system_libraries[] = {
    WORD("libc.so"), WORD("libc-2."), WORD("libm.so"), WORD("libpthread"), WORD("libstdc++"),
    WORD("libc++"), WORD("libgcc_s"), WORD("libunwind"), WORD("ld-linux"), WORD("ld-musl"),
    WORD("linux-vdso"), WORD("[vdso]"), WORD("libasan"), WORD("liblsan"), WORD("libtsan"), WORD("libubsan"),
    WORD("libclang_rt"),
};

static const Span go_packages[] = {
    WORD("runtime."), WORD("runtime/"), WORD("testing."), WORD("reflect."), WORD("internal/"),
    WORD("sync."), WORD("sync/"), WORD("syscall."), WORD("os."), WORD("log."), WORD("fmt."), WORD("io."),
    WORD("bufio."), WORD("bytes."), WORD("strings."), WORD("strconv."), WORD("sort."), WORD("slices."),
    WORD("maps."), WORD("time."), WORD("regexp."), WORD("math/"), WORD("unicode/"), WORD("container/"),
    WORD("encoding/"),
};

static const Span java_packages[] = {
    WORD("java."), WORD("javax."), WORD("jdk."), WORD("sun."), WORD("com.sun."), WORD("kotlin."),
    WORD("scala."), WORD("org.junit."), WORD("com.code_intelligence.jazzer."),
};

static const Span harnesses[] = {
    WORD("LLVMFuzzerTestOneInput"), WORD("rust_fuzzer_test_input"), WORD("TestOneInput"), WORD("main"),
};

/* A name is a helper's if its last word is one of these. */
static const Span helper_words[] = {
    WORD("die"), WORD("fatal"), WORD("panic"), WORD("abort"), WORD("fail"), WORD("failed"), WORD("failure"),
    WORD("error"), WORD("assert"), WORD("check"), WORD("verify"), WORD("unreachable"), WORD("throw"),
    WORD("raise"), WORD("xmalloc"), WORD("xcalloc"), WORD("xrealloc"), WORD("xstrdup"), WORD("malloc"),
    WORD("calloc"), WORD("realloc"), WORD("alloc"), WORD("allocate"), WORD("strdup"), WORD("free"),
    WORD("memcpy"),
};
/* clang-format on */

bool place_is_runtime(Place place) {
    Span file = place.file;
    (void) span_take(&file, "./");
    return SPAN_MATCHES(file, MATCH_START, runtime_folders) || SPAN_MATCHES(file, MATCH_PART, runtime_paths);
}

bool frame_in_system_library(const Frame *frame) {
    return SPAN_MATCHES(frame->module, MATCH_START, system_libraries);
}

static bool native_is_runtime(const Frame *frame) {
    if (frame_in_system_library(frame))
        return true;
    const FunctionName text = frame_name(frame);
    const Span name = span_of(text.text, strlen(text.text));
    if (SPAN_MATCHES(name, MATCH_START, runtime_prefixes))
        return true;
    if (!span_is_empty(frame->place.file))
        return place_is_runtime(frame->place);
    return SPAN_MATCHES(name, MATCH_START, bare_prefixes) || SPAN_MATCHES(name, MATCH_WHOLE, bare_names);
}

static bool python_is_runtime(Span file) {
    return span_starts(file, "<frozen ") || span_has(file, "/atheris/") ||
           (span_has(file, "/lib/python") && !span_has(file, "-packages/"));
}

bool frame_is_own(const Frame *frame) {
    if (span_is_empty(frame->function))
        return false;
    switch (frame->language) {
    case LANGUAGE_GO:
        return !SPAN_MATCHES(frame->function, MATCH_START, go_packages);
    case LANGUAGE_JAVA:
        return !SPAN_MATCHES(frame->function, MATCH_START, java_packages);
    case LANGUAGE_PYTHON:
        return !python_is_runtime(frame->place.file);
    default:
        return !native_is_runtime(frame);
    }
}

bool frame_is_harness(const Frame *frame) {
    return SPAN_MATCHES(span_before(frame->function, "("), MATCH_WHOLE, harnesses);
}

bool frame_is_helper(const Frame *frame) {
    FunctionName name = frame_name(frame);
    const size_t size = strlen(name.text);
    size_t start = size;
    while (start > 0 && name.text[start - 1] >= 'a' && name.text[start - 1] <= 'z')
        start--;
    if (start > 0 && is_letter(name.text[start - 1])) /* camelCase */
        name.text[--start] += 'a' - 'A';
    return SPAN_MATCHES(span_of(name.text + start, size - start), MATCH_WHOLE, helper_words);
}
