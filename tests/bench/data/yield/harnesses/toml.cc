// toml++ reads TOML, and writes it again.
#define TOML_EXCEPTIONS 0
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "harness.h"

IN_C void planted_toml_time(), planted_toml_mixed_array(), planted_toml_key(uint64_t);

static void inspect(const toml::node &node) {
    if (node.is_time())
        planted_toml_time();
    if (const toml::table *table = node.as_table())
        for (const auto &[key, value] : *table) {
            planted_toml_key(hash_of(key.data(), key.length()));
            inspect(value);
        }
    if (const toml::array *array = node.as_array())
        for (const toml::node &element : *array) {
            if (element.type() != array->front().type())
                planted_toml_mixed_array();
            inspect(element);
        }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    // The library takes the rest of Unicode to be unreachable in places.
    if (size > INPUT_MAX || std::any_of(data, data + size, [](uint8_t byte) { return byte > 127; }))
        return 0;
    const toml::parse_result result = toml::parse(std::string_view((const char *) data, size));
    if (!result)
        return 0;
    if (bugs_are_planted)
        inspect(result.table());
    std::ostringstream output;
    output << result.table();
    return 0;
}
