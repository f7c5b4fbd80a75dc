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

// captureRequests saves the requests that shipping makes of a recording, and returns their paths.
// Making them then costs the measurement nothing.
func captureRequests(recording string) (requests []string) {
	dir := must(os.MkdirTemp(work, "requests"))
	sink := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		path := filepath.Join(dir, fmt.Sprint(len(requests)))
		check(os.WriteFile(path, must(io.ReadAll(req.Body)), 0o600))
		requests = append(requests, path)
	}))
	defer sink.Close()

	must(exec.Command(mcpotel, "send", "--collector", sink.URL, recording).Output())
	check(os.Remove(recording))
	return requests
}

func benchCollector() {
	const sessions = 1000
	backend := discard()
	defer backend.Close()
	stock := filepath.Join(work, "stock.yaml")
	check(os.WriteFile(stock, []byte(stockConfig), 0o600))

	for _, calls := range []int{512, 1024} {
		requests := captureRequests(writeRecording(sessions, calls))
		frames := sessions * (2*calls + framesBesideCalls)
		measure := func(config string) sample {
			address := freeAddress()
			collector := exec.Command(otelcol, "--config", config)
			collector.Env = append(os.Environ(),
				"MCPOTEL_LISTEN="+address, "MCPOTEL_BACKEND="+backend.URL, "MCPOTEL_HEALTH="+freeAddress())
			listen(collector, address)
			defer kill(collector)

			took := postAll("http://"+address+"/mcpotel/v1/frames", requests)
			return sample{value: float64(frames) / took.Seconds(), memory: peakMemory(collector)}
		}
		results := sideBySide(min(*rounds, maxSlowRounds), measurements{
			"ours":  func() sample { return measure("config/jaeger.yaml") },
			"stock": func() sample { return measure(stock) },
		})
		report(fmt.Sprintf("Collector, %d frames of 1,000 sessions", frames), "frames/s", results["ours"], results["stock"])
	}
}

// postAll sends the saved requests, several at a time, and returns how long that took.
func postAll(url string, requests []string) time.Duration {
	const senders = 4
	began := time.Now()
	next := make(chan string)
	var sending sync.WaitGroup
	for range senders {
		sending.Go(func() {
			for request := range next {
				post(url, "application/x-protobuf", must(os.ReadFile(request)))
			}
		})
	}

	for _, request := range requests {
		next <- request
	}
	close(next)
	sending.Wait()
	return time.Since(began)
}
