// usage: trouble MODE LIVE_MIB SECONDS, as Trouble.java.
package main

import (
	"os"
	"strconv"
	"time"
)

type node struct {
	next *node
	data [56]byte
}

var held, sink *node

func list(mib int) (head *node) {
	for i := 0; i < mib<<14; i++ {
		head = &node{next: head}
	}
	return head
}

func main() {
	live, _ := strconv.Atoi(os.Args[2])
	seconds, _ := strconv.Atoi(os.Args[3])
	held = list(live)
	for end := time.Now().Add(time.Duration(seconds) * time.Second); time.Now().Before(end); {
		sink = list(1)
		if os.Args[1] != "rush" {
			time.Sleep(20 * time.Millisecond)
		}
	}
}
