#include "db/campaign-json.h"

#include "base/path.h"
#include "base/text.h"

double campaign_mean_rate(const Campaign *campaign) {
    if (campaign->executions == ABSENT || campaign->run_time <= 0)
        return ABSENT;
    /* The count ends at the last status line, so the time since then is left out too. */
    const int64_t silence = campaign->state == STATE_RUNNING ? time_now() - campaign->last_status_at : 0;
    const int64_t span = silence > 0 && campaign->run_time - silence > 5 * SECOND
                             ? campaign->run_time - silence
                             : campaign->run_time;
    return (double) campaign->executions * SECOND / (double) span;
}

json_t *campaign_to_json(const Campaign *campaign) {
    json_t *object = row_to_json(&campaign_row_type, campaign);
    const double mean = campaign_mean_rate(campaign);
    (void) json_object_set_new(object, "mean_exec_per_second", mean < 0 ? json_null() : json_real(mean));
    return object;
}

char *campaign_format_overrides(const Settings *overrides) {
    AUTO_JSON json_t *object = must_have(json_object());
    for (const Setting *setting = setting_table; setting->key; setting++)
        json_put_count(object, setting->key, settings_get(overrides, setting));
    json_put_text(object, "variant", overrides->variant);
    json_put_env(object, "env", &overrides->env);
    return json_format(object);
}

Settings campaign_overrides(const Campaign *campaign) {
    AUTO_JSON json_t *object = json_loads(campaign->overrides, 0, NULL);
    Settings overrides = settings_empty();
    const char *name;
    json_t *value;

    for (const Setting *setting = setting_table; setting->key; setting++)
        *(int64_t *) ((char *) &overrides + setting->offset) = json_get_count(object, setting->key);
    overrides.variant = xstrdup(json_get_text(object, "variant"));
    json_object_foreach (json_object_get(object, "env"), name, value) {
        env_set(&overrides.env, name, json_string_value(value) ?: "");
    }
    return overrides;
}

char *campaign_format_command(const Strv *command) {
    CLEANUP(strv_done) Strv words = { 0 };
    if (!command || command->count == 0)
        return NULL;
    strv_take(&words, path_absolute("."));
    strv_extend(&words, command);
    return json_format_strv(&words);
}

void campaign_command(const Campaign *campaign, Strv *words) {
    json_parse_strv(campaign->command, words);
}
