/* Saves the report from the log of one of libFuzzer's workers. */
#pragma once

/* If the worker saved an artifact, makes that read-only. If we have not met it before, also writes what
 * matters of the log to the file of that name in directory. A failure only loses the report, and the artifact
 * is then replayed. */
void worker_report_save(int log, const char *directory);
