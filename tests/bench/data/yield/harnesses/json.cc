// RapidJSON reads JSON, and writes it again.
#include <rapidjson/document.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <string>

#include "harness.h"

using namespace rapidjson;

IN_C void planted_json_array_member(), planted_json_mixed_array(), planted_json_string(uint64_t);

static void inspect(const Value &node) {
    if (node.IsString())
        planted_json_string(hash_of(node.GetString(), node.GetStringLength()));
    if (node.IsArray())
        for (const Value &element : node.GetArray()) {
            if (element.IsString() && node[0].IsNumber())
                planted_json_mixed_array();
            inspect(element);
        }
    if (node.IsObject())
        for (const auto &member : node.GetObject()) {
            if (member.value.IsArray())
                planted_json_array_member();
            inspect(member.value);
        }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > INPUT_MAX)
        return 0;
    // The library reads the whole of a UTF-8 sequence, even past the end.
    const std::string text = std::string(data, data + size) + std::string(4, 0);
    Document root;
    if (root.Parse<kParseValidateEncodingFlag | kParseCommentsFlag>(text.c_str()).HasParseError())
        return 0;
    if (bugs_are_planted)
        inspect(root);
    StringBuffer output;
    Writer<StringBuffer> writer(output);
    root.Accept(writer);
    return 0;
}
