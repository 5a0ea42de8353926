// RapidXml reads XML.
#include <rapidxml/rapidxml.hpp>

#include <string>

#include "harness.h"

using namespace rapidxml;

IN_C void planted_xml_inner_instruction(), planted_xml_cdata(), planted_xml_attribute_copy(uint64_t);

static void inspect(const xml_node<> &node, unsigned depth) {
    if (node.type() == node_pi && depth >= 2)
        planted_xml_inner_instruction();
    if (node.type() == node_cdata)
        planted_xml_cdata();
    for (const auto *attribute = node.first_attribute(); attribute; attribute = attribute->next_attribute())
        planted_xml_attribute_copy(attribute->name_size() * attribute->value_size());
    for (const xml_node<> *child = node.first_node(); child; child = child->next_sibling())
        inspect(*child, depth + 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > INPUT_MAX)
        return 0;
    std::string text(data, data + size);
    xml_document<> root;
    try {
        root.parse<parse_full | parse_normalize_whitespace>(text.data());
        if (bugs_are_planted)
            inspect(root, 0);
    } catch (const parse_error &) {
    }
    return 0;
}
