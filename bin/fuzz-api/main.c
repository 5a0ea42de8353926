/* fuzz-api(8): the facts and controls of fuzzctl over HTTP, and the dashboard. */
#include <systemd/sd-daemon.h>

#include "base/path.h"
#include "config/options.h"
#include "listener.h"
#include "routes.h"
#include "server.h"

#define DEFAULT_LISTEN "127.0.0.1:8000"

typedef struct Options {
    ConfigChoice choice;
    Address address;
    const char *token_file;
    Strv hosts;
} Options;

static const char help[] =
    "Usage: fuzz-api [OPTION]...\n"
    "Serve campaigns, bugs and the dashboard over HTTP.\n"
    "\n"
    "      --listen ADDRESS:PORT\n"
    "                       where, unless systemd passes a socket; " DEFAULT_LISTEN "\n"
    "      --token-file FILE\n"
    "                       the token, in place of " TOKEN_FILE " in the state directory\n"
    "      --allow-host NAME\n"
    "                       also answer to this name, such as a reverse proxy's\n"
    "      --routes         list the routes, and exit\n" CLI_CONFIG_HELP CLI_STANDARD_HELP;

static void options_done(Options *options) {
    strv_done(&options->hosts);
}

static int allow_host(Options *options, const char *authority) {
    char *name = authority_host(authority, NULL);
    if (!name)
        return cli_usage("--allow-host cannot be '%s'; write a name like fuzz.example.org", authority);
    strv_take(&options->hosts, name);
    return CLI_CONTINUE;
}

static int options_parse(int argc, char **argv, Options *options) {
    enum {
        OPTION_LISTEN = OPTION_FIRST,
        OPTION_TOKEN_FILE,
        OPTION_ALLOW_HOST,
        OPTION_ROUTES,
    };
    static const struct option table[] = {
        { "listen", required_argument, NULL, OPTION_LISTEN },
        { "token-file", required_argument, NULL, OPTION_TOKEN_FILE },
        { "allow-host", required_argument, NULL, OPTION_ALLOW_HOST },
        { "routes", no_argument, NULL, OPTION_ROUTES },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };
    const char *listen = DEFAULT_LISTEN;
    int status = CLI_CONTINUE;

    for (int option; status == CLI_CONTINUE && (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (option == OPTION_LISTEN)
            listen = optarg;
        else if (option == OPTION_TOKEN_FILE)
            options->token_file = optarg;
        else if (option == OPTION_ALLOW_HOST)
            status = allow_host(options, optarg);
        else if (option == OPTION_ROUTES) {
            routes_print();
            status = EXIT_SUCCESS;
        } else if (!cli_config_option(option, &options->choice))
            status = cli_standard_option(option, help);

    if (status == CLI_CONTINUE && optind < argc)
        return cli_usage("unexpected argument '%s'", argv[optind]);
    if (status == CLI_CONTINUE && address_parse(listen, &options->address) < 0)
        return cli_usage("--listen cannot be '%s'; write it like " DEFAULT_LISTEN " or [::1]:8000", listen);
    return status;
}

/* Makes a missing token only on loopback. Elsewhere a missing file is more likely a mistake. */
static int token_load(const Options *options, const Config *config, Token *token, Error *error) {
    AUTO_FREE char *path =
        options->token_file ? xstrdup(options->token_file) : path_join(config->state, TOKEN_FILE);
    AUTO_FREE char *url = address_format(&options->address);

    int r = token_read(path, token, error);
    if (r != -ENOENT)
        return r;
    if (!address_is_loopback(&options->address))
        return error_set(
            error, r,
            "%s is not on loopback, and there is no token in %s; write one there, or start once on loopback",
            url, path);
    /* The group of the state directory may operate campaigns anyway. */
    r = token_make(path, options->token_file ? 0600 : 0640, error);
    if (r == 0)
        r = token_read(path, token, error);
    if (r == 0)
        log_info("made a token in %s", path);
    return r;
}

static int run(Options *options) {
    CLEANUP(backend_done) Backend backend = { .choice = options->choice };
    CLEANUP(config_done) Config config = { 0 };
    Guard guard = { .hosts = &options->hosts };
    Error error;

    const int status = cli_config_load_directories(&options->choice, &config);
    if (status != EXIT_SUCCESS)
        return status;
    AUTO_CLOSE int listener = listener_inherit(&options->address, &error);
    if (listener < 0 && listener != -ENOENT)
        return cli_fail(EXIT_CONFIG, "%s", error.message);
    const int r = backend_open(&backend, &config, &error)
                      ?: token_load(options, &backend.loaded->config, &guard.token, &error);
    if (r < 0)
        return cli_fail(db_error_is_passing(r) ? EXIT_FAILURE : EXIT_CONFIG, "%s", error.message);
    if (listener < 0 && (listener = listener_open(&options->address, &error)) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);

    CLEANUP(server_closep) Server *server = NULL;
    if (server_open(&backend, &guard, listener, &server, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    AUTO_FREE char *url = address_format(&options->address);
    if (!address_is_loopback(&options->address))
        log_warning("whoever can reach %s may read campaigns and bugs, and the token travels in the clear; "
                    "see fuzz-api(8) for TLS",
                    url);
    log_info("listening on %s", url);
    (void) sd_notify(true, "READY=1");
    server_run(server);
    if (!backend_has_moved(&backend))
        return EXIT_SUCCESS;
    log_info("the database has been replaced, or %s names other directories; that needs a new start",
             backend.loaded->config.path);
    return EXIT_AGAIN;
}

int main(int argc, char **argv) {
    CLEANUP(options_done) Options options = { 0 };
    const int status = options_parse(argc, argv, &options);
    return cli_exit(status == CLI_CONTINUE ? run(&options) : status);
}
