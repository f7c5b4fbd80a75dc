// Package hosts tests mcpotel with real agent hosts, each run headless against a scripted model. `make hosts` runs it.
//
// A host is a whole product, which left alone would read your settings and call its maker. So each gets an
// environment and a home that the test has made, and a dummy key. The tests run in a network namespace that has
// only loopback. Where the system refuses one, a proxy that reaches nothing else stands in for it.
package hosts

import (
	"flag"
	"fmt"
	"os"
	"testing"
)

var keep = flag.String("keep", "", "keep each test's home in this `folder`")

// inNamespace says that the tests can reach no address but loopback.
var inNamespace bool

func TestMain(m *testing.M) {
	var err error
	inNamespace, err = enterNamespace()
	if err != nil {
		fmt.Fprintf(os.Stderr, "There is no network namespace (%v), so the hosts get a proxy that reaches only loopback.\n", err)
	}
	m.Run()
}
