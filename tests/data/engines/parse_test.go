package parse

import "testing"

func pick(text string) byte {
	if len(text) > 0 && text[0] >= 0x80 {
		return text[len(text)]
	}
	return 0
}

func FuzzPick(f *testing.F) {
	f.Add("plain")
	f.Fuzz(func(t *testing.T, text string) { pick(text) })
}

func FuzzSteady(f *testing.F) {
	f.Fuzz(func(t *testing.T, text string) { pick("a" + text) })
}
