package snapshot

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/dflineage/dflineage/internal/explorer"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/join"
	"github.com/dflineage/dflineage/lineage/schema"
)

// maxPasses bounds how often one member is analyzed again, as a new column makes its way through stars.
const maxPasses = 4

// Group keeps the joined snapshot and page of several environments. They are made from the members'
// stored snapshots, so a rebuild asks nothing of Dataform or BigQuery while those agree with each other.
type Group struct {
	Objects state.Objects
	Name    string
	// Analyze analyzes a member's compilation again, starting from a catalog. It returns nil if it cannot.
	Analyze func(context.Context, *lineage.Snapshot, *schema.Catalog) *lineage.Result
}

// Rebuild joins the snapshots of the environments, and returns how many have one. With none, it deletes the files.
func (g Group) Rebuild(ctx context.Context, envs []dataform.Environment) (int, error) {
	members, err := g.read(ctx, envs)
	if err != nil {
		return 0, err
	}
	if len(members) == 0 {
		return 0, g.remove(ctx)
	}
	g.bringInStep(ctx, members)
	readers := readersOf(members)
	joined := join.Snapshots(members...)
	for _, file := range []struct {
		name  string
		write func(io.Writer) error
	}{
		{readersFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(readers) }},
		{pageFile, func(w io.Writer) error {
			return explorer.Write(ctx, w, []*lineage.Snapshot{joined}, explorer.Options{Title: g.Name})
		}},
		{jsonFile, joined.WriteJSON},
	} {
		if err := put(ctx, g.Objects, state.GroupPath(g.Name, file.name), file.write); err != nil {
			return 0, err
		}
	}
	return len(members), nil
}

// read leaves out runs and digests, which change often and which only an environment's own snapshot needs.
func (g Group) read(ctx context.Context, envs []dataform.Environment) (members []join.Snapshot, _ error) {
	slices.SortFunc(envs, func(a, b dataform.Environment) int { return cmp.Compare(a.String(), b.String()) })
	repositories := map[string]int{}
	for _, env := range envs {
		repositories[env.Repository.Name]++
	}
	reader := &lineage.SnapshotReader{SkipDigests: true}
	for _, env := range envs {
		member, err := read(ctx, g.Objects, env, reader)
		if err != nil {
			return nil, err
		}
		if member == nil {
			continue
		}
		name := env.Repository.Name
		if member.Environment, member.Runs = env, nil; repositories[name] > 1 {
			name = env.String()
		}
		members = append(members, join.Snapshot{Name: name, Snapshot: member})
	}
	return members, nil
}

// bringInStep analyzes again each member that saw other columns in BigQuery than a new release upstream builds.
// One whose deletions are held shows more than its compilation has, and so stays as it is.
func (g Group) bringInStep(ctx context.Context, members []join.Snapshot) {
	failed := map[string]bool{}
	for pass, changed := 0, true; changed && pass < maxPasses; pass++ {
		built := join.Built(members...)
		changed = false
		for _, m := range members {
			if failed[m.Name] || m.Accepted != nil || len(built.OutOfStep(&m.Result)) == 0 {
				continue
			}
			result := g.Analyze(ctx, m.Snapshot, catalogOf(m.Snapshot, built))
			if result == nil {
				failed[m.Name] = true
				continue
			}
			m.Result, changed = result.WithoutSQL(), true
			built = join.Built(members...)
		}
	}
}

// catalogOf returns the schemas that a snapshot was made with, but those of other members' tables as they are built.
func catalogOf(s *lineage.Snapshot, built join.Tables) *schema.Catalog {
	catalog := &schema.Catalog{Tables: map[string]*schema.Table{}, Routines: map[string]*schema.Routine{}}
	isOwn := builtTables(&s.Result)
	for i := range s.Tables {
		t := &s.Tables[i]
		_, wasStored := slices.BinarySearch(s.StoredTables, t.Name)
		if other := built[t.Name]; other != nil && !other.Partial && !isOwn[t.Name] {
			t = other
		}
		if catalog.Tables[t.Name] = nil; !t.Partial && (wasStored || !isOwn[t.Name]) {
			catalog.Tables[t.Name] = &schema.Table{
				Type: t.Type, Location: t.Location, Description: t.Description, Fields: withoutInherited(t.Columns),
			}
		}
	}
	return catalog
}

func (g Group) remove(ctx context.Context) error {
	for _, file := range []string{pageFile, jsonFile, readersFile} {
		name := state.GroupPath(g.Name, file)
		if err := g.Objects.Delete(ctx, name, 0); err != nil {
			return fmt.Errorf("deleting %s: %w", name, err)
		}
	}
	return nil
}
