package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"

	"github.com/segmentio/encoding/json"

	"github.com/dflineage/dflineage/internal/check"
	"github.com/dflineage/dflineage/internal/httpclient"
)

// Service names Blindata in findings.
const Service = "Blindata"

const compareAdvice = "run `dflineage check --openapi FILE` with your instance's API document"

// Check lists one row of a resource, and reads it by its uuid. It also reports whether
// Blindata let the caller in, without which other resources need not be tried.
func (c *Client) Check(ctx context.Context, r Resource) (findings []check.Finding, admitted bool) {
	rows := collection[Common](c, r.Kind)
	list := check.Finding{Service: Service, Tried: http.MethodGet + " " + r.Path, Status: check.OK}
	first, err := rows.page(ctx, nil, 0, 1)
	if err != nil {
		status := httpclient.Status(err)
		admitted = status != http.StatusUnauthorized && (status != 0 || errors.Is(err, ErrShape))
		return []check.Finding{failure(list, r, err)}, admitted
	}
	list.Detail = fmt.Sprintf("%d visible", first.Total)
	if len(first.Content) == 0 {
		return []check.Finding{list}, true
	}

	one := check.Finding{Service: Service, Tried: list.Tried + "/{uuid}", Status: check.OK}
	text, err := c.do(ctx, request{method: http.MethodGet, path: rows.rowPath(first.Content[0].UUID)})
	if err == nil && json.Unmarshal(text, reflect.New(r.row).Interface()) != nil {
		err = fmt.Errorf("a %s that Blindata returned %w", r.Kind, ErrShape)
	}
	if err != nil {
		one = failure(one, r, err)
	}
	return []check.Finding{list, one}, true
}

func failure(f check.Finding, r Resource, err error) check.Finding {
	f.Status, f.Detail = check.Failed, err.Error()
	switch status := httpclient.Status(err); {
	case status == http.StatusUnauthorized:
		f.Fix = "Set BLINDATA_USER and BLINDATA_API_KEY (or BLINDATA_TOKEN) " +
			"to a valid key of the tenant BLINDATA_TENANT."
	case status == http.StatusForbidden:
		f.Fix = "In Blindata, give the user the right to view and edit " + r.Path + ", in the tenant BLINDATA_TENANT."
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		f.Fix = fmt.Sprintf("Set blindata.paths.%s to this resource's path below %s; to find it, %s.",
			r.Kind, Root, compareAdvice)
	case status == http.StatusTooManyRequests:
		f.Fix = "Lower BLINDATA_REQUESTS_PER_SECOND."
	case status >= http.StatusInternalServerError:
		f.Fix = "Try again later. If it still fails, " + compareAdvice + "."
	case status != 0, errors.Is(err, ErrShape), errors.Is(err, httpclient.ErrWebPage):
		f.Fix = "Make sure that BLINDATA_URL is the instance and not a sign-in page, then " + compareAdvice + "."
	default:
		f.Fix = "Set BLINDATA_URL to the address of your instance, and make sure that this machine can reach it."
	}
	return f
}
