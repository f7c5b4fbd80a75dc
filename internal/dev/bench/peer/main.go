// Peer is the benchmarks' server, and the relay that the shim is held against.
// It is a program of its own so that it starts as fast as one can.
//
//	peer serve SIZE
//	peer copy COMMAND...
package main

import (
	"bufio"
	"io"
	"log"
	"os"
	"os/exec"
	"strconv"

	"github.com/mcpotel/mcpotel/internal/dev/bench/load"
)

func main() {
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(mode string, args []string) error {
	if mode == "copy" {
		return relay(exec.Command(args[0], args[1:]...))
	}
	size, err := strconv.Atoi(args[0])
	if err != nil {
		return err
	}
	return serve(load.Text(size))
}

// serve knows that the handshake comes first, and that the ids count from 1.
func serve(text string) error {
	var out []byte
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(make([]byte, 64<<10), 0)
	for id := -1; lines.Scan(); id++ {
		switch id {
		case -1: // initialize
			out = append(out, load.Welcome...)
		case 0: // the notification that ends the handshake
			continue
		default:
			out = load.AppendReply(out[:0], id, text)
		}
		out = append(out, '\n')
		if _, err := os.Stdout.Write(out); err != nil {
			return err
		}
	}
	return lines.Err()
}

// relay reads every byte, as a recorder must, and keeps none.
func relay(server *exec.Cmd) error {
	in, _ := server.StdinPipe() // Start fails too without descriptors
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		return err
	}
	go pass(in, os.Stdin)
	pass(os.Stdout, out)
	return server.Wait()
}

// pass is io.Copy without its splice, which would move the bytes unread.
func pass(to io.WriteCloser, from io.Reader) {
	defer to.Close()
	buf := make([]byte, 64<<10)
	for {
		n, readErr := from.Read(buf)
		_, writeErr := to.Write(buf[:n])
		if readErr != nil || writeErr != nil {
			return
		}
	}
}
