// nlohmann-json reads CBOR, and writes it as JSON and MessagePack.
#include <nlohmann/json.hpp>

#include "harness.h"

using nlohmann::json;

IN_C void planted_cbor_tagged_member(), planted_cbor_deep_map(), planted_cbor_key(uint64_t);

static void inspect(const json &node, unsigned maps) {
    if (!node.is_structured())
        return;
    for (auto child = node.begin(); child != node.end(); ++child) {
        if (node.is_object()) {
            if (child->is_binary() && child->get_binary().has_subtype())
                planted_cbor_tagged_member();
            if (maps >= 2)
                planted_cbor_deep_map();
            planted_cbor_key(hash_of(child.key().data(), child.key().size()));
        }
        inspect(*child, maps + node.is_object());
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > INPUT_MAX)
        return 0;
    try {
        const json root = json::from_cbor(data, data + size, false, false, json::cbor_tag_handler_t::store);
        if (root.is_discarded())
            return 0;
        if (bugs_are_planted)
            inspect(root, 0);
        root.dump(-1, ' ', true, json::error_handler_t::replace);
        json::to_msgpack(root);
    } catch (const json::exception &) {
    }
    return 0;
}
