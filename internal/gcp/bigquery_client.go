package gcp

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"cloud.google.com/go/bigquery"
	bq "google.golang.org/api/bigquery/v2"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
)

// bigQueryClient is Google's client, with the generated one for the two things that it drops
// from replies: the type and creation time of a listed table, which decide a wildcard's
// schema, and the columns of a routine's TABLE argument. Both share their connections.
type bigQueryClient struct {
	*bigquery.Client
	generated *bq.Service
}

func newBigQueryClient(ctx context.Context, base *http.Client, options []option.ClientOption) (*bigQueryClient, error) {
	once := *base
	once.Transport = singleAttempt{base.Transport}
	options = append(slices.Clip(options), option.WithHTTPClient(&once))
	// The client's own project is where jobs would run, and there are none.
	client, err := bigquery.NewClient(ctx, "", options...)
	if err != nil {
		return nil, err
	}
	generated, err := bq.NewService(ctx, options...)
	return &bigQueryClient{client, generated}, err
}

// singleAttempt switches off the retries of package bigquery, which has no option for that and would
// go on until the timeout, past our rate limit. It reports each failure in a form that is not retried.
type singleAttempt struct{ next http.RoundTripper }

func (s singleAttempt) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := s.next.RoundTrip(request)
	if err != nil {
		return nil, hiddenError{err}
	}
	if response.StatusCode >= http.StatusBadRequest {
		defer response.Body.Close()
		return nil, hiddenError{googleapi.CheckResponse(response)}
	}
	return response, nil
}

// hiddenError keeps its cause out of its text and its Unwrap chain, where package bigquery looks.
type hiddenError struct{ cause error }

func (hiddenError) Error() string { return "the request failed" }

// callBigQuery is [call] on BigQuery, with the cause of a [hiddenError] brought back.
func callBigQuery[T any](
	ctx context.Context, b *BigQuery, request func(context.Context, *bigQueryClient) (T, error),
) (T, error) {
	return call(ctx, b.caller, &b.client, func(ctx context.Context, client *bigQueryClient) (T, error) {
		result, err := request(ctx, client)
		if hidden, ok := errors.AsType[hiddenError](err); ok {
			err = hidden.cause
		}
		return result, err
	})
}
