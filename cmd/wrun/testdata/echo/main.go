// Command echo serves the listener on descriptor 3, and exits when a client says "quit".
package main

import (
	"bufio"
	"fmt"
	"log"
	"net"
	"os"
	"syscall"
	"time"
)

func main() {
	if err := syscall.SetNonblock(3, true); err != nil {
		log.Fatal(err)
	}
	listener, err := net.FileListener(os.NewFile(3, "listener"))
	for err == nil {
		var conn net.Conn
		if conn, err = listener.Accept(); err == nil {
			go serve(conn)
		}
	}
	log.Fatal(err)
}

func serve(conn net.Conn) {
	defer conn.Close()
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		if lines.Text() == "quit" {
			os.Exit(0)
		}
		time.Sleep(time.Millisecond) // a timer must fire while other connections are idle
		fmt.Fprintln(conn, lines.Text())
	}
}
