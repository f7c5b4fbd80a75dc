// Package process knows the two processes on either side of a shim: the client that started it,
// and the server that it starts.
//
// Neither is usually one step away, since both are started through shells and wrappers:
//
//	claude → sh -c → mcpotel proxy → npx -y @scope/weather-mcp → node
//
// [Client] climbs the process tree past the shell, and finds claude. [Label] reads the command line
// past npx, and names the server weather-mcp. [BatchCommandLine] is for starting the server on
// Windows, where npx is a batch file.
package process
