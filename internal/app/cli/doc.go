// Package cli holds mcpotel's commands. Each reads its flags and calls the packages that do the work.
//
// Every command has a file of its own, in the same shape. runs.go is a short one to copy:
//
//	type runsCommand struct{ ... }                              the values of its flags
//	func newRunsCommand() *cobra.Command                        its help text, and its flags
//	func (c *runsCommand) run(*cobra.Command, []string) error   what it does
//
// The constructor is listed in [commands]. Flags that several commands have come in groups: [analysis] for
// those that read an INPUT, [liveServer] for those that speak to a server, and [hostFlags] for
// those that look at hosts' configs. A flag that is not given may come from the environment or from
// config.yaml, as package home describes.
//
// Results go to stdout, or through [writeOutput] to the file that --out names. All else goes to stderr,
// through [note]. An error that run returns is printed and gives exit status 2, unless it is an [exitStatus].
//
// The scripts in testdata run the commands as a user would.
package cli
