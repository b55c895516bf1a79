package blindata

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/internal/check"
	"github.com/dflineage/dflineage/internal/httpclient"
)

// probeService names the probe in findings.
const probeService = "Blindata, by writing"

// create adds a row, reads it back and looks for it in a list. It returns no uuid if the row was not stored.
func create[T any](ctx context.Context, p *probe, rows *api.Collection[T], row *T) api.Ref {
	// Our stamp repeats a name, and has values of up to 255 characters.
	const name = "dflineage.probe"
	mark := api.Property{Name: name, Value: p.tag}
	api.Base(row).Properties = []api.Property{mark, {Name: name, Value: strings.Repeat("x", 255)}}
	api.Base(row).Description = "Made by dflineage check, which deletes it again: " + p.tag

	doc, err := rows.Create(ctx, row)
	if !p.report("POST "+rows.Path, err) {
		// The row may be there all the same. A 409 answers the retry of a request whose reply was lost.
		if status := httpclient.Status(err); status/100 != 4 || status == http.StatusConflict {
			p.cleanups = append(p.cleanups, func(ctx context.Context) {
				removeMatching(ctx, p, rows, api.FilterFor(row), func(other *T) bool {
					return api.Base(other).Description == api.Base(row).Description
				})
			})
		}
		return api.Ref{}
	}
	uuid := api.Base(&doc.Row).UUID
	p.cleanups = append(p.cleanups, func(ctx context.Context) { remove(ctx, p, rows, uuid) })
	p.report("GET "+rows.Path+"/{uuid}", compareStored(ctx, rows, uuid, row))

	listing, err := rows.List(ctx, api.Query[T]{
		Filter: api.FilterFor(row), MaxPages: longList,
		Keep: func(other *T) bool { return api.Base(other).UUID == uuid },
	})
	switch tried := "GET " + rows.Path; {
	case listing.TooLong:
		p.skip(tried, "the list is too long, so the server probably ignores its filter")
	case err == nil && len(listing.Rows) == 0:
		p.report(tried, errors.New("the list lacks the new row"))
	case err == nil && rows.NeedsStamp() && !slices.Contains(api.Base(listing.Rows[0]).Properties, mark):
		p.report(tried, errors.New("the list leaves out additionalProperties, despite includeProperties=true"))
	default:
		p.report(tried, err)
	}
	return api.Ref{UUID: uuid}
}

// change gives a row another description and one more property.
func change[T any](ctx context.Context, p *probe, rows *api.Collection[T], ref api.Ref) {
	if ref.UUID == "" {
		return
	}
	doc, err := rows.Get(ctx, ref.UUID)
	if doc == nil && err == nil {
		err = errors.New("the row cannot be read")
	}
	if err == nil {
		row := api.Base(&doc.Row)
		row.Description += ", changed"
		row.Properties = append(row.Properties, api.Property{Name: "dflineage.changed", Value: "yes"})
		err = rows.Replace(ctx, doc)
	}
	if err == nil {
		err = compareStored(ctx, rows, ref.UUID, &doc.Row)
	}
	p.report("PUT "+rows.Path+"/{uuid}", err)
}

func compareStored[T any](ctx context.Context, rows *api.Collection[T], uuid string, sent *T) error {
	doc, err := rows.Get(ctx, uuid)
	switch {
	case err != nil:
		return err
	case doc == nil:
		return errors.New("the row cannot be found")
	}
	if differences := api.Differences(sent, &doc.Row); len(differences) > 0 {
		return errors.New(strings.Join(differences, "; "))
	}
	return nil
}

func remove[T any](ctx context.Context, p *probe, rows *api.Collection[T], uuid string) {
	err := rows.Delete(ctx, uuid)
	if err == nil {
		var left *api.Document[T]
		if left, err = rows.Get(ctx, uuid); left != nil {
			err = errors.New("the row is still there")
		}
	}
	p.reportCleanup("DELETE "+rows.Path+"/{uuid}", err)
}

func removeMatching[T any](
	ctx context.Context, p *probe, rows *api.Collection[T], filter url.Values, keep func(*T) bool,
) {
	listing, err := rows.List(ctx, api.Query[T]{Filter: filter, Keep: keep})
	if err != nil {
		p.reportCleanup("look for leftover "+plural(rows.Kind), err)
	}
	for _, row := range listing.Rows {
		remove(ctx, p, rows, api.Base(row).UUID)
	}
}

// report adds a finding, unless it has the same already, and returns whether the trial succeeded.
func (p *probe) report(tried string, err error) bool {
	f := check.Finding{Service: probeService, Tried: tried, Status: check.OK}
	switch status := httpclient.Status(err); {
	case errors.Is(err, errTooManyFlows):
		f.Status, f.Detail = check.Skipped, err.Error()
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		f.Status, f.Detail = check.Failed, p.describe(err)
		f.Fix = "The probe creates a System, so it needs the key of a user with the admin right."
	case err != nil:
		f.Status, f.Detail = check.Failed, p.describe(err)
		f.Fix = "Paste these lines into a bug report for dflineage. They hold no address and no credential."
	}
	if !slices.Contains(p.findings, f) {
		p.findings = append(p.findings, f)
	}
	return f.Status != check.Failed
}

func (p *probe) reportCleanup(tried string, err error) {
	if err == nil {
		p.report(tried, nil)
		return
	}
	p.findings = append(p.findings, check.Finding{
		Service: probeService, Tried: tried, Status: check.Failed, Detail: p.describe(err),
		Fix: "Delete by hand what is left under the name " + p.tag + ", and paste these lines into a bug report.",
	})
}

func (p *probe) skip(tried, why string) {
	p.findings = append(p.findings,
		check.Finding{Service: probeService, Tried: tried, Status: check.Skipped, Detail: why})
}

// describe returns an error with the server's own message, which here can only be about the probe's rows.
func (p *probe) describe(err error) string {
	text := err.Error()
	if reply, ok := errors.AsType[*httpclient.StatusError](err); ok {
		var body struct{ Message string }
		if text = reply.Error(); json.Unmarshal(reply.Body, &body) == nil && body.Message != "" {
			text += ": " + body.Message
		}
	}
	private := []string{p.config.APIKey, p.config.Token, p.config.Tenant, p.config.User}
	if address, err := httpclient.ParseURL(p.config.URL); err == nil {
		private = append(private, address.Host, address.Hostname())
	}
	for _, secret := range private {
		if secret = strings.TrimSpace(secret); secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return fmt.Sprintf("%.600s", text)
}
