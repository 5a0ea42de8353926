/* Every reader of one value: quantities, times, schedules, commands and the names of artifacts. */
#include "base/words.h"

#include <assert.h>

#include "../../bin/fuzz-schedule/cron.h"
#include "../../bin/fuzzctl/until.h"
#include "artifact/name.h"
#include "base/text.h"
#include "config/settings.h"
#include "engine/libfuzzer.h"

#define NOW (1800000000 * SECOND)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_quantities(const char *text) {
    CLEANUP(settings_done) Settings settings = settings_empty();
    int64_t value;
    Error error;

    if (parse_duration(text, &value) == 0)
        assert(value >= 0 && parse_duration(format_duration(value).text, &value) != -EINVAL);
    if (parse_size(text, &value) == 0)
        assert(value >= 0 && format_size(value).text[0] != '-');
    for (const Setting *setting = setting_table; setting->key; setting++)
        if (setting_parse(setting, text, &value, &error) == 0)
            assert(value >= setting->min && value <= setting->max);
    (void) settings_set(&settings, "env", text, &error);
}

static void read_times(const char *text) {
    CLEANUP(strv_done) Strv events = { 0 };
    int64_t time, again;
    Error error;

    const int taken = time_parse(text, &time);
    assert(taken <= (int) strlen(text));
    /* An offset can lead out of the years that have four digits. */
    if (taken > 0 && time >= 0 && time_parse(time_format(time).text, &again) > 0)
        assert(again / MSEC == time / MSEC);
    if (until_parse(text, NOW, &time, &error) == 0)
        assert(time > NOW);
    if (cron_is_meant(text) && cron_to_calendar(text, &events, &error) == 0) {
        assert(events.count == 1 || events.count == 2);
        STRV_FOREACH (event, &events)
            assert(!strpbrk(event, "\n%\\"));
    }
}

static void read_command(const char *text) {
    CLEANUP(strv_done) Strv words = { 0 }, one = { 0 };
    AUTO_FREE char *quoted = text_shell_quote(text);
    const char *rest;

    if (words_split(text, &words, &rest) == 0)
        assert(rest >= text && rest <= text + strlen(text));
    assert(words_split(quoted, &one, &rest) == 0 && one.count == 1 && streq(one.items[0], text));
}

static void read_foreign(const char *text) {
    AUTO_FREE char *printable = text_printable(text);
    const char *sha1 = artifact_name_sha1(text);
    Signs signs = { 0 };

    assert(utf8_is_valid(printable, strlen(printable)) && !strpbrk(printable, "\n\r\033"));
    assert(!sha1 || strspn(sha1, "0123456789abcdef") >= 40);
    (void) artifact_name_is_candidate(text);
    (void) artifact_name_kind(text, text);
    libfuzzer_read_line(&signs, text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    AUTO_FREE char *text = xstrndup((const char *) data, size),
                   *valid = utf8_repair((const char *) data, size);

    assert(utf8_is_valid(valid, strlen(valid)));
    read_quantities(text);
    read_times(text);
    read_command(text);
    read_foreign(text);
    return 0;
}
