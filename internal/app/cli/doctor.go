package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/app/doctor"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

func newDoctorCommand() *cobra.Command {
	var (
		d       = doctor.Doctor{StartTimeout: 30 * time.Second}
		where   hostFlags
		format  string
		noStart bool
	)
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say why nothing is being recorded",
		Long: `Doctor checks the home, your hosts' configs, the collector and what waits to be
shipped. It starts each wrapped server as its host would, and does a handshake.
It exits 1 if it finds a problem.`,
		Example: `  mcpotel doctor
  mcpotel doctor --host claude-desktop
  mcpotel doctor --no-start --json`,
		Args:              cobra.NoArgs,
		PersistentPreRunE: func(*cobra.Command, []string) error { return nil }, // a bad setting is one more thing to find
		RunE: func(cmd *cobra.Command, _ []string) error {
			if d.Configs, d.LoadErrors = where.findConfigs(); noStart {
				d.StartTimeout = 0
			}
			if err := home.ApplySettings(cmd.Flags()); err != nil {
				d.LoadErrors = append(d.LoadErrors, err)
			}
			checks, problems := []doctor.Check{}, 0
			d.Report = func(c doctor.Check) {
				if checks = append(checks, c); c.Status == doctor.Problem {
					problems++
				}
				if format == "text" {
					fmt.Printf("%-8s %s\n", c.Status, text.Inert(c.Subject+": "+c.Message))
				}
			}
			ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
			defer stop()
			if d.Run(ctx); format == "json" {
				if err := writeJSON(os.Stdout, map[string]any{"version": report.Version, "problems": problems, "checks": checks}); err != nil {
					return err
				}
			}
			return exitStatus(min(problems, 1))
		},
	}
	where.addFlags(cmd)
	collectorFlag(cmd, &d.Collector)
	collectorAccessFlags(cmd, &d.Access.CA, &d.Access.TokenFile)
	durationFlag(cmd, &d.StartTimeout, "timeout", "how long a server may take to start")
	cmd.Flags().BoolVar(&noStart, "no-start", false, "start no server")
	formatFlags(cmd, &format)
	return cmd
}
