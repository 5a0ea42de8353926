// stb_image decodes a small PNG, JPEG, GIF, BMP, TGA, PSD or PNM.
#include <stdlib.h>

#define BLOCK_MAX (1 << 20)
#define STBI_MALLOC(size) ((size_t) (size) > BLOCK_MAX ? NULL : calloc(1, size))
#define STBI_REALLOC(block, size) ((size_t) (size) > BLOCK_MAX ? NULL : realloc(block, size))
#define STBI_FREE free
#define STBI_MAX_DIMENSIONS 128
#define STBI_NO_HDR
#define STBI_NO_PIC
#define STBI_NO_STDIO
#define STB_IMAGE_IMPLEMENTATION
#include <stb/stb_image.h>

#include "harness.h"

IN_C void planted_image_grey_alpha_column(), planted_image_clear_square(), planted_image_color(uint64_t);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int width, height, channels;

    if (size > INPUT_MAX)
        return 0;
    stbi_uc *pixels = stbi_load_from_memory(data, size, &width, &height, &channels, 0);
    if (pixels && bugs_are_planted) {
        if (channels == 2 && width == 1 && height > 1)
            planted_image_grey_alpha_column();
        if (channels == 4 && width > 1 && width == height && pixels[3] == 255 && pixels[7] == 0)
            planted_image_clear_square();
        planted_image_color(hash_of(pixels, width * height > 0 ? channels : 0));
    }
    stbi_image_free(pixels);
    return 0;
}
