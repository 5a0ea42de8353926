#!/usr/bin/env bats
# A program that kills what its target leaves behind spares the children that its shell has left to it.

load ../lib/campaign

setup() {
	campaign_setup
	configure <<<"targets: {steady: {command: [$TOYS/steady, -runs=100]}}"
	echo harmless >input
}

# survives COMMAND...: it succeeds, and its reader, which it inherits as a child, lives to read all of its output.
survives() {
	rm -f finished
	bash -c 'exec "$@" > >(cat >printed; touch finished) 2>&1' bash "$@" || fail "$(<printed)" || return
	eventually test -e finished
}

@test "the reader of >(...) outlives fuzzctl run, fuzz-exec and fuzz-measure" {
	survives fuzzctl run steady
	contains "$(<printed)" completed
	survives fuzz-exec steady input
	contains "$(<printed)" Executed
	survives fuzz-measure --events steady
	contains "$(<printed)" edges
}
