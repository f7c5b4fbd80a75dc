// Package mock serves a recording back as an MCP server, on stdio or Streamable HTTP.
//
// [Open] reads the recording once. It has the mcp_call processor pair the frames, and keeps a small
// recordedCall for each request and notification that a client sent: where its messages are on disk,
// how it ended, and what the server sent of its own accord around it. The messages themselves stay
// on disk, so a recording may be far larger than memory.
//
// Each live client has a session, which is its position in the recording. A live request is matched
// to a recorded call by its method and params. A replay then sends what the server sent for that
// call, with the live request's id, or ends as the call ended: in a hang, an HTTP error or a crash.
// A request that matches nothing gets a default answer if it is a handshake or upkeep, and is
// otherwise a miss.
//
// The files follow those steps:
//
//	load.go, attach.go, store.go    from a recording to the types of recorded.go
//	match.go, nearest.go            from a live request to a recorded call
//	session.go, replay*.go          from a recorded call to live messages
//	defaults.go, miss.go            requests that were not recorded
//	stdio.go, http*.go              the transports
package mock
