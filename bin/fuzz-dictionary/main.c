/* fuzz-dictionary(1): make a fuzzer's dictionary from its own program. */
#include <stdio.h>

#include "cli/cli.h"
#include "words.h"

static const char help[] = "Usage: fuzz-dictionary PROGRAM\n"
                           "Print the short strings of a fuzzer as a dictionary for libFuzzer or AFL++.\n"
                           "\n" CLI_STANDARD_HELP;

static void print_entry(const char *word) {
    (void) putchar('"');
    for (const char *at = word; *at; at++)
        if (*at < ' ' || *at == '"' || *at == '\\')
            (void) printf("\\x%02x", (unsigned) *at);
        else
            (void) putchar(*at);
    (void) puts("\"");
}

static int run(const char *program) {
    CLEANUP(strv_done) Strv words = { 0 };
    Error error;

    if (words_of_program(program, &words, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    STRV_FOREACH (word, &words)
        print_entry(word);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    static const struct option table[] = { CLI_STANDARD_OPTIONS };

    const int option = cli_next_option(argc, argv, ":h", table);
    if (option != -1)
        return cli_exit(cli_standard_option(option, help));
    if (argc - optind != 1)
        return cli_usage("name one program");
    return cli_exit(run(argv[optind]));
}
