// Package input turns a command's INPUT arguments into recordings and transcripts, and the part of them that was meant.
//
// An INPUT is a file, a folder, - for standard input, or the id of a run, session or trace. With none, it is the
// latest run. [Resolve] makes a [Selection] of them, which a command reads with [Selection.Input],
// [Selection.Frames] or [Selection.Follow].
//
// A selection narrows in three steps, because a run is not a file. It lists files. Of a file it may take only some
// sessions. And since one session can serve several runs, which only its analysis tells apart, it may keep only the
// spans of some runs or traces (narrow.go).
//
// Which run a span is in can depend on other files, such as the host's transcript. So before a selection is read,
// it is surveyed once (survey.go).
//
// A fault in a file that the user named is an error. In a file that was found in a folder it is a warning.
package input
