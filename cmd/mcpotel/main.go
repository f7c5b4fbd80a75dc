// Mcpotel records what agents and their MCP servers say to each other, and explains what went wrong.
package main

import (
	"os"

	"github.com/mcpotel/mcpotel/internal/app/cli"
)

func main() { os.Exit(cli.Main()) }
