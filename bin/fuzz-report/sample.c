#include <resolv.h> /* b64_ntop, b64_pton */

#include "base/text.h"
#include "html.h"
#include "sections.h"

enum {
    /* As base64, this leaves a command well within the 4096 bytes that a terminal takes as a line. */
    INLINE_MAX = 2048,
    DUMP_MAX = 256,
    DUMP_WIDTH = 16,
};

static bool is_plain(char c) {
    return c >= ' ' && c <= '~';
}

/* A page cannot hold some bytes, and a terminal acts on others, so printf(1) makes those. It cannot
 * make a newline at the end of its output, but that may be pasted as it is. */
static void put_word(Buffer *command, const char *word) {
    do {
        size_t size = 0;
        while (is_plain(word[size]) || word[size] == '\n')
            size++;
        if (size > 0 || *word == '\0') {
            AUTO_FREE char *part = xstrndup(word, size);
            AUTO_FREE char *quoted = text_shell_quote(part);
            buffer_puts(command, quoted);
            word += size;
            continue;
        }
        buffer_puts(command, "\"$(printf '");
        for (; *word && !is_plain(*word) && *word != '\n'; word++)
            buffer_printf(command, "\\%03o", (unsigned char) *word);
        buffer_puts(command, "')\"");
    } while (*word);
}

static void write_command(Buffer *out, const json_t *argv, const Buffer *input, const char *file) {
    CLEANUP(buffer_done) Buffer command = { 0 };

    if (input->size <= INLINE_MAX) {
        char encoded[INLINE_MAX / 3 * 4 + 5];
        (void) b64_ntop((const unsigned char *) buffer_text(input), input->size, encoded, sizeof encoded);
        buffer_printf(&command, "echo %s | base64 -d >%s && ", encoded, file);
    }
    for (size_t i = 0; i < json_array_size(argv); i++) {
        const char *word = json_string_value(json_array_get(argv, i));
        /* Without the quotes, a program named a=b would be an assignment. */
        if (i == 0 && strchr(word, '='))
            buffer_puts(&command, "''");
        put_word(&command, word);
        buffer_puts(&command, " ");
    }
    buffer_printf(&command, "./%s", file);

    html(out, "<pre class='command' tabindex='0'>");
    html_lines(out, command.data);
    html(out, "</pre>\n");
}

static void write_dump(Buffer *out, const Buffer *input) {
    const size_t size = MIN(input->size, DUMP_MAX);
    CLEANUP(buffer_done) Buffer dump = { 0 };

    for (size_t line = 0; line < size; line += DUMP_WIDTH) {
        buffer_printf(&dump, "%s%02zx ", line > 0 ? "\n" : "", line);
        for (size_t i = line; i < line + DUMP_WIDTH; i++)
            if (i < size)
                buffer_printf(&dump, " %02x", (unsigned char) input->data[i]);
            else
                buffer_puts(&dump, "   ");
        buffer_puts(&dump, "  ");
        for (size_t i = line; i < MIN(line + DUMP_WIDTH, size); i++)
            buffer_append(&dump, is_plain(input->data[i]) ? &input->data[i] : ".", 1);
    }
    if (size < input->size)
        html(out, "<details><summary>The first %zu bytes</summary>", size);
    else
        html(out, "<details><summary>The bytes</summary>");
    html(out, "<pre tabindex='0'>");
    html_lines(out, buffer_text(&dump));
    html(out, "</pre></details>\n");
}

/* b64_pton() refuses padding after a digit whose spare bits are set, which base64(1) and the file's
 * check accept. So the padding is read as zeros, and cut off afterwards. */
static Buffer decode(const char *encoded) {
    AUTO_FREE char *digits = xstrdup(encoded);
    const size_t count = strcspn(digits, "=");
    Buffer input = { .capacity = strlen(digits) + 1, .size = count * 3 / 4 };

    memset(digits + count, 'A', strlen(digits + count));
    input.data = xcalloc(input.capacity, 1);
    (void) b64_pton(digits, (unsigned char *) input.data, input.capacity);
    input.data[input.size] = '\0';
    return input;
}

void sample_write(Site *site, const TargetResult *result, const FailureKind *kind) {
    const json_t *sample = result_sample(result, kind);
    const char *title = json_get_text(sample, "title");
    const char *variant = json_get_text(sample, "variant");
    const json_t *own_command = json_object_get(sample, "replay_command");
    CLEANUP(buffer_done) Buffer input = decode(json_get_text(sample, "input_base64"));
    const ShortText file = site_add_sample(site, &input);
    Buffer *out = &site->page;

    if (title)
        html(out, "<p class='title'>%s</p>\n", title);
    html(out, "<p class='quiet'>Sample of %s, %s. ",
         format_counted((double) input.size, "byte", "bytes").text,
         json_is_true(json_object_get(sample, "minimised")) ? "minimised" : "not minimised");
    if (variant)
        html(out, "It fails on the variant %s. ", variant);
    html(out, "<a href='" SITE_SAMPLES "/%s' download aria-label='Download the %s sample of %s'>Download</a>",
         file.text, kind->one, result->target);
    html(out, "%s</p>\n",
         input.size <= INLINE_MAX ? " it, or paste this in a built checkout:"
                                  : " it into a built checkout, as it is too large to paste, and run:");
    write_command(out,
                  json_is_array(own_command) ? own_command : json_object_get(result->json, "replay_command"),
                  &input, file.text);
    if (input.size > 0)
        write_dump(out, &input);
}
