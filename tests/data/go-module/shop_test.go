package shop

import "testing"

func TestBroken(t *testing.T) {
	t.Fatal("a test that fails keeps nothing from being fuzzed")
}

func FuzzParse(f *testing.F) {
	f.Add("plain")
	f.Fuzz(func(t *testing.T, text string) { pick(text) })
}

// Its name starts as that of FuzzParse does, and it has only one failing input.
func FuzzParseFlag(f *testing.F) {
	f.Fuzz(func(t *testing.T, flag bool) { tally(flag) })
}
