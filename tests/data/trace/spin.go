// A goroutine that loops, allocates, and moves from thread to thread.
package main

import "fmt"

var kept []byte

//go:noinline
func checksum(data []byte) (sum uint32) {
	for _, b := range data {
		sum = sum*31 + uint32(b)
	}
	return sum
}

func skip(done chan bool) {
	fmt.Println("begun")
	for checksum(kept) != 7 {
		kept = make([]byte, 100000)
	}
	done <- true
}

func main() {
	done := make(chan bool)
	go skip(done)
	<-done
}
