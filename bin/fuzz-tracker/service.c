#include "service.h"

#include <strings.h>

#include "base/text.h"

/* Where OWNER/NAME starts. The service may lie below a path of its host. */
static const char *owner_and_name(const char *url) {
    return (const char *) memrchr(url, '/', (size_t) (strrchr(url, '/') - url)) + 1;
}

static char *github_api(const char *url) {
    const char *project = owner_and_name(url), *host = strstr(url, "://") + strlen("://");

    if (strncasecmp(host, "github.com/", strlen("github.com/")) == 0)
        return xasprintf("https://api.github.com/repos/%s", project);
    return xasprintf("%.*sapi/v3/repos/%s", (int) (project - url), url, project);
}

static char *gitea_api(const char *url) {
    const char *project = owner_and_name(url);
    return xasprintf("%.*sapi/v1/repos/%s", (int) (project - url), url, project);
}

/* Groups nest, so all that follows the host names the project. */
static char *gitlab_api(const char *url) {
    const char *project = strchr(strstr(url, "://") + strlen("://"), '/') + 1;
    AUTO_FREE char *id = text_replace(project, "/", "%2F");
    return xasprintf("%.*sapi/v4/projects/%s", (int) (project - url), url, id);
}

static const Service services[RECEIVER_KIND_COUNT] = {
    [RECEIVER_GITHUB] = { .name = "GitHub",
                          .token_needs = "read and write access to the repository's issues",
                          .project_api = github_api,
                          .private_key = "private",
                          .private_value = "true",
                          .body_key = "body",
                          .number_key = "number",
                          .url_key = "html_url",
                          .issues_query = "state=all&sort=created&direction=asc&per_page=100&since=",
                          .comments_path = "comments",
                          .comments_query = "per_page=100",
                          .edit_method = "PATCH",
                          .state_key = "state",
                          .state_values = { "open", "closed" } },
    [RECEIVER_GITLAB] = { .name = "GitLab",
                          .token_needs = "the scope api, and at least the role Reporter",
                          .project_api = gitlab_api,
                          .private_key = "visibility",
                          .private_value = "\"private\"",
                          .body_key = "description",
                          .number_key = "iid",
                          .url_key = "web_url",
                          .issues_query =
                              "scope=all&order_by=created_at&sort=asc&per_page=100&updated_after=",
                          .comments_path = "notes",
                          .comments_query = "sort=asc&per_page=100",
                          .edit_method = "PUT",
                          .state_key = "state_event",
                          .state_values = { "reopen", "close" },
                          .labels_by_edit = true },
    [RECEIVER_GITEA] = { .name = "Gitea",
                         .token_needs = "the scopes write:issue and read:repository",
                         .project_api = gitea_api,
                         .private_key = "private",
                         .private_value = "true",
                         .body_key = "body",
                         .number_key = "number",
                         .url_key = "html_url",
                         .issues_query = "state=all&type=issues&limit=50&since=",
                         .comments_path = "comments",
                         .comments_query = "limit=50",
                         .edit_method = "PATCH",
                         .state_key = "state",
                         .state_values = { "open", "closed" } },
};

const Service *service_of(const Receiver *receiver) {
    return &services[receiver->kind];
}
