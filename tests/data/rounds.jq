# Makes files of rounds for the tests of fuzz-report.

def result($target): {
	$target, engine: "aflpp", started_at: "2026-12-01T02:00:00Z", run_seconds: 7200, executions: 72000000,
	coverage_edges: 400, total_edges: 1000, corpus_inputs: 200, new_inputs: 18, crashes: 0, timeouts: 0,
	crash_sample: null, timeout_sample: null, replay_command: ["out/repro-" + $target]
};

def round($id; $results): {
	$id, project: "parser", repository: "https://git.example.org/parser.git", url: "https://ci.example.org/\($id)",
	ref: "main", commit: ("5d1f0c3a9b7e46f2a8c4d0e1b3f5a7c9d2e4f6a\($id % 10)"),
	committed_at: (1796000000 + $id * 86400 | todate), started_at: (1796030000 + $id * 86400 | todate), $results
};

# Takes a list with the results of each round, newest first.
def rounds: length as $count | {schema_version: 1, rounds: [to_entries[] | round($count - .key; .value)]};

def crashing($title): .crashes = 2 | .crash_sample = {input_base64: "QlVH", minimised: true, $title};
def hanging: .timeouts = 1 | .timeout_sample = {input_base64: "U1BJTg==", minimised: false};
