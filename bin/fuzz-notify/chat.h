/* One line of text for a chat service, which would otherwise find markup, links and mentions in what a target
 * has printed. Each is cut to a length that the service takes. The caller frees it. */
#pragma once

/* For Slack, and the services that take its messages but read them as Markdown. */
char *chat_text(const char *text);

char *chat_discord_content(const char *text);
