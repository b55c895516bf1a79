// Package gcp puts Google's own clients behind the ports of package handlers and the
// state store. The adapters are plain: they read, convert and classify, and leave
// every decision to the handlers.
//
// A client is made when it is first needed, so a cold start pays only for what its
// event uses. The clients' own retry policies differ, from none to endless, so they are
// switched off and every request goes through one [gcpcall.Caller] per service instead.
package gcp

import (
	"context"
	"errors"
	"net"
)

// Clients is a process's connection to Google. It is safe for concurrent use.
type Clients struct {
	Dataform *Dataform
	BigQuery *BigQuery
	PubSub   *PubSub
	Storage  *Storage

	topics  Topics
	network *network
}

// Dialer opens a connection to a plain http endpoint.
type Dialer func(ctx context.Context, address string) (net.Conn, error)

// New returns the clients for a valid config. It calls nothing.
func New(config Config) *Clients {
	return NewWithDialer(config, func(ctx context.Context, address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	})
}

// NewWithDialer is [New] for stand-ins that have no sockets.
func NewWithDialer(config Config, dial Dialer) *Clients {
	n := newNetwork(dial)
	return &Clients{
		Dataform: newDataform(config, n),
		BigQuery: newBigQuery(config, n),
		PubSub:   newPubSub(config, n),
		Storage:  newStorage(config, n),
		topics:   config.Topics,
		network:  n,
	}
}

// Close closes the clients that were made.
func (c *Clients) Close() error {
	defer c.network.plain.CloseIdleConnections()
	return errors.Join(c.Dataform.client.close(), c.PubSub.client.close(), c.Storage.client.close())
}
