// Package jsonscan checks JSON as it streams, and picks it apart without decoding it.
//
// Every byte that a shim records passes through a [Checker], in whatever pieces a pipe delivers. No library both
// resumes in the middle of a token and reports what the recording format needs to know: the depth, raw line breaks
// and lone surrogates. [Members] and [Elements] do what gjson's iterators do, and share the checker's fast way
// through strings, which are most of any large message.
//
// This is the hottest code in mcpotel. Run the package's benchmarks before and after a change.
package jsonscan
