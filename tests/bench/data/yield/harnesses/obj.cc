// tinyobjloader reads a Wavefront model. The same text serves as any library of materials that it names.
#define TINYOBJLOADER_IMPLEMENTATION
#include <tiny_obj_loader.h>

#include "harness.h"

IN_C void planted_obj_bump_map(), planted_obj_textured_face(), planted_obj_shape_name(uint64_t);

static void inspect(const tinyobj::ObjReader &model) {
    for (const tinyobj::material_t &material : model.GetMaterials())
        if (!material.name.empty() && !material.bump_texname.empty())
            planted_obj_bump_map();
    for (const tinyobj::shape_t &shape : model.GetShapes()) {
        if (!shape.mesh.indices.empty() && shape.mesh.indices[0].texcoord_index >= 0)
            planted_obj_textured_face();
        planted_obj_shape_name(hash_of(shape.name.data(), shape.name.size()));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > INPUT_MAX)
        return 0;
    const std::string text(data, data + size);
    tinyobj::ObjReaderConfig config;
    tinyobj::ObjReader model;
    config.triangulate = false;
    if (model.ParseFromString(text, text, config) && bugs_are_planted)
        inspect(model);
    return 0;
}
