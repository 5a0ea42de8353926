#!/usr/bin/env bats
# The source bitcoinfuzz, on a stand-in with its layout.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/campaign

setup_file() {
	needs clang++
	clang++ -gdwarf-4 -O0 -fno-pie -no-pie -fsanitize=fuzzer -o "$BATS_FILE_TMPDIR/bitcoinfuzz" "$DATA/one-program/driver.cpp"
}

setup() {
	campaign_setup
	cp -r "$DATA/one-program" checkout
	cp "$BATS_FILE_TMPDIR/bitcoinfuzz" checkout
	touch checkout/module.py
}

# listed JQ-FILTER
listed() {
	fuzz-targets --json 2>/dev/null | jq -r "$1" | xargs
}

@test "init on a built checkout, its program or a link to that gives a target for each FUZZ" {
	ln -s checkout/bitcoinfuzz link
	for path in checkout checkout/bitcoinfuzz link; do
		rm fuzzpipe.yaml
		run -0 --separate-stderr fuzzctl init "$path"
		contains "$output" 'is a native build of bitcoinfuzz, with 3 targets' 'name its Compose file'
		same "$stderr" ''
		same "$(listed '.name + "=" + .environment.FUZZ')" 'calm=calm faulty=faulty uncomposed=uncomposed'
		run -0 fuzzctl init checkout
		contains "$output" 'has it already'
	done
	same "$(listed '.environment.ASAN_OPTIONS')" 'detect_leaks=0 null null'

	printf '%s\n' 'state: state' 'textfile: metrics' 'disk: {reserve: 0}' >>fuzzpipe.yaml
	contains "$(fuzz-exec uncomposed /dev/null 2>&1)" 'uncomposed has run'
	sed -i /keep-going/d fuzzpipe.yaml
	run -1 fuzzctl run faulty --for 5m
	run -77 sh -c "$(sed -n 's/^To see the last one again: //p' <<<"$output")"
	same "$(campaign-db bugs --json | jq -r .target)" faulty
}

@test "the checkout is a Compose project by its file, without its program, or if it is one already" {
	rm fuzzpipe.yaml
	fuzzctl init checkout/docker-compose.yml
	same "$(listed .runner)" 'docker docker'

	configure <<<'sources: [{compose: checkout}]'
	run -0 fuzzctl init checkout
	contains "$output" 'has it already'
	run -1 fuzzctl init checkout/bitcoinfuzz
	contains "$output" '- bitcoinfuzz: ' 'Remove its compose: source'

	rm fuzzpipe.yaml
	mv checkout/bitcoinfuzz .
	fuzzctl init checkout
	same "$(listed .runner)" 'docker docker'
	rm fuzzpipe.yaml
	run -0 fuzzctl init bitcoinfuzz
	contains "$output" 'no driver.cpp lies beside it' 'set FUZZ'
}

@test "its targets share one build and one copy, and still run in the checkout" {
	executable checkout/build <<<"echo built >>../builds; cp '$BATS_FILE_TMPDIR/bitcoinfuzz' ."
	configure <<<'sources: [{bitcoinfuzz: checkout, build: ./build}]'
	rm checkout/bitcoinfuzz
	fuzzctl update --missing --all
	same "$(<builds)" built
	same "$(stat -c %h state/builds/*/1/files/bitcoinfuzz | xargs)" '3 3 3'
	rm checkout/bitcoinfuzz
	printf B >input
	fuzz-exec calm input
	run -77 fuzz-exec faulty input
}

@test "what is wrong with a checkout is said once" {
	configure <<<'sources: [{bitcoinfuzz: checkout}]'
	rm checkout/bitcoinfuzz
	run -0 fuzz-targets
	same "$(grep -c 'bitcoinfuzz does not exist; build it' <<<"$output")" 1
	run -78 fuzzctl update --all
	contains "$output" 'no source has update: or build:'
	echo 'int main;' >checkout/driver.cpp
	run -78 fuzz-targets
	contains "$output" 'driver.cpp has no line like'
	configure <<<'sources: [{bitcoinfuzz: checkout/module.py}]'
	run -78 fuzz-targets
	contains "$output" 'is no checkout of bitcoinfuzz'
}
