// A stand-in with bitcoinfuzz's layout: one program, whose target the variable FUZZ picks.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const std::string target = getenv("FUZZ");
    // Like a Python module, this is found only from the checkout.
    static FILE *module = fopen("module.py", "r");

    if (target == "calm")
        return 0;
    // if (target == "retired")
    if (target ==
        "faulty") {
        if (module && size > 0 && data[0] == 'B')
            abort();
    } else if (target=="uncomposed")
        puts("uncomposed has run");
    return 0;
}
