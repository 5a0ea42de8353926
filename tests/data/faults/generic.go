// The argument is "NAME DIGIT", as for kinds.cpp.
package main

import "os"

type stack[T any] struct{ items []T }

func (s *stack[T]) top(n int) T      { return s.items[n] }
func pick[T any](items []T, n int) T { return items[n] }

func main() {
	switch os.Args[1] {
	case "top 1":
		println((&stack[int]{}).top(1))
	case "top 2":
		println((&stack[string]{}).top(2))
	case "pick 1":
		println(pick([]int{}, 1))
	case "pick 2":
		println(pick([]string{}, 2))
	}
}
