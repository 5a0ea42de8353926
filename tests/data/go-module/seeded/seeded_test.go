package seeded

import "testing"

func FuzzSeed(f *testing.F) {
	f.Add(1)
	f.Add(0)
	f.Fuzz(func(t *testing.T, n int) { _ = 1 / n })
}

func FuzzSetUp(f *testing.F) {
	f.Fatal("no database to talk to")
}

func FuzzSkipped(f *testing.F) {
	f.Skip()
}
