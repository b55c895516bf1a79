package api_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	bt "github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/internal/httpclient"
)

func connect(t *testing.T, address string, paths api.Paths) *api.Client {
	t.Helper()
	client, err := api.New(api.Options{
		URL: address, Tenant: bt.Tenant, User: bt.User, APIKey: bt.APIKey + "\n", Paths: paths, InFlight: 1,
	})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestListMissesNoRowWhileOthersGo(t *testing.T) {
	for moment := int32(2); moment < 12; moment++ {
		server := bt.Start(bt.Options{MaxPageSize: 2})
		t.Cleanup(server.Close)
		var rows []bt.Row
		for i := range 15 {
			rows = append(rows, server.Seed(bt.Systems, bt.Row{"name": fmt.Sprint(i)}))
		}
		var requests atomic.Int32
		server.Configure(func(o *bt.Options) {
			o.Fault = func(bt.Call) bt.Fault {
				switch requests.Add(1) {
				case moment:
					server.Remove(rows[0].UUID())
				case moment + 9:
					server.Remove(rows[1].UUID())
				}
				return bt.Fault{}
			}
		})
		listed, err := connect(t, server.URL, nil).Systems.List(t.Context(), api.Query[api.System]{
			Keep: func(s *api.System) bool { return s.Name != "0" && s.Name != "1" },
		})
		if err != nil || len(listed.Rows) != 13 {
			t.Errorf("with a deletion at request %d: %d rows of 13, error %v", moment, len(listed.Rows), err)
		}
	}
}

func TestWhatIsNoPageIsNoEmptyList(t *testing.T) {
	for _, reply := range []string{
		`<html>Sign in</html>`, `{"message": "ok"}`, `[]`, `{"content": [null], "last": true}`,
		`{"content": [{"uuid": "a"}], "last": false, "totalElements": 9, "number": 0}`, // whichever page is asked for
	} {
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) })
		_, err := connect(t, address, nil).Flows.List(t.Context(), api.Query[api.Flow]{})
		if !errors.Is(err, api.ErrShape) && !errors.Is(err, httpclient.ErrWebPage) {
			t.Errorf("for %s the error is %v", reply, err)
		}
	}
}

func TestReplaceSendsBackWhatItDoesNotKnow(t *testing.T) {
	var sent, path string
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent, path = string(body), r.URL.EscapedPath()
		fmt.Fprint(w, `{"uuid": "a/b", "name": "id", "type": "x", "big": 12345678901234567890, "ordinalPosition": 1,
			"physicalEntity": {"uuid": "e", "name": "t"}, "additionalProperties": [{"name": "n", "value": "v", "id": 1}]}`)
	})
	fields := connect(t, address+"/catalog/api/v1/", api.Paths{"field": "/columns"}).Fields
	doc, err := fields.Get(t.Context(), "a/b")
	if err != nil {
		t.Fatal(err)
	}
	if extras := doc.Extras(); !slices.Equal(extras, []string{"big"}) {
		t.Errorf("the extras are %v", extras)
	}
	doc.Row.Type, doc.Row.Position = "INT64", nil
	doc.Row.Properties = append(doc.Row.Properties, api.Property{Name: "m", Value: "w"})
	if err := fields.Replace(t.Context(), doc); err != nil {
		t.Fatal(err)
	}
	const want = `{"additionalProperties":[{"name":"n","value":"v","id":1},{"name":"m","value":"w"}],` +
		`"big":12345678901234567890,"name":"id","ordinalPosition":null,"physicalEntity":{"uuid":"e","name":"t"},` +
		`"type":"INT64","uuid":"a/b"}`
	if sent != want || path != "/catalog/api/v1/columns/a%2Fb" {
		t.Errorf("sent %s to %s", sent, path)
	}
}

func TestDates(t *testing.T) {
	want := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	for text, readable := range map[string]bool{
		`1772366400000`: true, `"2026-03-01T12:00:00Z"`: true, `"2026-03-01T13:00:00.000+0100"`: true,
		`"2026-03-01T12:00:00"`: true, `null`: false, `[2026, 3, 1]`: false,
	} {
		var date api.Date
		if err := json.Unmarshal([]byte(text), &date); err != nil {
			t.Fatal(err)
		}
		if got, ok := date.Time(); ok != readable || ok && !got.Equal(want) {
			t.Errorf("%s reads as %v, %v", text, got, ok)
		}
	}
}

func TestListOfSeveralParents(t *testing.T) {
	all := map[string]string{"a": "", "b": `{"uuid": "1"}`, "c": `{"uuid": "2"}, {"uuid": "3"}`}
	for name, rowsFor := range map[string]func(url.Values) string{
		"a server that reads one value": func(q url.Values) string { return all[q.Get(api.BySystem)] },
		"one that ignores the filter":   func(url.Values) string { return all["b"] + "," + all["c"] },
	} {
		address := serve(t, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `{"content": [%s], "last": true}`, rowsFor(r.URL.Query()))
		})
		listed, err := connect(t, address, nil).Entities.List(t.Context(), api.Query[api.Entity]{
			Filter: url.Values{api.BySystem: {"a", "b", "c"}},
		})
		if err != nil || len(listed.Rows) != 3 {
			t.Errorf("%s gave %d rows of 3, with the error %v", name, len(listed.Rows), err)
		}
	}
}
