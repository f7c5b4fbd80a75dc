// Bench measures the figures of docs/reference/performance.md. `make bench` runs it from the top of the project.
// Its arguments pick among shim, http, analyze, scale and collector.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"
)

var (
	rounds = flag.Int("rounds", 5, "each figure is the median of this many rounds")
	// work holds the home and the inputs.
	work string
)

const (
	mcpotel = "bin/mcpotel"
	otelcol = "bin/otelcol-mcp"
	peer    = "bin/peer"
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.Arg(0) == "reverse-proxy" {
		reverseProxy(flag.Arg(1))
	}
	work = must(os.MkdirTemp("", "mcpotel-bench"))
	defer os.RemoveAll(work)
	check(os.Setenv("MCPOTEL_HOME", filepath.Join(work, "home")))
	fmt.Println("| Measure | mcpotel | Reference | Ratio | Peak memory |\n| --- | --- | --- | --- | --- |")
	for _, suite := range []struct {
		name string
		run  func()
	}{{"shim", benchShim}, {"http", benchHTTP}, {"analyze", benchAnalyze}, {"scale", benchScale}, {"collector", benchCollector}} {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), suite.name) {
			suite.run()
		}
	}
}

func check(err error) {
	if err != nil {
		panic(err) // the deferred calls stop what was started
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// sample is one measurement, with the peak memory of its process in MB, or 0 where that is not known.
type sample struct{ value, memory float64 }

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// sideBySide takes turns, so that a ratio holds on a machine whose speed drifts. Memory is the worst of all rounds.
func sideBySide(rounds int, measures map[string]func() sample) map[string]sample {
	values, results := map[string][]float64{}, map[string]sample{}
	for range rounds {
		for _, name := range slices.Sorted(maps.Keys(measures)) {
			s := measures[name]()
			check(os.RemoveAll(os.Getenv("MCPOTEL_HOME")))
			values[name] = append(values[name], s.value)
			results[name] = sample{median(values[name]), max(results[name].memory, s.memory)}
		}
	}
	return results
}

func report(measure, unit string, ours, reference sample) {
	figure := func(v float64) string {
		if v < 100 {
			return fmt.Sprintf("%.3g %s", v, unit)
		}
		return fmt.Sprintf("%.0f %s", v, unit)
	}
	fmt.Printf("| %s | %s | %s | %.2fx | %.0f MB |\n", measure, figure(ours.value), figure(reference.value), ours.value/reference.value, ours.memory)
}

// latency is the median time of call, in microseconds.
func latency(calls int, call func(id int)) float64 {
	times := make([]float64, calls)
	for i := range times {
		began := time.Now()
		call(i + 1)
		times[i] = time.Since(began).Seconds() * 1e6
	}
	return median(times)
}

// peakMemory is that of a running process, on Linux.
func peakMemory(cmd *exec.Cmd) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	if found := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); found != nil {
		return must(strconv.ParseFloat(string(found[1]), 64)) * 1024 / 1e6
	}
	return 0
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}
