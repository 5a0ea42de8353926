// As ../planted.cc, for Go's own fuzzing.
package planted

import (
	"fmt"
	"strings"
	"testing"
)

var sink, zero int

type reader struct {
	values []int
	next   *reader
	names  map[int]int
}

func (r *reader) checksum(n int) {
	for i := 0; i < 1000; i++ {
		sink ^= i + n
	}
}

func (r *reader) index_first(n int)   { sink = r.values[n] }
func (r *reader) index_second(n int)  { sink = r.values[n+1] }
func (r *reader) null_first(n int)    { sink = len(r.next.values) + n }
func (r *reader) null_second(n int)   { sink = len(r.next.names) + n }
func (r *reader) divide_first(n int)  { sink = n / zero }
func (r *reader) divide_second(n int) { sink = n % zero }
func (r *reader) thrown_first(n int)  { panic(fmt.Sprintf("bad length %d", n)) }
func (r *reader) thrown_second(n int) { panic(fmt.Errorf("bad length %d", n)) }

func (r *reader) hang_first(n int) {
	for zero == 0 {
		r.checksum(n)
	}
}

func (r *reader) hang_second(n int) {
	for zero == 0 {
		r.checksum(n + 1)
	}
}

func FuzzPlanted(f *testing.F) {
	r := &reader{}
	bugs := map[string]func(int){
		"index_first": r.index_first, "index_second": r.index_second,
		"null_first": r.null_first, "null_second": r.null_second,
		"divide_first": r.divide_first, "divide_second": r.divide_second,
		"thrown_first": r.thrown_first, "thrown_second": r.thrown_second,
		"hang_first": r.hang_first, "hang_second": r.hang_second,
	}
	f.Fuzz(func(t *testing.T, input string) {
		_, rest, _ := strings.Cut(input, "<")
		if name, _, closed := strings.Cut(rest, ">"); closed && bugs[name] != nil {
			bugs[name](1 + len(input)%8)
		}
	})
}
