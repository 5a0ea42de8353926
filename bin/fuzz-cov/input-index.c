#include "input-index.h"

#include <string.h>

#include "base/alloc.h"
#include "base/quantity.h"

/* The key is 64 bits of the digest. The chance that two of a million inputs collide is 1 in 30 million. */
typedef struct IndexSlot {
    uint64_t key; /* 0 in an empty one */
    int64_t value;
} IndexSlot;

static IndexSlot *find_slot(const InputIndex *index, uint64_t key) {
    size_t i = key % index->capacity;
    while (index->slots[i].key != 0 && index->slots[i].key != key)
        i = (i + 1) % index->capacity;
    return &index->slots[i];
}

static void grow(InputIndex *index) {
    InputIndex larger = { .count = index->count, .capacity = MAX(2 * index->capacity, 1024) };
    larger.slots = xcalloc(larger.capacity, sizeof *larger.slots);
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].key != 0)
            *find_slot(&larger, index->slots[i].key) = index->slots[i];
    input_index_done(index);
    *index = larger;
}

uint64_t input_key(const char *sha256) {
    char digits[17] = "";
    memcpy(digits, sha256, sizeof digits - 1);
    const uint64_t key = strtoull(digits, NULL, 16);
    return MAX(key, 2);
}

int64_t *input_index_at(InputIndex *index, const char *sha256) {
    const uint64_t key = input_key(sha256);

    if (index->count >= index->capacity / 4 * 3)
        grow(index);
    IndexSlot *slot = find_slot(index, key);
    if (slot->key == 0) {
        *slot = (IndexSlot){ key, ABSENT };
        index->count++;
    }
    return &slot->value;
}

void input_index_done(InputIndex *index) {
    free(index->slots);
    *index = (InputIndex){ 0 };
}
