package gcp

import (
	"context"
	"regexp"
	"strings"

	"cloud.google.com/go/bigquery"
	bq "google.golang.org/api/bigquery/v2"
	"google.golang.org/api/option"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dflineage/dflineage/internal/gcp/gcpcall"
	"github.com/dflineage/dflineage/lineage/schema"
)

// BigQuery is the [handlers.Metadata] on BigQuery's free metadata calls.
type BigQuery struct {
	client lazy[bigQueryClient]
	caller gcpcall.Caller
}

func newBigQuery(config Config, n *network) *BigQuery {
	endpoint := config.Endpoints.BigQuery
	create := func(ctx context.Context, options ...option.ClientOption) (*bigQueryClient, error) {
		base, err := n.httpClient(endpoint, bigquery.Scope)
		if err != nil {
			return nil, err
		}
		return newBigQueryClient(ctx, base, options)
	}
	return &BigQuery{
		client: lazy[bigQueryClient]{create: create, options: n.rest(endpoint, "/bigquery/v2/")},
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
	stored, err := callBigQuery(ctx, b, func(ctx context.Context, c *bigQueryClient) (*bigquery.TableMetadata, error) {
		table := c.DatasetInProject(dataset.project, dataset.name).Table(name)
		return table.Metadata(ctx, bigquery.WithMetadataView(bigquery.BasicMetadataView))
	})
	if err != nil {
		return nil, err
	}
	table := &schema.Table{
		Type: string(stored.Type), Location: stored.Location, Description: stored.Description,
		Fields: fieldsOf(stored.Schema),
	}
	// The id is PROJECT:DATASET.TABLE, as spelled at creation. A project's id may hold a colon too.
	if id := storedName.FindStringSubmatch(stored.FullID); id != nil && id[1] != dataset.name+"."+name {
		table.Name = dataset.project + "." + id[1]
	}
	return table, nil
}

var storedName = regexp.MustCompile(`:(\w+\.[^.]+)$`)

func fieldsOf(from bigquery.Schema) []schema.Field {
	if len(from) == 0 {
		return nil
	}
	fields := make([]schema.Field, len(from))
	for i, f := range from {
		fields[i] = schema.Field{
			Name: f.Name, Type: schema.StandardType(string(f.Type)), Mode: modeOf(f),
			Description: f.Description, Fields: fieldsOf(f.Schema),
		}
		if f.PolicyTags != nil {
			fields[i].PolicyTags = schema.NewPolicyTags(f.PolicyTags.Names)
		}
	}
	return fields
}

// modeOf leaves out NULLABLE, the default, which BigQuery states for some fields and not for others.
func modeOf(f *bigquery.FieldSchema) string {
	switch {
	case f.Repeated:
		return schema.Repeated
	case f.Required:
		return "REQUIRED"
	default:
		return ""
	}
}

// listing is what a dataset holds. That of a missing dataset is empty.
type listing []schema.Shard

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
		for _, t := range page.Tables {
			if t.TableReference != nil {
				shard := schema.Shard{Name: t.TableReference.TableId, Type: t.Type, Created: t.CreationTime}
				tables = append(tables, shard)
			}
		}
		if token = page.NextPageToken; token == "" {
			return tables, nil
		}
	}
}

func (b *BigQuery) listPage(ctx context.Context, dataset datasetID, token string) (*bq.TableList, error) {
	return callBigQuery(ctx, b, func(ctx context.Context, c *bigQueryClient) (*bq.TableList, error) {
		return c.generated.Tables.List(dataset.project, dataset.name).MaxResults(pageSize).PageToken(token).
			Fields("nextPageToken,tables(tableReference,type,creationTime)").Context(ctx).Do()
	})
}

// lowerCaseNames returns the names in lower case, as the dataset may be case-insensitive.
func (l listing) lowerCaseNames() map[string]bool {
	names := make(map[string]bool, len(l))
	for _, t := range l {
		names[strings.ToLower(t.Name)] = true
	}
	return names
}
