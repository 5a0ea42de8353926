// Package shop and those below it have bugs on purpose, each of which a fuzzer finds at once.
package shop

func pick(text string) byte {
	if len(text) > 0 && text[0] >= 0x80 {
		return text[len(text)]
	}
	return 0
}

func tally(flag bool) {
	var counts map[bool]int
	if flag {
		counts[flag]++
	}
}
