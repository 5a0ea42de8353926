// The argument's first byte picks the bug, and the rest varies it.
package main

import "os"

type table struct{ rows map[byte]int }

func (t *table) put(n byte) { t.rows[n] = 1 }
func (t *table) size() int  { return len(t.rows) }
func refuse(text string)    { panic("unknown word " + text) }
func even(n int) int        { return odd(n+1) + 1 }
func odd(n int) int         { return even(n+1) + 2 }

func main() {
	text := os.Args[1]
	switch text[0] {
	case 'a':
		(&table{}).put(text[1])
	case 'b':
		println((*table)(nil).size())
	case 'c':
		refuse(text)
	case 'd':
		println(even(int(text[1])))
	}
}
