/* AFL++. Its numbers are in fuzzer_stats and plot_data: its own output has only rounded ones. */
#include "fuzzer.h"

LineRole aflpp_log_read(Fuzzer *fuzzer, const LogLine *line) {
    if (span_starts(line->text, "afl-fuzz++") || span_starts(line->text, "[*] Fuzzing test case #"))
        return LINE_PROGRESS;
    const LineRole role = stats_read_pair(fuzzer, line);
    return role != LINE_FOREIGN ? role : stats_read_table(fuzzer, line, "cycles_done");
}
