package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

// WriteRuns writes a table of runs, or of traces. idHeading says which.
func WriteRuns(w io.Writer, idHeading string, runs []run.Summary) error {
	table := NewTable(w)
	fmt.Fprintln(table, idHeading+"\tKEY\tCLIENT\tSERVERS\tSTART\tDURATION\tCALLS\tERRORS\tFINDINGS")
	for _, r := range runs {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%d\t%d\t%d\n", r.ID, text.Inert(r.Source+": "+text.Clip(r.Key, 40)), text.Inert(r.Client),
			text.Inert(text.Clip(cmp.Or(strings.Join(r.Servers, ", "), "-"), 60)), r.Start.Local().Format(time.DateTime), text.Duration(r.End.Sub(r.Start)), r.Calls, r.Errors, r.Findings)
	}
	return table.Flush()
}
