#include "routes.h"

#include "base/text.h"
#include "cli/table.h"

static const Route routes[] = {
    { "GET", "/health", get_health, 0 },
    { "GET", "/dashboard/summary", get_summary, 0 },
    { "GET", "/dashboard/resources", get_resources, 0 },
    { "GET", "/dashboard/targets", get_target_board, 0 },
    { "GET", "/targets", get_targets, 0 },
    { "GET", "/targets/{name}", get_target, 0 },
    { "GET", "/targets/{name}/history", get_history, 0 },
    { "GET", "/targets/{name}/compare", get_target_comparison, 0 },
    { "GET", "/targets/{name}/coverage", get_coverage_summary, ROUTE_TARGET },
    { "GET", "/targets/{name}/coverage/history", get_coverage_history, ROUTE_TARGET | ROUTE_SLOW },
    { "GET", "/targets/{name}/coverage/files", get_covered_files, ROUTE_TARGET | ROUTE_SLOW },
    { "GET", "/targets/{name}/coverage/functions", get_covered_functions, ROUTE_TARGET | ROUTE_SLOW },
    { "GET", "/targets/{name}/coverage/blockers", get_blockers, ROUTE_TARGET },
    { "GET", "/targets/{name}/coverage/apart", get_code_apart, ROUTE_TARGET },
    { "GET", "/targets/{name}/coverage/files/{id}/lines", get_source_lines, ROUTE_TARGET | ROUTE_TOKEN },
    { "GET", "/targets/{name}/coverage/files/{id}/source", get_source, ROUTE_TARGET | ROUTE_TOKEN },
    { "GET", "/targets/{name}/coverage/inputs/{digest}", get_blocker_input,
      ROUTE_TARGET | ROUTE_TOKEN | ROUTE_SLOW },
    { "GET", "/schedules", get_schedules, ROUTE_SLOW },
    { "GET", "/campaigns", get_campaigns, 0 },
    { "POST", "/campaigns", post_campaign, ROUTE_CHANGE },
    { "GET", "/campaigns/{id}", get_campaign, 0 },
    { "DELETE", "/campaigns/{id}", delete_campaign, ROUTE_CHANGE },
    { "POST", "/campaigns/{id}/pause", post_pause, ROUTE_CHANGE },
    { "POST", "/campaigns/{id}/resume", post_resume, ROUTE_CHANGE },
    { "GET", "/campaigns/{id}/logs", get_logs, ROUTE_TOKEN },
    { "GET", "/campaigns/{id}/metrics", get_live_metrics, 0 },
    { "GET", "/campaigns/{id}/crashes", get_crashes, 0 },
    { "GET", "/campaigns/{id}/series", get_series, 0 },
    { "GET", "/campaigns/{id}/coverage", get_coverage, 0 },
    { "GET", "/campaigns/{id}/attempts", get_attempts, 0 },
    { "GET", "/campaigns/{id}/events", get_events, 0 },
    { "GET", "/campaigns/{id}/compare/{other}", get_comparison, 0 },
    { "GET", "/crashes/{id}/artifact", get_artifact, ROUTE_TOKEN },
    { "GET", "/bugs", get_bugs, 0 },
    { "GET", "/bugs/{id}", get_bug, 0 },
    { "PATCH", "/bugs/{id}", patch_bug, ROUTE_CHANGE },
    /* An engine's report spells out a small input. */
    { "GET", "/bugs/{id}/report", get_report, ROUTE_TOKEN },
    { "GET", "/bugs/{id}/reproducer", get_reproducer, ROUTE_TOKEN },
    { "GET", "/api/token", get_token, ROUTE_TOKEN },
    { "GET", "/api/alerts", get_alerts, 0 },
    { "POST", "/api/alerts/webhook", post_alerts, ROUTE_CHANGE },
    { "POST", "/api/ci-hook", post_ci_hook, ROUTE_CHANGE },
    { "GET", "/metrics", get_metrics, 0 },
    { "GET", "/openapi.json", get_openapi, 0 },
    { "GET", "/", get_index, 0 },
    { "GET", "/web/{file}", get_web_file, 0 },
};

static bool path_matches(const char *pattern, const char *path, Strv *words) {
    strv_done(words);
    while (*pattern)
        if (*pattern == '{') {
            const size_t size = strcspn(path, "/");
            if (size == 0)
                return false;
            strv_take(words, xstrndup(path, size));
            path += size;
            pattern += strcspn(pattern, "}") + 1;
        } else if (*pattern++ != *path++)
            return false;
    return *path == '\0';
}

const Route *route_find(Exchange *x, const char *method, const char *path) {
    CLEANUP(strv_done) Strv methods = { 0 };

    for (const Route *route = routes; route < routes + ARRAY_SIZE(routes); route++) {
        if (!path_matches(route->path, path, &x->words))
            continue;
        if (streq(route->method, streq(method, "HEAD") ? "GET" : method))
            return route;
        strv_add(&methods, route->method);
    }

    AUTO_FREE char *allowed = strv_join(&methods, ", ");
    if (methods.count > 0) {
        reply_error(x, MHD_HTTP_METHOD_NOT_ALLOWED, "%s takes %s, not %s", path, allowed, method);
        reply_header(x, MHD_HTTP_HEADER_ALLOW, "%s", allowed);
    } else if (startswith(path, "/ws/"))
        reply_error(x, MHD_HTTP_NOT_FOUND, "there is no WebSocket; %s streams server-sent events",
                    path + strlen("/ws"));
    else
        reply_error(x, MHD_HTTP_NOT_FOUND, "there is no route %s; /openapi.json lists them", path);
    return NULL;
}

void routes_print(void) {
    CLEANUP(table_done) Table table = table_new("METHOD PATH NEEDS");
    for (const Route *route = routes; route < routes + ARRAY_SIZE(routes); route++) {
        table_add(&table, route->method);
        table_add(&table, route->path);
        table_add(&table, route->flags & ROUTE_TOKEN ? "token" : NULL);
    }
    table_print(&table);
}
