package main

import (
	"bytes"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"time"

	"github.com/mcpotel/mcpotel/internal/dev/bench/load"
)

// reverseProxy is what the HTTP shim is held against.
func reverseProxy(target string) {
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(target)))
	log.Fatal(http.ListenAndServe(os.Getenv("LISTEN"), proxy))
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

// listen starts a program, and waits until it takes connections.
func listen(cmd *exec.Cmd, address string) {
	check(cmd.Start())
	for range 1000 {
		if conn, err := net.Dial("tcp", address); err == nil {
			check(conn.Close())
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	kill(cmd)
	check(errors.New(cmd.Path + " does not listen"))
}

func post(address, contentType string, body []byte) {
	resp, err := http.Post(address, contentType, bytes.NewReader(body))
	check(err)
	defer resp.Body.Close()
	must(io.Copy(io.Discard, resp.Body))
	if resp.StatusCode != http.StatusOK {
		check(errors.New(address + ": " + resp.Status))
	}
}

func benchHTTP() {
	reply := load.AppendReply(nil, 1, load.Text(1000))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		_, _ = io.Copy(io.Discard, req.Body)
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(reply)
	}))
	defer server.Close()

	measure := func(address string, proxy *exec.Cmd) sample {
		proxy.Env = append(os.Environ(), "LISTEN="+address)
		listen(proxy, address)
		defer kill(proxy)
		request := load.AppendCall(nil, 1)
		micros := latency(5000, func(int) { post("http://"+address+"/", "application/json", request) })
		return sample{value: micros, memory: peakMemory(proxy)}
	}
	results := sideBySide(*rounds, measurements{
		"bare": func() sample {
			return measure(freeAddress(), exec.Command(must(os.Executable()), "reverse-proxy", server.URL))
		},
		"shim": func() sample {
			address := freeAddress()
			return measure(address, exec.Command(mcpotel, "proxy", "--target", server.URL, "--listen", address))
		},
	})
	report("HTTP shim latency, results of 1 KB", "µs", results["shim"], results["bare"])
}
