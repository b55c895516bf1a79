package plan

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/blindata/api"
)

// BucketKey is the key of an environment's one bucket, whatever its name.
const BucketKey Digest = "bucket"

// BucketName returns the name of the environment's bucket, or nothing if it should have none.
// The regional name has the location in it, for when another region's repository has the usual one.
func (d *Desired) BucketName(regional bool) string {
	switch {
	case !d.WantsBucket():
		return ""
	case regional:
		return d.expand(strings.ReplaceAll(d.settings.QueryBucketPattern, repository, location+"/"+repository))
	}
	return d.expand(d.settings.QueryBucketPattern)
}

// IsRegional reports our bucket under its regional name, which it keeps even when the usual one comes free.
func (d *Desired) IsRegional(b *api.Bucket) bool {
	return b.Name == d.BucketName(true) && b.Name != d.BucketName(false) && d.Claims(&b.Common)
}

// Bucket returns the environment's bucket. It holds statements, so only [Set.ForSweep] withdraws it.
func (d *Desired) Bucket(c Catalog) *Set[api.Bucket] {
	b := &bucket{baseKind[api.Bucket]{d, c}, d.BucketName(c.Regional), d.ProjectSystems(c)}
	set := newSet(d, b)
	set.addsOnly = true
	if d.WantsBucket() {
		digest := Hash(append(slices.Clone(b.systems), b.wanted, string(d.rules))...)
		goal := &Goal[api.Bucket]{Key: BucketKey, Name: b.wanted, Digest: digest, spec: b}
		if c.Systems[d.source.Environment.Repository.Project] == "" {
			goal.Policy = Leave
		}
		set.add(goal)
	}
	return set
}

// bucket is both the kind and its one spec.
type bucket struct {
	baseKind[api.Bucket]
	wanted  string
	systems []string
}

func (*bucket) Name(row *api.Bucket) string { return row.Name }

func (b *bucket) Key(row *api.Bucket) Digest {
	if b.Claims(&row.Common) || b.wanted != "" && row.Name == b.wanted {
		return BucketKey
	}
	return ""
}

func (b *bucket) Withdraw(row *api.Bucket) removal {
	b.owner.unclaim(&row.Common)
	return removeIfUnused.when(b.owner.disposable(&row.Common))
}

func (b *bucket) Apply(row *api.Bucket) Conflict {
	if !b.owner.mayTake(&row.Common) {
		if slices.ContainsFunc(claimsOn(&row.Common), b.inOtherRegion) {
			return OtherRegion
		}
		return Taken
	}
	if !b.IsRegional(row) {
		row.Name = b.wanted
	}
	var drop []string
	for _, system := range row.Systems {
		if b.mayDelete() {
			drop = append(drop, system.UUID)
		}
	}
	row.Systems, row.Strategy, row.RowFlows = withRefs(row.Systems, b.systems, drop), api.FieldStrategy, false
	if !slices.Equal(slices.Sorted(slices.Values(row.Rules)), slices.Sorted(slices.Values(b.source.Rules))) {
		row.Rules = b.source.Rules
	}
	b.owner.claim(&row.Common, claim{})
	describe(&row.Common, "The SQL that Dataform runs in "+escape(b.owner.environment)+
		". dflineage keeps this bucket, and rewrites its rules and Systems.")
	return ""
}

// inOtherRegion reports the claim of an environment whose id differs from ours only in the location.
func (b *bucket) inOtherRegion(c claim) bool {
	e := b.source.Environment
	return c.Environment != b.owner.environment && strings.HasPrefix(c.Environment, e.Repository.Project+"/") &&
		strings.HasSuffix(c.Environment, "/"+e.Repository.Name+"/"+e.Name)
}
