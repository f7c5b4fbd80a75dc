// Package testkit has what the tests of several packages share.
//
// Most tests start from a script: a few lines that stand for the traffic of a session.
// [Recording] turns one into a recording, and [FrameSpans] into the spans that a receiver would emit.
// [Agent] does the same for a list of tool calls, and gives the host's transcript too.
// [Cases] runs the scripts in a package's testdata, and compares the spans that they give with those expected.
//
// Tests of whole programs use [Home] for a home of their own, [Start] to talk to a process,
// and [Wait] in place of sleeping.
package testkit
