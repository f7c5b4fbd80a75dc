// Package transcript turns the files in which agents keep their conversations into spans.
//
// A transcript is JSON Lines, or one JSON document. [Recognise] tells from its start which agent wrote it, and a
// [Reader] hands each line or message to the decoder of that agent's format. The decoder reports what happened in
// terms that all agents share, and the Reader makes the spans:
//
//	invoke_agent claude-code     a turn: all that the agent did about one prompt
//	  chat MODEL                 a response of the model, with its tokens
//	  execute_tool Task          a tool call, from the call to its result
//	    invoke_agent subagent    the turn of a subagent which that call started
//
// Agents copy earlier lines into a new file when a conversation is resumed or forked. A [History] remembers
// the ids of all the files that are read together, so that each call and each token counts once.
//
// To add a format, write a value of type format in a file of its own, as claude.go does, and list it in format.go.
package transcript
