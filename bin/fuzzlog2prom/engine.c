#include "engine.h"

#include "base/text.h"

const LogEngine log_engines[] = {
    { .name = "libFuzzer", .read = libfuzzer_log_read, .flush = libfuzzer_log_flush },
    { .name = "Go", .read = go_log_read },
    { .name = "honggfuzz", .read = honggfuzz_log_read },
    { .name = "LibAFL", .read = libafl_log_read },
    { .name = "AFL++",
      .read = aflpp_log_read,
      .advice = "AFL++ prints no totals, so read fuzzer_stats or plot_data from its output directory" },
    { 0 },
};

const LogEngine *log_engine_find(const char *name) {
    for (const LogEngine *engine = log_engines; name && engine->name; engine++)
        if (streq(engine->name, name))
            return engine;
    return NULL;
}
