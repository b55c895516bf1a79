package openlineage

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/internal/emit/emittest"
	"github.com/dflineage/dflineage/internal/openlineage/openlineagetest"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// flaky loses some requests to a catalog, and some replies.
type flaky struct {
	catalog *openlineagetest.Server
	mu      sync.Mutex
	random  *rand.Rand
}

func (f *flaky) RoundTrip(r *http.Request) (*http.Response, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch f.random.IntN(5) {
	case 0:
		return nil, errors.New("the request was lost")
	case 1:
		if response, err := f.catalog.RoundTrip(r); err == nil {
			return nil, errors.Join(errors.New("the reply was lost"), response.Body.Close())
		}
	}
	return f.catalog.RoundTrip(r)
}

// Releases, holds, runs of any release, faults and kills end as one clean pass does, and a hold loses no edge.
func TestConvergence(t *testing.T) {
	blind, narrow := emittest.Shop(), emittest.Shop().Remove("view")
	blind.Catalog.Tables["p.d.users"] = &schema.Table{Unreadable: true}
	narrow.Add(dataform.Table, "table", "SELECT id FROM p.d.orders", "orders")
	releases := []*sink.Release{emittest.Shop().Release(), changedShop().Release(), narrow.Release(), blind.Release()}
	states := []dataform.State{dataform.Succeeded, dataform.Failed}
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, catalog := rand.New(rand.NewPCG(seed, 0)), openlineagetest.All()[seed%2]
			env := connect(t, catalog, releases[0])
			env.Publish(t)
			steady, faults := env.Sink, rand.New(rand.NewPCG(seed, 1))
			env.Sink = mustNew(t, steady.(*Sink).config, &flaky{catalog: catalog, random: faults})
			confirmed, _ := catalog.Edges()
			for range 6 {
				env.Invoke(releases[random.IntN(len(releases))], states[random.IntN(2)], "table", "view", "logs")
				env.Live, env.HoldDeletions = releases[random.IntN(len(releases))], random.IntN(3) == 0
				clean := false
				if random.IntN(4) == 0 {
					env.Kill(t)
				} else {
					_, err := env.Try(t)
					clean = err == nil && env.Live != releases[3]
				}
				shown, _ := catalog.Edges()
				if !env.HoldDeletions {
					if confirmed = nil; clean {
						confirmed = shown
					}
				}
				for _, edge := range confirmed {
					if !slices.Contains(shown, edge) {
						t.Fatalf("a hold lost %s", edge)
					}
				}
			}
			env.Sink, env.Live, env.HoldDeletions = steady, releases[random.IntN(3)], false
			env.Publish(t)
			expectNoRequests(t, catalog, env)

			clean := openlineagetest.All()[seed%2]
			connect(t, clean, env.Live).Publish(t)
			tables, columns := catalog.Edges()
			wantTables, wantColumns := clean.Edges()
			sameSet(t, wantTables, tables)
			if catalog.Catalog == marquez.name { // which keeps old links
				isOld := func(link string) bool { return !slices.Contains(wantColumns, link) }
				columns = slices.DeleteFunc(columns, isOld)
			}
			sameSet(t, wantColumns, columns)
			if diff := cmp.Diff(clean.Table("p.d.table"), catalog.Table("p.d.table")); diff != "" {
				t.Error(diff)
			}
		})
	}
}
