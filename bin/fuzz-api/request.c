/* The half of exchange.h that reads. */
#include <inttypes.h>

#include "base/text.h"
#include "exchange.h"

void exchange_done(Exchange *x) {
    strv_done(&x->words);
    strv_done(&x->query);
    buffer_done(&x->body);
    loaded_config_release(x->loaded);
    if (x->response)
        MHD_destroy_response(x->response);
}

static enum MHD_Result copy_parameter(void *query, enum MHD_ValueKind kind, const char *name,
                                      const char *value) {
    (void) kind;
    if (value)
        strv_addf(query, "%s=%s", name, value);
    return MHD_YES;
}

void exchange_detach(Exchange *x) {
    (void) MHD_get_connection_values(x->connection, MHD_GET_ARGUMENT_KIND, copy_parameter, &x->query);
    x->backend = NULL;
    x->connection = NULL;
    x->db = NULL;
}

const char *exchange_header(const Exchange *x, const char *name) {
    return MHD_lookup_connection_value(x->connection, MHD_HEADER_KIND, name);
}

const char *exchange_query(const Exchange *x, const char *name) {
    return x->connection ? MHD_lookup_connection_value(x->connection, MHD_GET_ARGUMENT_KIND, name)
                         : env_get(&x->query, name);
}

int query_integer(Exchange *x, const char *name, int64_t min, int64_t max, int64_t *value) {
    const char *text = exchange_query(x, name);
    if (text && parse_integer(text, min, max, value) < 0)
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT,
                      "%s cannot be '%s'; write a whole number from %" PRId64 " to %" PRId64, name, text, min,
                      max);
    return 0;
}

int query_boolean(Exchange *x, const char *name, bool *value) {
    const char *text = exchange_query(x, name);
    if (text && parse_boolean(text, value) < 0)
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT, "%s cannot be '%s'; write true or false", name,
                      text);
    return 0;
}

int query_choice(Exchange *x, const char *name, const char *const *names, const char **value) {
    CLEANUP(strv_done) Strv choices = { 0 };
    const char *text = exchange_query(x, name);

    strv_add_array(&choices, names);
    if (text && !strv_contains(&choices, text)) {
        AUTO_FREE char *all = strv_join(&choices, ", ");
        return refuse(x, MHD_HTTP_BAD_REQUEST, "%s cannot be '%s'; write one of %s", name, text, all);
    }
    *value = text ?: *value;
    return 0;
}

int query_paging(Exchange *x, int64_t default_limit, Paging *ret_paging) {
    *ret_paging = (Paging){ default_limit, ABSENT };
    return query_integer(x, "limit", 1, PAGE_ROWS_MAX, &ret_paging->limit)
               ?: query_integer(x, "before", 1, INT64_MAX, &ret_paging->before);
}

int path_id(Exchange *x, size_t index, const char *noun, int64_t *ret_id) {
    const char *word = x->words.items[index];
    if (parse_integer(word, 0, INT64_MAX, ret_id) < 0)
        return refuse(x, MHD_HTTP_NOT_FOUND, "there is no %s '%s'; ids are whole numbers", noun, word);
    return 0;
}

int path_campaign(Exchange *x, Campaign *campaign) {
    int64_t id;
    return path_id(x, 0, "campaign", &id) ?: check_db(x, campaign_get(x->db, id, campaign));
}

int body_object(Exchange *x, json_t **ret_object) {
    json_error_t error = { 0 };
    AUTO_JSON json_t *value =
        x->body.size == 0
            ? json_object()
            : json_loadb(x->body.data, x->body.size, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);

    if (!value)
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT, "the body is not JSON: line %d: %s", error.line,
                      error.text);
    if (!json_is_object(value))
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT, "the body must be a JSON object");
    *ret_object = TAKE(value);
    return 0;
}

int body_check_keys(Exchange *x, const json_t *object, const Strv *known) {
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *) object, key, value) {
        if (!strv_contains(known, key)) {
            AUTO_FREE char *all = strv_join(known, ", ");
            return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT, "there is no field '%.100s'; there are %s", key,
                          all);
        }
    }
    return 0;
}

int body_text(Exchange *x, const json_t *object, const char *key, const char **ret_text) {
    const json_t *value = json_object_get(object, key);
    if (value && !json_is_null(value) &&
        (!json_is_string(value) || json_string_length(value) > VALUE_BYTES_MAX))
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT, "%s must be a string of up to %d bytes", key,
                      VALUE_BYTES_MAX);
    *ret_text = json_string_value(value);
    return 0;
}
