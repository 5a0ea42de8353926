/* fuzz-report(1): the results of rounds, as a static web site. */
#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "round/document.h"
#include "round/rounds.h"
#include "sections.h"

typedef struct Options {
    const char *output;
    const char *title;
    const char *rounds;
} Options;

static const char help[] = "Usage: fuzz-report -o DIR [OPTION]... ROUNDS\n"
                           "Turn a file of rounds, or - for the standard input, into a static web site.\n"
                           "\n"
                           "  -o, --output DIR     write index.html and samples/ here\n"
                           "      --title TEXT     the heading of the page\n" CLI_STANDARD_HELP;

static int options_parse(int argc, char **argv, Options *options) {
    enum {
        OPTION_TITLE = OPTION_FIRST,
    };
    static const struct option table[] = {
        { "output", required_argument, NULL, 'o' },
        { "title", required_argument, NULL, OPTION_TITLE },
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":ho:", table)) != -1;)
        if (option == 'o')
            options->output = optarg;
        else if (option == OPTION_TITLE)
            options->title = *optarg ? optarg : NULL;
        else
            return cli_standard_option(option, help);

    if (*options->output == '\0')
        return cli_usage("name the site's directory with -o DIR");
    if (optind == argc)
        return cli_usage("name a file of rounds, or - for the standard input");
    options->rounds = argv[optind++];
    if (optind < argc)
        return cli_usage("unexpected argument '%s'; a site is made from one file", argv[optind]);
    return CLI_CONTINUE;
}

/* Unlike rounds_read(), this takes a pipe. The error names no file. */
static int read_rounds(const char *path, json_t **ret_document, Error *error) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    AUTO_JSON json_t *document = NULL;

    int r = streq(path, "-") ? fd_read_all(STDIN_FILENO, ROUNDS_SIZE_MAX, &text)
                             : file_read(path, ROUNDS_SIZE_MAX, &text);
    if (r == -EFBIG)
        return error_set(error, r, "a file of rounds has at most %s; keep fewer rounds",
                         format_size(ROUNDS_SIZE_MAX).text);
    if (r < 0)
        return error_set(error, r, "%m");
    r = document_parse(buffer_text(&text), text.size, &document, error);
    if (r >= 0)
        r = rounds_check(document, error);
    if (r >= 0)
        *ret_document = TAKE(document);
    return r;
}

static int run(const Options *options) {
    AUTO_JSON json_t *document = NULL;
    Error error;

    if (read_rounds(options->rounds, &document, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s: %s",
                        streq(options->rounds, "-") ? "standard input" : options->rounds, error.message);

    CLEANUP(history_done) History history = history_new(document);
    CLEANUP(site_done) Site site = { 0 };
    page_write(&site, &history, options->title);
    if (site_write(&site, options->output, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    Options options = { .output = "", .rounds = "" };
    const int status = options_parse(argc, argv, &options);
    return cli_exit(status == CLI_CONTINUE ? run(&options) : status);
}
