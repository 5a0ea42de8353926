// The Go half of mixed.c.
package main

import "C"

//export go_classify
func go_classify(letter C.int) C.int {
	switch letter {
	case 'g':
		return 1
	case 'o':
		return 2
	}
	return 0
}

func main() {}
