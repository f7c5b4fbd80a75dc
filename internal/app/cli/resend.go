package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/app/mock"
	"github.com/mcpotel/mcpotel/internal/app/resend"
	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// maxToolListLength bounds the list of tools in an error message.
const maxToolListLength = 400

type resendCommand struct {
	analysis analysis
	server   liveServer
	sender   resend.Sender
	// recordedLabel picks a server of the input.
	recordedLabel string
	// confirmed says that it is settled which tools may be called: by --yes, or by asking.
	confirmed bool
	format    string
}

func newResendCommand() *cobra.Command {
	c := &resendCommand{sender: resend.Sender{Plan: new(resend.Plan)}}
	cmd := &cobra.Command{
		Use:   "resend [INPUT...] (-- COMMAND... | --target URL)",
		Short: "Send recorded calls to a live server, and compare the answers",
		Long: `Resend sends a server's recorded calls again, one after another, and shows how the
answers differ. It exits 1 if any does. Cursors, requestState and task ids are
carried forward, and questions get their recorded answers.

A tool that the server does not mark read-only is called only after you confirm
it, or with --yes.`,
		Example: `  mcpotel resend session.jsonl -- ./server
  mcpotel resend 3f2a --server shop --filter status:error --yes --target http://127.0.0.1:3000/mcp`,
		RunE: c.run,
	}
	c.server.addFlags(cmd)
	c.analysis.addFilterFlags(cmd)
	serverFlag(cmd, &c.recordedLabel)
	cmd.Flags().BoolVarP(&c.confirmed, "yes", "y", false, "also call the tools that are not marked read-only")
	cmd.Flags().BoolVar(&c.analysis.noRedact, "no-redact", false, "show differences without scrubbing them")
	listFlag(cmd, "ignore-result", "PATH", "do not compare this part of a result, such as structuredContent.time", c.ignore)
	recordingOutFlag(cmd, &c.server.shimOptions.Out)
	formatFlags(cmd, &c.format)
	return cmd
}

func (c *resendCommand) ignore(path string) error {
	c.sender.Ignored = append(c.sender.Ignored, jsonvalue.ParsePath(path, "result"))
	return nil
}

func (c *resendCommand) run(cmd *cobra.Command, args []string) error {
	args, err := c.server.cutCommand(cmd, args)
	if err != nil {
		return err
	}
	selection, err := c.analysis.resolve(args)
	if err != nil {
		return err
	}
	placeErr := checkRecordingPlace(c.server.shimOptions.Out, selection)
	sessions, planErr := c.plan(selection)
	if err := errors.Join(placeErr, planErr); err != nil {
		return err
	}

	// A question gets its recorded answer, and goes to the user if it has none.
	c.server.clientOptions.Answer = c.sender.Answer
	c.sender.Fallback = c.server.user.Answer
	c.sender.Scrubber = c.analysis.scrubber()

	results := newResendResults(os.Stdout, c.format)
	for _, session := range sessions {
		if err := c.replay(session, results.add); err != nil {
			return err
		}
	}
	return results.finish()
}

// plan reads the calls to send, by recorded session.
func (c *resendCommand) plan(selection *input.Selection) ([]*resend.Session, error) {
	announceLatest(selection)
	summarizeDamage := reportDamage(selection)
	defer summarizeDamage()

	picker := &mock.Picker{Label: c.recordedLabel}
	framesOfServer := func(use func([]recording.Entry) error) error {
		return selection.Frames(func(batch []recording.Entry) error { return use(picker.Keep(batch)) })
	}
	opts := c.analysis.engineOptions(redact.Report)
	opts.Unfiltered = c.sender.Observe
	opts.Redact = nil // the server must get the calls as they were
	in := engine.Input{Frames: framesOfServer, Narrow: selection.Input().Narrow}
	if err := engine.Run(in, opts, c.sender.Add); err != nil {
		return nil, err
	}

	sessions := c.sender.Sessions()
	if err := picker.Check(); err != nil {
		return nil, err
	}
	if len(sessions) == 0 && c.analysis.expr != nil {
		return nil, errors.New("no call matches the filter")
	}
	if len(sessions) == 0 {
		return nil, errors.New("the input has no call but the handshake")
	}
	c.server.shimOptions.Label = cmp.Or(c.server.shimOptions.Label, picker.Label)
	return sessions, nil
}

// replay sends the calls of one recorded session in a new one, as a client like the recorded one.
func (c *resendCommand) replay(session *resend.Session, onResult func(*resend.Result)) error {
	opts := &c.server.clientOptions
	opts.Capabilities = cmp.Or(session.Capabilities, clientCapabilities)
	opts.PreferLegacy = session.Revision < mcp.Modern
	opts.Legacy = ""
	if opts.PreferLegacy {
		opts.Legacy = session.Revision
	}

	conn, err := c.server.connect()
	if err != nil {
		return err
	}
	defer conn.close()
	if err := conn.client.Handshake(conn.ctx); err != nil {
		return err
	}

	if !c.confirmed {
		c.sender.Withheld, err = c.askToConfirm(c.sender.Unsafe(conn.tools))
		if err != nil {
			return err
		}
		c.confirmed = true
	}

	c.sender.Run(conn.ctx, conn.client, session, onResult)
	if conn.ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return nil
}

// askToConfirm asks about each call that may change something, and returns those that must not be sent.
func (c *resendCommand) askToConfirm(notReadOnly []string) (withheld []string, err error) {
	readLine := c.server.user.ReadLine
	if len(notReadOnly) > 0 && readLine == nil {
		names := text.Clip(strings.Join(notReadOnly, ", "), maxToolListLength)
		return nil, fmt.Errorf("nothing was sent, because these are not marked read-only: %s; "+
			"add --yes to send them, or leave them out with --filter", names)
	}

	for _, name := range notReadOnly {
		fmt.Fprintf(os.Stderr, "%s is not marked read-only. Send it? [y/N] ", text.Inert(name))
		answer, _ := readLine() // no answer is a no
		if !isYes(answer) {
			withheld = append(withheld, name)
		}
	}
	return withheld, nil
}
