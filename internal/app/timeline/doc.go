// Package timeline lays out the traffic of a run in order of time, across its servers.
//
// A [Timeline] collects a [Row] for each thing in its [View]. Rows of operations and of
// elicitations are made from the spans of an analysis. Rows of frames are made from the recording
// itself, and the spans that follow add outcomes and findings to them.
//
// Spans arrive when their calls end, so rows are not in order until [Timeline.Take] sorts them.
// What depends on the order is done there too: the phase of each row, and dropping what a client
// or server says of itself again and again. A caller takes once at the end of its input or, when
// following a live one, after each batch. A [Printer] writes the rows for a terminal.
//
// [AuthSteps] and [AuthPrinter] do the same for the OAuth steps by which a client gets in.
package timeline
