/* These lists need not be complete: a frame that they miss counts as unknown, not as the target's. */
#include "signature/runtime.h"

#include "signature/name.h"

/* clang-format off */
static const Span runtime_prefixes[] = {
    WORD("__asan"), WORD("__hwasan"), WORD("__lsan"), WORD("__msan"), WORD("__tsan"), WORD("__ubsan"),
    WORD("__sanitizer"), WORD("__interceptor_"), WORD("___interceptor_"), WORD("__interception"),
    WORD("fuzzer::"), WORD("std::"), WORD("__gnu_cxx::"), WORD("__gnu_debug::"), WORD("__cxa_"),
    WORD("__cxxabiv1::"), WORD("__clang_call_terminate"), WORD("_Unwind_"), WORD("operator new"),
    WORD("operator delete"), WORD("__libc_"), WORD("__GI_"), WORD("__assert"), WORD("__pthread_"),
    WORD("__fortify_"), WORD("__chk_fail"), WORD("__stack_chk_"), WORD("__rust"), WORD("rust_panic"),
    WORD("rust_begin_unwind"), WORD("libfuzzer_sys::"), WORD("google::LogMessage"),
    WORD("google::logging_fail"), WORD("ExecuteFilesOnyByOne"), WORD("LLVMFuzzerRunDriver"),
};

/* These count only in a frame that names no source file, since a target may define functions of the same
 * names. */
static const Span bare_prefixes[] = {
    WORD("__"), WORD("core::"), WORD("alloc::"), WORD("pthread_"), WORD("_IO_"),
};
static const Span bare_names[] = {
    WORD("abort"), WORD("raise"), WORD("gsignal"), WORD("_exit"), WORD("malloc"), WORD("calloc"),
    WORD("realloc"), WORD("reallocarray"), WORD("free"), WORD("cfree"), WORD("memalign"),
    WORD("posix_memalign"), WORD("aligned_alloc"), WORD("valloc"), WORD("memcpy"), WORD("memmove"),
    WORD("memset"), WORD("memcmp"), WORD("memchr"), WORD("memrchr"), WORD("memmem"), WORD("bcmp"),
    WORD("bcopy"), WORD("bzero"), WORD("strlen"), WORD("strnlen"), WORD("strcpy"), WORD("strncpy"),
    WORD("stpcpy"), WORD("strcat"), WORD("strncat"), WORD("strcmp"), WORD("strncmp"), WORD("strcasecmp"),
    WORD("strncasecmp"), WORD("strchr"), WORD("strchrnul"), WORD("strrchr"), WORD("strstr"),
    WORD("strcasestr"), WORD("strspn"), WORD("strcspn"), WORD("strpbrk"), WORD("strtok"), WORD("strdup"),
    WORD("strndup"), WORD("strtol"), WORD("strtoll"), WORD("strxfrm"), WORD("atoi"), WORD("atol"),
    WORD("atoll"), WORD("index"), WORD("wcslen"), WORD("wcsnlen"), WORD("wcscat"), WORD("wcsdup"),
    WORD("printf"), WORD("fprintf"), WORD("sprintf"), WORD("snprintf"), WORD("asprintf"), WORD("vprintf"),
    WORD("vfprintf"), WORD("vsprintf"), WORD("vsnprintf"), WORD("vasprintf"), WORD("sscanf"), WORD("vsscanf"),
    WORD("puts"), WORD("fputs"), WORD("fgets"), WORD("fread"), WORD("fwrite"), WORD("fopen"), WORD("fclose"),
    WORD("getline"), WORD("getdelim"), WORD("read"), WORD("write"), WORD("pread"), WORD("pwrite"),
    WORD("recv"), WORD("send"), WORD("printf_common"),
    WORD("scanf_common"), WORD("MemcmpInterceptorCommon"), WORD("StrtolFixAndCheck"), WORD("StrstrCheck"),
    WORD("strtod"), WORD("strtof"), WORD("strtoul"), WORD("strtoull"), WORD("strtoimax"), WORD("strtoumax"),
    WORD("strsep"), WORD("strtok_r"), WORD("stpncpy"), WORD("strlcpy"), WORD("strlcat"), WORD("mempcpy"),
    WORD("memccpy"), WORD("strftime"), WORD("strptime"), WORD("wcscpy"), WORD("wcsncpy"), WORD("wcsncat"),
    WORD("wcscmp"), WORD("wmemcpy"), WORD("mbstowcs"), WORD("wcstombs"), WORD("iconv"), WORD("inet_pton"),
    WORD("inet_ntop"), WORD("inet_aton"), WORD("regcomp"), WORD("regexec"), WORD("realpath"), WORD("fscanf"),
    WORD("fflush"), WORD("sleep"), WORD("usleep"), WORD("nanosleep"), WORD("clock_nanosleep"), WORD("pause"),
    WORD("poll"), WORD("select"), WORD("syscall"), WORD("_int_malloc"), WORD("_int_free"),
    WORD("_int_realloc"), WORD("__free"), WORD("__malloc"), WORD("__realloc"), WORD("__calloc"),
    WORD("accept"), WORD("asctime"), WORD("asctime_r"), WORD("backtrace"), WORD("backtrace_symbols"),
    WORD("canonicalize_file_name"), WORD("clock_gettime"), WORD("confstr"), WORD("ctime"), WORD("ctime_r"),
    WORD("dlopen"), WORD("dn_comp"), WORD("dn_expand"), WORD("ether_aton"), WORD("ether_aton_r"),
    WORD("ether_ntoa"), WORD("ether_ntoa_r"), WORD("fdopen"), WORD("fmemopen"), WORD("fopen64"),
    WORD("freopen"), WORD("frexp"), WORD("frexpf"), WORD("frexpl"), WORD("fstat"), WORD("fstat64"),
    WORD("getaddrinfo"), WORD("getcwd"), WORD("getentropy"), WORD("gethostbyname"), WORD("gethostname"),
    WORD("getnameinfo"), WORD("getrandom"), WORD("getsockname"), WORD("getsockopt"), WORD("glob"),
    WORD("gmtime"), WORD("gmtime_r"), WORD("ioctl"), WORD("localtime"), WORD("localtime_r"), WORD("lstat"),
    WORD("lstat64"), WORD("malloc_usable_size"), WORD("mbsnrtowcs"), WORD("mbsrtowcs"), WORD("mbtowc"),
    WORD("mbrtowc"), WORD("mktime"), WORD("modf"), WORD("modff"), WORD("modfl"), WORD("open"),
    WORD("open_memstream"), WORD("opendir"), WORD("popen"), WORD("pread64"), WORD("pvalloc"),
    WORD("pwrite64"), WORD("rand_r"), WORD("readlink"), WORD("readv"), WORD("recvfrom"), WORD("recvmsg"),
    WORD("regerror"), WORD("regfree"), WORD("remquo"), WORD("scanf"), WORD("sem_post"), WORD("sem_wait"),
    WORD("sendmsg"), WORD("sendto"), WORD("setlocale"), WORD("setvbuf"), WORD("sincos"), WORD("sincosf"),
    WORD("stat"), WORD("stat64"), WORD("strerror_r"), WORD("time"), WORD("vfscanf"), WORD("wcrtomb"),
    WORD("wcsnrtombs"), WORD("wcsrtombs"), WORD("wcsxfrm"), WORD("wctomb"), WORD("wmemmove"),
    WORD("wmemset"), WORD("wordexp"), WORD("writev"),
};
/* The same, for functions of the C library that call the target's code. */
static const Span bare_callers[] = {
    WORD("exit"), WORD("_start"), WORD("start_thread"), WORD("clone"), WORD("clone3"), WORD("qsort"),
    WORD("qsort_r"), WORD("bsearch"), WORD("msort_with_tmp"), WORD("libc_start_main_stage2"),
};

static const Span ending_names[] = {
    WORD("abort"), WORD("raise"), WORD("__assert_fail"), WORD("__cxa_throw"), WORD("__cxa_rethrow"),
    WORD("std::terminate"), WORD("__stack_chk_fail"), WORD("__chk_fail"), WORD("core::panicking::panic_fmt"),
};

static const Span runtime_paths[] = {
    WORD("compiler-rt/"), WORD("libsanitizer/"), WORD("/include/c++/"), WORD("/libstdc++-v3/"),
    WORD("/libcxxabi/"), WORD("/sysdeps/"), WORD("-linux-gnu/bits/"), WORD("/usr/include/bits/"),
    WORD("/rustc/"), WORD("/rustlib/"), WORD("/libfuzzer-sys"), WORD("/lib/std/"), WORD("/lib/zig/"),
    WORD("/libcxx/"), WORD("/libgcc/"), WORD("/glibc-2."), WORD("/musl-1."), WORD("aflpp_driver"),
    WORD("/library/core/src/"), WORD("/library/std/src/"), WORD("/library/alloc/src/"), WORD("/src/rustc-"),
};

/* As the debugging symbols of glibc and of Rust name their files. */
static const Span runtime_folders[] = {
    WORD("nptl/"), WORD("csu/"), WORD("stdlib/"), WORD("libio/"), WORD("stdio-common/"),
    WORD("assert/assert.c"), WORD("malloc/malloc.c"), WORD("library/core/"), WORD("library/std/"),
    WORD("library/alloc/"),
};

static const Span glibc_folders[] = {
    WORD("assert/"), WORD("csu/"), WORD("ctype/"), WORD("debug/"), WORD("dirent/"), WORD("dlfcn/"),
    WORD("elf/"), WORD("iconv/"), WORD("inet/"), WORD("intl/"), WORD("io/"), WORD("libio/"), WORD("locale/"),
    WORD("malloc/"), WORD("math/"), WORD("misc/"), WORD("nptl/"), WORD("posix/"), WORD("resolv/"),
    WORD("setjmp/"), WORD("signal/"), WORD("socket/"), WORD("stdio-common/"), WORD("stdlib/"),
    WORD("string/"), WORD("time/"), WORD("wcsmbs/"),
};

/* The object files of a runtime that was linked statically, such as asan_interceptors.cpp.o. */
static const Span runtime_objects[] = {
    WORD("asan_"), WORD("hwasan_"), WORD("lsan_"), WORD("msan_"), WORD("tsan_"), WORD("ubsan_"),
    WORD("sanitizer_"), WORD("cxa_"),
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
    WORD("module.exports.fuzz"),
};
/* clang-format on */

bool place_is_like_glibc(Place place) {
    (void) span_take(&place.file, "./");
    return SPAN_MATCHES(place.file, MATCH_START, glibc_folders);
}

bool place_is_runtime(Place place) {
    Span file = place.file;
    (void) span_take(&file, "./");
    if (SPAN_MATCHES(file, MATCH_START, runtime_folders) || SPAN_MATCHES(file, MATCH_PART, runtime_paths))
        return true;
    if (place.line == 0 && SPAN_MATCHES(file, MATCH_START, runtime_objects))
        return true;
    /* glibc compiles in each of its folders, but names files from the top: malloc/./malloc/malloc.c */
    return place_is_like_glibc(place) && span_take_through(&file, "/") &&
           (span_starts(file, "./") || span_starts(file, "../"));
}

bool frame_in_system_library(const Frame *frame) {
    return SPAN_MATCHES(frame->module, MATCH_START, system_libraries);
}

static bool is_rust_standard(Span path) {
    return span_starts(path, "core::") || span_starts(path, "alloc::") || span_starts(path, "std::");
}

/* A standard trait of a primitive type: <usize as core::slice::SliceIndex>::index. */
static bool is_rust_primitive_method(const FunctionName *name) {
    Span method = name_span(name);
    return is_rust_standard(span_of(name->trait, strlen(name->trait))) && span_take_through(&method, "::") &&
           !span_has(method, "::");
}

/* Only another crate can give a standard type a method of its trait: <std::io::Cursor as toy::Peek>::peek. */
static bool is_rust_extension(const FunctionName *name) {
    const Span trait = span_of(name->trait, strlen(name->trait));
    return !span_is_empty(trait) && !is_rust_standard(trait) && is_rust_standard(name_span(name));
}

static bool native_is_runtime(const Frame *frame) {
    if (frame_in_system_library(frame) || place_is_runtime(frame->place))
        return true;
    const FunctionName text = frame_name(frame);
    const Span name = name_span(&text);
    if (is_rust_extension(&text))
        return false;
    if (SPAN_MATCHES(name, MATCH_START, runtime_prefixes) ||
        (span_starts(name, "absl::") && span_has(name, "log_internal::")))
        return true;
    /* A frame with a source file is the C library's only if the path looks like glibc's, or the file is named
     * after the function. */
    if (frame_has_source(frame) && !place_is_like_glibc(frame->place) &&
        !span_equals(name, span_before(place_file_name(frame->place), ".")))
        return false;
    return SPAN_MATCHES(name, MATCH_START, bare_prefixes) || SPAN_MATCHES(name, MATCH_WHOLE, bare_names) ||
           SPAN_MATCHES(name, MATCH_WHOLE, bare_callers) || is_rust_primitive_method(&text);
}

static bool go_is_runtime(const Frame *frame) {
    static const Span roots[] = { WORD("/usr/local/go/src/"), WORD("/usr/lib/go"), WORD("/usr/share/go-1"),
                                  WORD("/golang.org/toolchain@") };
    return SPAN_MATCHES(frame->function, MATCH_START, go_packages) ||
           SPAN_MATCHES(frame->place.file, MATCH_PART, roots);
}

static bool python_is_runtime(Span file) {
    return span_starts(file, "<frozen ") || span_has(file, "/atheris/") ||
           (span_has(file, "/lib/python") && !span_has(file, "-packages/"));
}

static bool javascript_is_runtime(Place place) {
    return place.line == 0 || span_starts(place.file, "node:") || span_starts(place.file, "internal/") ||
           span_has(place.file, "/@jazzer.js/");
}

bool frame_is_runtime(const Frame *frame) {
    switch (frame->language) {
    case LANGUAGE_GO:
        return go_is_runtime(frame);
    case LANGUAGE_JAVA:
        return SPAN_MATCHES(frame->function, MATCH_START, java_packages);
    case LANGUAGE_JAVASCRIPT:
        return javascript_is_runtime(frame->place);
    case LANGUAGE_PYTHON:
        return python_is_runtime(frame->place.file);
    default:
        return native_is_runtime(frame);
    }
}

Callees runtime_callees(const Frame *frame) {
    if (frame->language != LANGUAGE_NATIVE)
        return CALLEES_ANY;
    const FunctionName text = frame_name(frame);
    Span name = name_span(&text);
    (void) (span_take(&name, "__interceptor_") || span_take(&name, "___interceptor_") ||
            span_take(&name, "__GI_"));
    (void) span_take(&name, "__libc_");
    if (SPAN_MATCHES(name, MATCH_WHOLE, ending_names) || span_starts(name, "__ubsan_handle_"))
        return CALLEES_ENDING;
    if (SPAN_MATCHES(name, MATCH_WHOLE, bare_names) || span_starts(name, "__asan_") ||
        span_starts(name, "operator new") || span_starts(name, "operator delete"))
        return CALLEES_RUNTIME;
    return CALLEES_ANY;
}

bool frame_is_harness(const Frame *frame) {
    return SPAN_MATCHES(span_before(frame->function, "("), MATCH_WHOLE, harnesses) ||
           span_has(frame->function, "__libfuzzer_sys_run");
}

bool frame_is_interpreter(const Frame *frame) {
    static const Span prefixes[] = { WORD("_PyEval_"),   WORD("PyEval_"),      WORD("JavaCalls::"),
                                     WORD("Builtins_"),  WORD("v8::"),         WORD("node::"),
                                     WORD("rb_vm_exec"), WORD("luaV_execute"), WORD("Perl_runops_") };
    return SPAN_MATCHES(frame->function, MATCH_START, prefixes) || span_starts(frame->module, "libjvm.so");
}
