# Prints a history for git fast-import. Its one program reads past a block on the input "B" while it has the bug.
# Each variable is a list of ranges of the main line's commits, such as "3-7 12-20", or of single ones:
#
#     bug       has the bug                      broken   does not compile
#     masked    dies of another overflow first   renamed  renames the function and its file
#     merged    merges a branch of four commits  branch   the merge whose branch makes the change of "bug" there
#     second    aborts on the input "C"
#
# commits is how many there are in all, and flaky the one run in how many that fails. The commits that change
# "bug" have the subjects "Bring the bug" and "Fix the bug". The others edit lines above it, or other files.

function within(ranges, n,   parts, ends, i, count) {
	count = split(ranges, parts, " ")
	for (i = 1; i <= count; i++) {
		if (split(parts[i], ends, "-") == 1) ends[2] = ends[1]
		if (n >= ends[1] + 0 && n <= ends[2] + 0) return 1
	}
	return 0
}

# Its own generator, since those of the awks differ.
function draw(limit) {
	state = (state * 1103515245 % 2147483648 + 12345) % 2147483648
	return int(state / 65536) % limit
}

function put(path, text, mode) {
	printf "M %s inline %s\ndata %d\n%s\n", mode ? mode : "644", path, length(text), text
}

function parser(has_bug,   text, i) {
	text = "#include <stdint.h>\n#include <stdlib.h>\n#include <time.h>\n\n"
	for (i = 0; i < padding; i++) text = text "int setting_" i " = " (i == edited ? edits : i) ";\n"
	if (is_broken) text = text "this does not compile\n"
	if (is_masked) text = text "\nstatic int count_marks(const char *block) {\n    return block[4];\n}\n"
	text = text "\nstatic int read_header_" names "(const char *block, int last) {\n    int sum = block[0];\n"
	text = text "    sum += block[last];\n    return sum;\n}\n\n"
	text = text "static int is_due(void) {\n    struct timespec now;\n    clock_gettime(CLOCK_REALTIME, &now);\n"
	text = text "    return now.tv_nsec / 1000 % " (flaky ? flaky : 1) " == 0;\n}\n\n"
	text = text "int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {\n"
	if (has_second) text = text "    if (size > 0 && data[0] == 'C')\n        abort();\n"
	text = text "    if (size == 0 || data[0] != 'B')\n        return 0;\n    char *block = calloc(4, 1);\n"
	if (is_masked) text = text "    setting_0 += count_marks(block);\n"
	text = text "    const int last = " (has_bug ? "4" : "3") ";\n"
	text = text "    if (is_due())\n        setting_0 += read_header_" names "(block, last);\n"
	return text "    free(block);\n    return 0;\n}\n"
}

function commit(ref, subject, has_bug, from, merge) {
	made++
	printf "commit refs/heads/%s\nmark :%d\ncommitter Upstream <upstream@example.org> %d +0000\n", ref, made, 1700000000 + made
	printf "data %d\n%s\n", length(subject), subject
	if (from) printf "from :%d\n", from
	if (merge) printf "merge :%d\n", merge
	print "deleteall"
	put("parser_" names ".c", parser(has_bug))
	put("notes", notes "\n")
	put(".gitignore", "/out\n")
	put("build", "#!/bin/sh\nmkdir -p out && exec clang -gdwarf-4 -no-pie -fsanitize=fuzzer,address -o out/parser parser_*.c\n", "755")
	return made
}

function edit() {
	if (draw(2)) notes = made
	else if (draw(4) == 0) padding++
	else { edited = draw(padding); edits = made }
}

function subject_of(had_bug, has_bug) {
	return has_bug == had_bug ? "Change " (made + 1) : has_bug ? "Bring the bug" : "Fix the bug"
}

BEGIN {
	state = seed + 1; padding = 1; names = edits = made = 0
	for (n = 1; made < commits; n++) {
		had_bug = has_bug + 0; has_bug = within(bug, n); side = 0
		if (within(merged, n) || n == branch) {
			side = tip; turn = n == branch ? 1 + draw(4) : 5
			for (i = 1; i <= 4; i++) {
				notes = "branch " made
				now = i >= turn ? has_bug : had_bug
				side = commit("side", subject_of(i == turn ? had_bug : now, now), now, side)
			}
		}
		is_broken = within(broken, n); is_masked = within(masked, n); names += within(renamed, n)
		has_second = within(second, n)
		edit()
		tip = commit("main", n == branch ? "Merge the branch" : subject_of(had_bug, has_bug), has_bug, tip, side)
	}
}
