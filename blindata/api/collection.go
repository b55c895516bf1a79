package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/dflineage/dflineage/internal/httpclient"
)

// ErrShape marks a reply that is not what this package expects of Blindata. The
// decoder's own message is left out, as it quotes the reply, which may hold SQL.
var ErrShape = errors.New("is not in the expected form")

// Collection reads and writes the rows of one resource.
type Collection[T any] struct {
	Resource
	client *Client
}

func collection[T any](c *Client, kind string) *Collection[T] {
	return &Collection[T]{c.paths.resource(kind), c}
}

func (c *Collection[T]) rowPath(uuid string) string { return c.Path + "/" + url.PathEscape(uuid) }

// Get reads one row whole. It returns nil if there is none.
func (c *Collection[T]) Get(ctx context.Context, uuid string) (*Document[T], error) {
	text, err := c.client.do(ctx, request{method: http.MethodGet, path: c.rowPath(uuid)})
	if httpclient.Status(err) == http.StatusNotFound {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return c.decode(text)
}

// Create adds a row and returns it as stored. A row whose key is taken fails with status
// 409, and a keyless one that may or may not have been stored with [httpclient.ErrUnsure].
func (c *Collection[T]) Create(ctx context.Context, row *T) (*Document[T], error) {
	body, _ := json.Marshal(row) // rows hold only strings, numbers and lists of them
	text, err := c.client.do(ctx, request{method: http.MethodPost, path: c.Path, body: body, once: c.Keyless})
	if err != nil {
		return nil, err
	}
	return c.decode(text)
}

// Replace stores the changes made to the document's Row, and every other member as it was read.
func (c *Collection[T]) Replace(ctx context.Context, doc *Document[T]) error {
	path := c.rowPath(Base(&doc.Row).UUID)
	_, err := c.client.do(ctx, request{method: http.MethodPut, path: path, body: doc.encode()})
	return err
}

// Delete removes a row. One that is gone already is no error.
func (c *Collection[T]) Delete(ctx context.Context, uuid string) error {
	_, err := c.client.do(ctx, request{method: http.MethodDelete, path: c.rowPath(uuid)})
	if httpclient.Status(err) == http.StatusNotFound {
		return nil
	}
	return err
}

func (c *Collection[T]) decode(text []byte) (*Document[T], error) {
	doc := &Document[T]{text: text}
	if json.Unmarshal(text, &doc.Row) != nil || Base(&doc.Row).UUID == "" {
		return nil, fmt.Errorf("a %s that Blindata returned %w", c.Kind, ErrShape)
	}
	return doc, nil
}
