/* What routes.c leads to. Each makes a reply, and returns 0 or REFUSED. */
#pragma once

#include "exchange.h"

typedef int Handler(Exchange *x);

/* overview.c */
Handler get_health, get_summary, get_resources, get_target_board, get_token;
/* targets.c */
Handler get_targets, get_target, get_history, get_target_comparison, get_schedules;
/* Not a route's: it replies only to refuse a name that no target has, and that no campaign has had. */
Handler check_target_is_known;
/* coverage.c, coverage-history.c */
Handler get_coverage_summary, get_covered_files, get_covered_functions, get_blockers, get_code_apart;
Handler get_source, get_source_lines, get_blocker_input, get_coverage_history;
/* campaigns.c */
Handler get_campaigns, get_campaign, get_comparison, get_series, get_coverage, get_attempts, get_events;
/* start.c */
Handler post_campaign, post_ci_hook;
/* control.c */
Handler delete_campaign, post_pause, post_resume;
/* logs.c, live.c */
Handler get_logs, get_live_metrics;
/* findings.c */
Handler get_crashes, get_artifact, get_bugs, get_bug, get_report, get_reproducer, patch_bug;
/* monitoring.c */
Handler get_metrics, post_alerts, get_alerts;
/* files.c */
Handler get_index, get_web_file, get_openapi;
