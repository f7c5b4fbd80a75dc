package shim

// A client may have means to reach a server that the shim lacks: a certificate of its own, or trust in an authority
// that only its own settings name. Opening that TLS would break a server that works. So where the user did not
// ask for a target by name, the shim first tries a handshake of its own. If that meets such an obstacle, the
// target's tunnels are carried unread.

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
)

var errWantsCertificate = errors.New("it asks for a client certificate, which only the client has")

// probe is what is known of TLS to one host and port. A nil probe knows of no obstacle, and looks for none.
type probe struct {
	mu sync.Mutex
	// settled is false until a handshake has succeeded, or met the obstacle.
	settled  bool
	obstacle error
}

// newProbes returns a probe for each hostPort of the targets.
func newProbes(targets []*target) map[string]*probe {
	probes := map[string]*probe{}
	for _, t := range targets {
		probes[hostPort(t.url)] = new(probe)
	}
	return probes
}

func (pr *probe) found() error {
	if pr == nil {
		return nil
	}
	pr.mu.Lock()
	defer pr.mu.Unlock()
	return pr.obstacle
}

// mayOpenTLS reports whether the shim can stand in for the client towards t. Of a server that cannot be
// reached it says yes, so that the failure is recorded.
func (p *forwardProxy) mayOpenTLS(ctx context.Context, t *target) bool {
	pr := p.probes[hostPort(t.url)]
	if pr == nil {
		return true
	}

	pr.mu.Lock()
	defer pr.mu.Unlock()
	if pr.settled {
		return pr.obstacle == nil
	}

	err := p.tryHandshake(ctx, t)
	if _, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err); isUntrusted {
		pr.obstacle = fmt.Errorf("mcpotel does not trust its certificate (%w); name its authority in %s",
			errors.Unwrap(err), nodeExtraCerts)
	}
	if errors.Is(err, errWantsCertificate) {
		pr.obstacle = errWantsCertificate
	}
	pr.settled = err == nil || pr.obstacle != nil
	return pr.obstacle == nil
}

func (p *forwardProxy) tryHandshake(ctx context.Context, t *target) error {
	ctx, cancel := context.WithTimeout(ctx, tunnelDialTimeout)
	defer cancel()
	conn, err := p.dial(ctx, hostPort(t.url))
	if err != nil {
		return err
	}

	client := tls.Client(conn, &tls.Config{
		ServerName: t.url.Hostname(),
		RootCAs:    p.transport.TLSClientConfig.RootCAs,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			return nil, errWantsCertificate
		},
	})
	defer client.Close()
	return client.HandshakeContext(ctx)
}
