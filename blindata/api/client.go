package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"
	"golang.org/x/sync/semaphore"

	"github.com/dflineage/dflineage/internal/httpclient"
)

// Options say where Blindata is, who calls it, and how hard.
type Options struct {
	URL    string
	Tenant string
	// User and APIKey sign in, unless there is a bearer Token.
	User, APIKey, Token string
	Paths               Paths
	// InFlight bounds the requests that are under way at once.
	InFlight int
	HTTP     httpclient.Options
}

// Client calls one Blindata tenant. It is safe for concurrent use.
type Client struct {
	Systems    *Collection[System]
	Entities   *Collection[Entity]
	Fields     *Collection[Field]
	Flows      *Collection[Flow]
	Buckets    *Collection[Bucket]
	Statements *Collection[Statement]
	Routines   *Collection[Routine]
	Suites     *Collection[Suite]
	Checks     *Collection[Check]

	http     *httpclient.Client
	root     string
	header   http.Header
	paths    Paths
	inFlight int
	slots    *semaphore.Weighted
}

// New returns a client. It makes no request.
func New(o Options) (*Client, error) {
	base, err := httpclient.ParseURL(o.URL)
	if err != nil {
		return nil, fmt.Errorf("the address of Blindata %w", err)
	}
	prefix := strings.TrimSuffix(strings.TrimRight(base.EscapedPath(), "/")+"/", Root)
	c := &Client{
		http:     httpclient.New(o.HTTP),
		root:     base.Scheme + "://" + base.Host + strings.TrimRight(prefix, "/") + Root,
		header:   http.Header{"Accept": {"application/json"}},
		paths:    o.Paths,
		inFlight: o.InFlight,
		slots:    semaphore.NewWeighted(int64(o.InFlight)),
	}
	// A secret read from a file often ends in a line break.
	c.header.Set(tenantHeader, strings.TrimSpace(o.Tenant))
	if token := strings.TrimSpace(o.Token); token != "" {
		c.header.Set("Authorization", "Bearer "+token)
	} else {
		c.header.Set(userHeader, strings.TrimSpace(o.User))
		c.header.Set(apiKeyHeader, strings.TrimSpace(o.APIKey))
	}
	c.Systems = collection[System](c, SystemKind)
	c.Entities = collection[Entity](c, EntityKind)
	c.Fields = collection[Field](c, FieldKind)
	c.Flows = collection[Flow](c, FlowKind)
	c.Buckets = collection[Bucket](c, BucketKind)
	c.Statements = collection[Statement](c, StatementKind)
	c.Routines = collection[Routine](c, RoutineKind)
	c.Suites = collection[Suite](c, SuiteKind)
	c.Checks = collection[Check](c, CheckKind)
	return c, nil
}

// request is a call below the root.
type request struct {
	method, path string
	query        url.Values
	body         []byte
	contentType  string // of a body that is not JSON
	once         bool
}

func (c *Client) do(ctx context.Context, r request) ([]byte, error) {
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.slots.Release(1)

	header := maps.Clone(c.header)
	if r.body != nil {
		header.Set("Content-Type", cmp.Or(r.contentType, "application/json"))
	}
	address := strings.TrimSuffix(c.root+r.path+"?"+r.query.Encode(), "?")
	call := httpclient.Request{Method: r.method, URL: address, Header: header, Body: r.body, Once: r.once}
	return c.http.Do(ctx, call)
}

// Analyze asks for a script's statements to be put into a bucket, which happens a moment later.
func (c *Client) Analyze(ctx context.Context, routine, bucket string) error {
	_, err := c.do(ctx, request{
		method: http.MethodPost, path: c.Routines.rowPath(routine) + "/" + analyzeCall,
		query: url.Values{ByBucket: {bucket}}, once: true,
	})
	return err
}

// Reset drops the statements of a routine, and so their flows.
func (c *Client) Reset(ctx context.Context, routine string) error {
	_, err := c.do(ctx, request{method: http.MethodPost, path: c.Routines.rowPath(routine) + "/" + resetCall})
	return err
}

// Refresh drops the flows of a statement and analyzes it again.
func (c *Client) Refresh(ctx context.Context, statement string) error {
	_, err := c.do(ctx, request{method: http.MethodPost, path: c.Statements.rowPath(statement) + "/" + refreshCall})
	return err
}

// Result is one outcome of a quality check. A second one with the same start replaces it.
type Result struct {
	Code            string
	Failures, Total int
	Start           time.Time
}

// Upload records results, and reports whether the server took them all.
func (c *Client) Upload(ctx context.Context, results []Result) (bool, error) {
	records := [][]string{{resultCodeColumn, resultFailuresColumn, resultTotalColumn, resultStartColumn}}
	for _, r := range results {
		start := r.Start.UTC().Format("2006-01-02T15:04:05.000Z")
		records = append(records, []string{r.Code, strconv.Itoa(r.Failures), strconv.Itoa(r.Total), start})
	}
	// Writing to a buffer cannot fail.
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile(resultsPart, "results.csv")
	_ = csv.NewWriter(file).WriteAll(records)
	_ = form.Close()
	text, err := c.do(ctx, request{
		method: http.MethodPost, path: c.paths.pathOf(ResultKind, resultsPath),
		body: body.Bytes(), contentType: form.FormDataContentType(),
	})
	if err != nil {
		return false, err
	}
	var reply uploadReply
	if json.Unmarshal(text, &reply) != nil {
		return false, fmt.Errorf("the reply to an upload of results %w", ErrShape)
	}
	return isEmpty(reply.Errors), nil
}
