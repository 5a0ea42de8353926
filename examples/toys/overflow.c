/* Draws one row of a picture: "ROW", the width as a digit, and then commands.
 *
 *     p COLOUR          paints one pixel
 *     s                 skips one
 *     run COUNT COLOUR  paints COUNT pixels
 *
 * The planted bug is a heap overflow: a run is checked against the width, not against what is left. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct Row {
    uint8_t *pixels;
    size_t width;
    size_t at;
} Row;

static bool is_count(uint8_t c) {
    return c >= '1' && c <= '9';
}

static void paint_run(Row *row, size_t count, uint8_t colour) {
    if (count > row->width) /* the bug: it should be row->width - row->at */
        return;
    while (count-- > 0)
        row->pixels[row->at++] = colour;
}

static void draw(Row *row, const uint8_t *c, const uint8_t *end) {
    while (c < end && row->at < row->width) {
        if (c[0] == 's') {
            row->at++;
            c += 1;
        } else if (end - c >= 2 && c[0] == 'p') {
            row->pixels[row->at++] = c[1];
            c += 2;
        } else if (end - c >= 5 && c[0] == 'r' && c[1] == 'u' && c[2] == 'n' && is_count(c[3])) {
            paint_run(row, (size_t) (c[3] - '0'), c[4]);
            c += 5;
        } else
            return;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 4 || data[0] != 'R' || data[1] != 'O' || data[2] != 'W' || !is_count(data[3]))
        return 0;

    Row row = { .width = (size_t) (data[3] - '0') };
    row.pixels = calloc(row.width, 1);
    draw(&row, data + 4, data + size);
    free(row.pixels);
    return 0;
}
