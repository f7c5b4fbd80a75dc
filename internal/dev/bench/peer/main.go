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
	var err error
	if size, notNumber := strconv.Atoi(os.Args[2]); notNumber == nil {
		err = serve(load.Text(size))
	} else {
		err = relay(exec.Command(os.Args[2], os.Args[3:]...))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// serve knows that the handshake comes first, and that the ids count from 1.
func serve(text string) error {
	var out []byte
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(make([]byte, 64<<10), 0)
	for id := -1; lines.Scan(); id++ {
		switch id {
		case -1:
			out = append(out, load.Welcome...)
		case 0:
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
	pass := func(to io.WriteCloser, from io.Reader) {
		defer to.Close()
		for buf := make([]byte, 64<<10); ; {
			n, err := from.Read(buf)
			if _, writeErr := to.Write(buf[:n]); err != nil || writeErr != nil {
				return
			}
		}
	}
	in, _ := server.StdinPipe() // Start fails too without descriptors
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		return err
	}
	go pass(in, os.Stdin)
	pass(os.Stdout, out)
	return server.Wait()
}
