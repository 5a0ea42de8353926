// msgpack-cxx reads MessagePack, and writes it again, and as text.
#define MSGPACK_NO_BOOST
#include <msgpack.hpp>

#include <sstream>

#include "harness.h"

namespace type = msgpack::type;

IN_C void planted_msgpack_map_as_key(), planted_msgpack_timestamp_key(), planted_msgpack_key(uint64_t);

static void inspect(const msgpack::object &node) {
    if (node.type == type::ARRAY)
        for (const msgpack::object &element : node.via.array)
            inspect(element);
    if (node.type != type::MAP)
        return;
    for (const auto &[key, value] : node.via.map) {
        if (key.type == type::MAP && key.via.map.size > 0 && value.type == type::BIN)
            planted_msgpack_map_as_key();
        if (key.type == type::EXT && key.via.ext.type() == -1 && key.via.ext.size == 12)
            planted_msgpack_timestamp_key();
        if (key.type == type::STR)
            planted_msgpack_key(hash_of(key.via.str.ptr, key.via.str.size));
        inspect(key);
        inspect(value);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > INPUT_MAX)
        return 0;
    try {
        const msgpack::unpack_limit limit(256, 256, INPUT_MAX, INPUT_MAX, INPUT_MAX, 32);
        const msgpack::object_handle root =
            msgpack::unpack((const char *) data, size, nullptr, nullptr, limit);
        if (bugs_are_planted)
            inspect(*root);
        std::ostringstream output;
        msgpack::pack(output, *root);
        output << *root;
    } catch (const msgpack::unpack_error &) {
    }
    return 0;
}
