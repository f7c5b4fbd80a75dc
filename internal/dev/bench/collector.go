package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"
)

// stockConfig takes the same requests, and does nothing with them.
const stockConfig = `
receivers: {otlp: {protocols: {http: {endpoint: "${env:MCPOTEL_LISTEN}", traces_url_path: /mcpotel/v1/frames}}}}
exporters: {debug: }
service:
  pipelines: {traces: {receivers: [otlp], exporters: [debug]}}
  telemetry: {logs: {level: error}, metrics: {level: none}}
`

// capture keeps the requests that shipping makes of a recording, so that making them costs the measurement nothing.
func capture(recording string) (requests []string) {
	dir := must(os.MkdirTemp(work, "requests"))
	sink := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		requests = append(requests, filepath.Join(dir, fmt.Sprint(len(requests))))
		check(os.WriteFile(requests[len(requests)-1], must(io.ReadAll(req.Body)), 0o600))
	}))
	defer sink.Close()
	must(exec.Command(mcpotel, "send", "--collector", sink.URL, recording).Output())
	check(os.Remove(recording))
	return requests
}

func benchCollector() {
	const sessions, senders = 1000, 4
	backend, stock := discard(), filepath.Join(work, "stock.yaml")
	defer backend.Close()
	check(os.WriteFile(stock, []byte(stockConfig), 0o600))
	for _, calls := range []int{512, 1024} {
		requests, frames := capture(writeRecording(sessions, calls)), sessions*(2*calls+7)
		measure := func(config string) sample {
			address, collector := freeAddress(), exec.Command(otelcol, "--config", config)
			collector.Env = append(os.Environ(), "MCPOTEL_LISTEN="+address, "MCPOTEL_BACKEND="+backend.URL, "MCPOTEL_HEALTH="+freeAddress())
			listen(collector, address)
			defer kill(collector)
			send := func(request string) {
				post("http://"+address+"/mcpotel/v1/frames", "application/x-protobuf", must(os.ReadFile(request)))
			}
			began, next := time.Now(), make(chan string)
			var sending sync.WaitGroup
			for range senders {
				sending.Go(func() {
					for request := range next {
						send(request)
					}
				})
			}
			for _, request := range requests {
				next <- request
			}
			close(next)
			sending.Wait()
			return sample{float64(frames) / time.Since(began).Seconds(), peakMemory(collector)}
		}
		results := sideBySide(min(*rounds, 3), map[string]func() sample{
			"ours":  func() sample { return measure("config/jaeger.yaml") },
			"stock": func() sample { return measure(stock) },
		})
		report(fmt.Sprintf("Collector, %d frames of 1,000 sessions", frames), "frames/s", results["ours"], results["stock"])
	}
}
