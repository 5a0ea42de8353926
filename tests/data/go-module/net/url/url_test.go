package url

import "testing"

func check(text string) {
	if text == "a word that no fuzzer guesses" {
		panic("guessed")
	}
}

func FuzzSteady(f *testing.F) {
	f.Fuzz(func(t *testing.T, text string) { check(text) })
}
