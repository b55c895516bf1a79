package gcp

import (
	"context"
	"regexp"
	"strings"

	bq "google.golang.org/api/bigquery/v2"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dflineage/dflineage/internal/gcp/gcpcall"
	"github.com/dflineage/dflineage/lineage/schema"
)

// BigQuery is the [handlers.Metadata] on BigQuery's free metadata calls. It uses the
// generated REST client, as the one above it retries without bound.
type BigQuery struct {
	client lazy[bq.Service]
	caller gcpcall.Caller
}

func newBigQuery(config Config, n *network) *BigQuery {
	return &BigQuery{
		client: lazy[bq.Service]{create: bq.NewService, options: n.rest(config.Endpoints.BigQuery, "/bigquery/v2/")},
		caller: newCaller(config, config.BigQueryRequestsPerSecond),
	}
}

type datasetID struct{ project, name string }

func (d datasetID) String() string { return d.project + "." + d.name }

// The client puts these parts into a URL's path without escaping a slash.
var possibleName = regexp.MustCompile(`^\w[\w.:-]*\.\w+\.[^./]+$`)

// splitName refuses a name from SQL that no BigQuery object can have.
func splitName(name string) (dataset datasetID, object string, ok bool) {
	dataset.project, dataset.name, object = schema.SplitName(name)
	return dataset, object, possibleName.MatchString(name)
}

func (b *BigQuery) table(ctx context.Context, dataset datasetID, name string) (*schema.Table, error) {
	stored, err := call(ctx, b.caller, &b.client, func(ctx context.Context, s *bq.Service) (*bq.Table, error) {
		// The field mask leaves a view's SQL behind.
		return s.Tables.Get(dataset.project, dataset.name, name).View("BASIC").
			Fields("tableReference,type,location,description,schema").Context(ctx).Do()
	})
	if err != nil {
		return nil, err
	}
	table := &schema.Table{Type: stored.Type, Location: stored.Location, Description: stored.Description}
	if stored.Schema != nil {
		table.Fields = fieldsOf(stored.Schema.Fields)
	}
	if ref := stored.TableReference; ref != nil && (ref.DatasetId != dataset.name || ref.TableId != name) {
		table.Name = dataset.project + "." + ref.DatasetId + "." + ref.TableId
	}
	return table, nil
}

func fieldsOf(from []*bq.TableFieldSchema) []schema.Field {
	if len(from) == 0 {
		return nil
	}
	fields := make([]schema.Field, len(from))
	for i, f := range from {
		fields[i] = schema.Field{
			Name: f.Name, Type: schema.StandardType(f.Type), Mode: f.Mode,
			Description: f.Description, Fields: fieldsOf(f.Fields),
		}
	}
	return fields
}

// listing is what a dataset holds. That of a missing dataset is empty.
type listing []*bq.TableListTables

func (b *BigQuery) list(ctx context.Context, dataset datasetID) (listing, error) {
	var tables listing
	for token := ""; ; {
		page, err := b.listPage(ctx, dataset, token)
		if status.Code(err) == codes.NotFound {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		tables = append(tables, page.Tables...)
		if token = page.NextPageToken; token == "" {
			return tables, nil
		}
	}
}

func (b *BigQuery) listPage(ctx context.Context, dataset datasetID, token string) (*bq.TableList, error) {
	return call(ctx, b.caller, &b.client, func(ctx context.Context, s *bq.Service) (*bq.TableList, error) {
		return s.Tables.List(dataset.project, dataset.name).MaxResults(pageSize).PageToken(token).
			Fields("nextPageToken,tables(tableReference,type,creationTime)").Context(ctx).Do()
	})
}

// newest returns the table whose schema a wildcard takes: the match that was created last.
func (l listing) newest(prefix string) (name string, ok bool) {
	var created int64
	for _, t := range l {
		if t.TableReference == nil || t.Type == "VIEW" || t.Type == "EXTERNAL" {
			continue
		}
		id := t.TableReference.TableId
		if strings.HasPrefix(id, prefix) && (t.CreationTime > created || t.CreationTime == created && id > name) {
			name, created = id, t.CreationTime
		}
	}
	return name, name != ""
}

// folded returns the names in lower case, as the dataset may be case-insensitive.
func (l listing) folded() map[string]bool {
	names := make(map[string]bool, len(l))
	for _, t := range l {
		if t.TableReference != nil {
			names[strings.ToLower(t.TableReference.TableId)] = true
		}
	}
	return names
}
