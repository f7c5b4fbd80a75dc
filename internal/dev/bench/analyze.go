package main

import (
	"os"
	"os/exec"
	"time"
)

// timed runs a command, which must succeed. It looks at its memory while it runs, since a child's rusage starts from its parent's.
func timed(command ...string) func() sample {
	return func() (s sample) {
		cmd, began, done := exec.Command(command[0], command[1:]...), time.Now(), make(chan error)
		cmd.Stderr = os.Stderr
		check(cmd.Start())
		go func() { done <- cmd.Wait() }()
		for {
			select {
			case err := <-done:
				check(err)
				return sample{time.Since(began).Seconds(), s.memory}
			case <-time.After(20 * time.Millisecond):
				s.memory = max(s.memory, peakMemory(cmd))
			}
		}
	}
}

// inputs are written at a multiple of their usual size.
var inputs = []struct {
	name  string
	write func(times int) string
}{
	{"100,000 calls of 1 KB", func(times int) string { return writeRecording(1, times*100_000) }},
	{"a 200 MB transcript", func(times int) string { return writeTranscript(times * 200e6) }},
}

func benchAnalyze() {
	for _, in := range inputs {
		file := in.write(1)
		results := sideBySide(*rounds, map[string]func() sample{"analyze": timed(mcpotel, "analyze", file), "jq": timed("jq", "empty", file)})
		report("`analyze` of "+in.name, "s", results["analyze"], results["jq"])
	}
}

func benchScale() {
	for _, in := range inputs {
		small, large := in.write(1), in.write(10)
		results := sideBySide(min(*rounds, 3), map[string]func() sample{"small": timed(mcpotel, "analyze", small), "large": timed(mcpotel, "analyze", large)})
		report("`analyze` of ten times "+in.name, "s", results["large"], results["small"])
		check(os.Remove(large))
	}
}
