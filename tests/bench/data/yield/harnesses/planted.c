/* The planted bugs. A harness says when each is reached, and a report names its function.
 * This file is built without coverage, so an engine cannot tell a good index from a bad one. */
#include <stdlib.h>

#include "harness.h"

bool bugs_are_planted;
static volatile char sink;
static char *volatile nowhere;

__attribute__((constructor)) static void read_switch(void) {
    bugs_are_planted = getenv("PLANTED_BUGS") != NULL;
}

uint64_t hash_of(const void *bytes, size_t size) {
    uint64_t hash = 5381;
    for (size_t i = 0; i < size; i++)
        hash = hash * 33 + ((const uint8_t *) bytes)[i];
    return hash;
}

/* Crashes any build. */
#define CRASH(name)                                                                                          \
    __attribute__((noinline)) void name(void) {                                                              \
        *nowhere = 1;                                                                                        \
    }

/* Reads freed memory. Only a sanitizer sees that, but the branch that leads here is new coverage. */
#define STALE(name)                                                                                          \
    __attribute__((noinline)) void name(void) {                                                              \
        char *volatile block = malloc(64);                                                                   \
        free(block);                                                                                         \
        sink = block[32]; /* NOLINT: the bug */                                                              \
    }

/* These two read one past the end of a table. Only a sanitizer sees that, and it adds no coverage:
 * the harness calls them for every value. The first fails for a large value, the second for one in size + 1.
 */
#define OVERRUN(name, size) LOOKUP(name, size, value < (size) ? value : (size))
#define BUCKET(name, size) LOOKUP(name, size, value % ((size) + 1))
#define LOOKUP(name, size, index)                                                                            \
    __attribute__((noinline)) void name(uint64_t value) {                                                    \
        static volatile char table[size];                                                                    \
        sink = table[index];                                                                                 \
    }

CRASH(planted_cbor_tagged_member)
STALE(planted_cbor_deep_map)
BUCKET(planted_cbor_key, 250)

CRASH(planted_duktape_call)
STALE(planted_duktape_regexp)
BUCKET(planted_duktape_code, 250)

CRASH(planted_fmt_alternate_precision)
STALE(planted_fmt_wide_fill)
OVERRUN(planted_fmt_width_and_precision, 8000)

CRASH(planted_http_delete)
STALE(planted_http_repeated_field)
BUCKET(planted_http_path, 1020)

CRASH(planted_image_grey_alpha_column)
STALE(planted_image_clear_square)
BUCKET(planted_image_color, 4092)

CRASH(planted_json_array_member)
STALE(planted_json_mixed_array)
BUCKET(planted_json_string, 4092)

CRASH(planted_msgpack_map_as_key)
STALE(planted_msgpack_timestamp_key)
BUCKET(planted_msgpack_key, 1020)

CRASH(planted_obj_bump_map)
STALE(planted_obj_textured_face)
BUCKET(planted_obj_shape_name, 1020)

CRASH(planted_toml_time)
STALE(planted_toml_mixed_array)
BUCKET(planted_toml_key, 4092)

CRASH(planted_xml_inner_instruction)
STALE(planted_xml_cdata)
OVERRUN(planted_xml_attribute_copy, 200)
