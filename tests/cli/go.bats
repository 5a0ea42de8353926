#!/usr/bin/env bats
# A Go module, from fuzzctl init to its bugs.
# shellcheck disable=SC2154,SC2016 # bats sets stderr, and background sets pid; scripts for other shells

load ../lib/campaign

setup() {
	needs go
	campaign_setup
	export GOCACHE=$TOP/build/go-cache TMPDIR=$PWD/tmp
	mkdir tmp
	cp -r "$DATA/go-module" shop
	configure <<<'sources: [{go: shop}]'
}

teardown() {
	end_background
}

names() {
	fuzz-targets --json | jq -r .name | xargs
}

stop() {
	kill -TERM "$pid"
	wait "$pid" || (($? == 1))
}

# fuzz_file PATH FUNCTION [FIRST-LINE]
fuzz_file() {
	mkdir -p "shop/$(dirname "$1")"
	printf '%s\n\npackage p\n\nimport "testing"\n\nfunc %s(f *testing.F) { f.Fuzz(func(*testing.T, int) {}) }\n' \
		"${3-}" "$2" >"shop/$1"
}

has_bugs() {
	(($(campaign-db bugs --json | wc -l) >= $1))
}

@test "what init prints leads to a bug that is minimised, replayed and exported, and the module stays as it was" {
	rm -r fuzzpipe.yaml shop/seeded shop/net
	unset FUZZPIPE_CONFIG
	before=$(find shop -printf '%p %s %T@\n')
	run -0 fuzzctl --user init shop
	contains "$output" 'a Go module, with 3 targets: FuzzParse, FuzzParseFlag, codec.FuzzParse'
	sed -i 's/keep-going: true/keep-going: false/; s/^budget:/&\n  helpers: 1/' "$HOME/.config/fuzzpipe/fuzzpipe.yaml"
	run -1 sh -ec "$(grep -E '^  fuzzctl.* (update|run) ' <<<"$output")"
	contains "$output" '1 finding.' 'index out of range' pick
	prints_nothing ls tmp

	fuzzctl --user triage
	run -2 fuzzctl --user repro 1
	contains "$output" 'panic: runtime error: index out of range' shop.go:6
	contains "$(fuzzctl --user bug show 1 | grep -m1 '^    in ')" 'in example.test/shop.pick  ' shop.go:6
	fuzzctl --user bug export 1 bundle
	contains "$(cat bundle/README.md)" minimised
	contains "$(cat bundle/input)" 'go test fuzz v1' 'string("'
	same "$(find shop -printf '%p %s %T@\n')" "$before"

	run -1 env -C bundle sh -c "$(grep '^    .*go test -run' bundle/README.md)"
	contains "$output" 'index out of range'
}

@test "the targets are the fuzz functions that Go itself lists" {
	rm -r shop/seeded
	fuzz_file p/linux_test.go FuzzNoSuffix
	fuzz_file p/a_linux_test.go FuzzLinux
	fuzz_file p/a_windows_test.go FuzzWindows
	fuzz_file p/a_linux_s390x_test.go FuzzMainframe
	fuzz_file p/b_test.go FuzzNew '//go:build go1.18 && (linux || darwin) && !race'
	fuzz_file p/c_test.go FuzzTagged '//go:build slow'
	fuzz_file p/d_test.go FuzzUntagged '//go:build !slow'
	fuzz_file p/e_test.go FuzzOld '// +build darwin,cgo linux,!slow'
	fuzz_file p/f_test.go FuzzIgnored $'// Licence.\n\n// +build ignore'
	fuzz_file p/g_test.go Fuzzy
	fuzz_file p/h_test.go Fuzz
	fuzz_file p/i_test.go FuzzCrlf $'\xef\xbb\xbf//go:build slow'
	sed -i 's/$/\r/' shop/p/i_test.go
	for folder in vendor/v testdata p/testdata/deep _old .hidden other; do fuzz_file "$folder/a_test.go" FuzzLeftOut; done
	fuzz_file p/_a_test.go FuzzLeftOut
	echo 'module other' >shop/other/go.mod
	ln -s p shop/link
	cat >shop/p/odd_test.go <<-'END'
		package p
		import t "testing"
		// func FuzzComment(f *testing.F) {}
		/* func FuzzBlock(f *testing.F) {} */
		var text, quote = `
		func FuzzText(f *testing.F) {}`, '"'
		type suite struct{}
		func (suite) FuzzMethod(f *t.F) {}
		func Fuzz_wrapped(
			f *t.F, // it
		) {}
	END

	for tags in '' slow; do
		configure <<<"sources: [{go: shop, tags: [$tags]}]"
		listed=$(env -C shop go test -vet=off -tags "$tags" -list ^Fuzz -json ./... |
			jq -r 'select(.Output // "" | startswith("Fuzz")) | (.Package + "/" + .Output)[18:-1] | gsub("/"; ".")')
		contains "$listed" p.Fuzz_wrapped net.url.FuzzSteady
		same "$(names)" "$(LC_ALL=C sort <<<"$listed" | xargs)"
	done
	fuzzctl update p.FuzzTagged
	run -0 fuzzctl run p.FuzzTagged --for 1s
	run -78 fuzzctl run p.FuzzUntagged
	contains "$output" 'Go does not build' d_test.go tags:
}

@test "two bugs of one function are two bugs, each named by its function" {
	configure <<<$'sources: [{go: shop}]\nbudget: {helpers: 1}'
	fuzzctl update codec.FuzzParse
	background fuzzctl run codec.FuzzParse --keep-going
	PATIENCE=240 eventually has_bugs 2
	PATIENCE=240 eventually holds 1 '.attempt_count > 5'
	stop
	holds 1 '.exit_reason == "stopped" and .retry_count == 0'
	run -0 campaign-db bugs --json
	same "${#lines[@]}" 2
	contains "$(jq -r .title <<<"$output" | grep 'divide by zero')" ratio
	contains "$(jq -r .title <<<"$output" | grep 'index out of range')" trailer
}

@test "two deadlocks are two bugs, each named by the function that waits" {
	mkdir shop/wait
	cat >shop/wait/wait_test.go <<-'END'
		package wait

		import "testing"

		func receive() { <-make(chan int) }
		func send()    { make(chan int) <- 1 }

		func FuzzWait(f *testing.F) {
			f.Fuzz(func(_ *testing.T, name string) { map[string]func(){"receive": receive, "send": send}[name]() })
		}
	END
	fuzzctl update wait.FuzzWait
	for name in receive send; do
		printf 'go test fuzz v1\nstring("%s")\n' $name >input
		fuzz-triage replay --runs 1 input -- fuzz-exec wait.FuzzWait >$name.json
		contains "$(jq -r .title $name.json)" 'all goroutines are asleep' "wait.$name"
	done
	same "$(jq -r .signature receive.json send.json | uniq | wc -l)" 2
}

@test "the same input, found again and again, spends no retry" {
	fuzzctl update FuzzParseFlag
	background fuzzctl run FuzzParseFlag --keep-going --retries 0
	eventually holds 1 '.attempt_count > 3'
	stop
	contains "$(reasons 1)" 'finding finding finding'
	holds 1 '.exit_reason == "stopped" and .retry_count == 0 and .crash_count == 1'
	same "$(field 1 '.attempts[2].detail')" "$(ls state/campaigns/1/artifacts)"
}

@test "failing files in the module's testdata are findings, are named, and do not keep Go from fuzzing" {
	seeds=shop/net/url/testdata/fuzz/FuzzSteady
	mkdir -p $seeds
	printf 'go test fuzz v1\nstring("harmless")\n' >$seeds/good
	printf 'go test fuzz v1\nstring("a word that no fuzzer guesses")\n' >$seeds/saved
	printf 'go test fuzz v1\nstring(`a word that no fuzzer guesses`)' >$seeds/typed
	fuzzctl update net.url.FuzzSteady
	background fuzzctl run net.url.FuzzSteady --keep-going --retries 0 2>said
	eventually holds 1 '.state == "running" and .attempt_count == 3 and .executions > 0'
	stop
	same "$(reasons 1) $(field 1 .crash_count)" 'finding finding stopped 1'
	contains "$(cat said)" "$seeds/saved fails at each start" "$seeds/typed fails at each start"
	grep -rq harmless state/corpus/net.url.FuzzSteady/live
	same "$(ls $seeds)" $'good\nsaved\ntyped'
}

@test "a function that cannot be fuzzed says why" {
	run -78 fuzzctl run seeded.FuzzSeed
	contains "$output" 'is not built; run: fuzzctl update seeded.FuzzSeed'
	fuzzctl update seeded.FuzzSeed seeded.FuzzSetUp seeded.FuzzSkipped
	run -78 fuzzctl run seeded.FuzzSeed --keep-going
	contains "$output" 'FuzzSeed fails on seed#1 of its f.Add calls' 'integer divide by zero'
	run -78 fuzzctl run seeded.FuzzSetUp
	contains "$output" 'no database to talk to'
	run -78 fuzzctl run seeded.FuzzSkipped
	contains "$output" 'was skipped'
	configure <<<$'sources: [{go: shop}]\ntargets: {seeded.FuzzSeed: {engine-args: [-speed=9]}}'
	run -78 fuzzctl run seeded.FuzzSeed
	contains "$output" 'flag provided but not defined: -speed'
}

@test "a package that does not compile fails only its own targets, and a build command can be given" {
	configure <<<'sources: [{go: shop, include: ["net.*", "codec.*"], build: go test -c -fuzz=. -ldflags=-w -o $OUT/$TARGET $PACKAGE}]'
	echo 'func broken() { nothing() }' >>shop/codec/codec.go
	run -1 fuzzctl update --all
	contains "$output" 'codec.FuzzParse' 'undefined: nothing'
	same "$(fuzz-targets --json | jq -r 'select(.problem == null).name')" net.url.FuzzSteady
	prints_nothing ls tmp
}

@test "what is no module, has no fuzz function or takes no such key is refused with the cause" {
	configure <<<'sources: [{go: shop/codec}]'
	run -78 fuzz-targets
	contains "$output" 'is no Go module'
	configure <<<'sources: [{directory: shop, tags: slow}]'
	run -78 fuzz-targets
	contains "$output" 'only a go source takes tags'
	configure <<<$'sources: [{go: shop}]\ntargets: {FuzzParse: {max-len: 9}}'
	fuzzctl update FuzzParse 2>&1 | grep -q 'takes no max-len'
	find shop -name '*_test.go' -delete
	run -78 fuzzctl --config new.yaml init shop/go.mod
	contains "$output" 'gives no target' 'func FuzzXxx'
}

@test "an input that Go cannot parse is no failure, so minimising never ends at one" {
	mkdir shop/p
	printf 'package p\nimport "testing"\n%s\n' \
		'func FuzzLong(f *testing.F) { f.Add("a"); f.Fuzz(func(t *testing.T, s string) { if len(s) > 2 { t.Fail() } }) }' >shop/p/p_test.go
	fuzzctl update p.FuzzLong
	echo raw >raw
	run -125 fuzz-exec p.FuzzLong raw
	contains "$output" 'Go cannot read it: unmarshal'
	printf 'go test fuzz v1\nint(1)\n' >other
	run -125 fuzz-exec p.FuzzLong other
	contains "$output" 'Go cannot read it: mismatched types'
	printf 'go test fuzz v1\nstring("aaaaaaaa")\n' >long
	fuzz-triage minimise --for 10m -o short long -- fuzz-exec p.FuzzLong
	same "$(cat short)" $'go test fuzz v1\nstring("aaa")'
}
