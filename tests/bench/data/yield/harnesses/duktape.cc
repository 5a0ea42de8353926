// Duktape compiles a script, which is never run.
#include <duktape.h>
#include <endian.h>

#include "harness.h"

IN_C void planted_duktape_call(), planted_duktape_regexp(), planted_duktape_code(uint64_t);

// How a dump of a function begins. Its instructions follow, and all is big-endian.
struct __attribute__((packed)) Dump {
    uint8_t marker;
    uint32_t instructions, constants, functions;
    uint16_t registers, arguments;
    uint32_t first_line, last_line, flags;
};

enum {
    OP_REGEXP = 148,
    OP_CALL = 176,
    OPERAND_FLAGS = 3,
    CALL_FLAGS = 15
};

static void inspect(duk_context *context) {
    duk_dump_function(context);
    const Dump *dump = (const Dump *) duk_get_buffer(context, -1, nullptr);
    const uint8_t *code = (const uint8_t *) (dump + 1);
    const size_t size = 4 * be32toh(dump->instructions);

    for (size_t opcode = 3; opcode < size; opcode += 4) {
        if ((code[opcode] & ~CALL_FLAGS) == OP_CALL)
            planted_duktape_call();
        if ((code[opcode] & ~OPERAND_FLAGS) == OP_REGEXP)
            planted_duktape_regexp();
    }
    planted_duktape_code(hash_of(code, size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0 || size > INPUT_MAX)
        return 0;
    duk_context *context = duk_create_heap_default();
    if (duk_pcompile_lstring(context, 0, (const char *) data, size) == 0 && bugs_are_planted)
        inspect(context);
    duk_destroy_heap(context);
    return 0;
}
