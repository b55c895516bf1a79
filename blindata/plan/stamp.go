package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/dflineage/dflineage/blindata/api"
)

// Our stamp is a few additional properties. It lives on the row, so that it
// outlasts a lost state folder and a run that dies. A property of an unknown version
// counts as someone else's work, and so keeps its row from being deleted.
const (
	stampPrefix = "dflineage.v1."
	// creatorProperty is the deployment that created the row.
	creatorProperty = stampPrefix + "createdBy"
	// claimProperty repeats, with a claim for each environment that needs the row.
	claimProperty = stampPrefix + "claim"
	// descriptionProperty is the digest of the description that we last wrote.
	descriptionProperty = stampPrefix + "description"
	// keyProperty identifies a row whose own members do not.
	keyProperty = stampPrefix + "key"
)

// claim is what one environment says of a row.
type claim struct {
	Deployment  string `json:"deployment"`
	Environment string `json:"environment"`
	// Actions are those that the row is about.
	Actions []string `json:"actions,omitempty"`

	// Of a table or a column. The environment that builds it outranks those that read it.
	Builds      bool   `json:"builds,omitempty"`
	Name        string `json:"name,omitempty"`
	Type        string `json:"type,omitempty"`
	Position    int    `json:"position,omitempty"`
	Description string `json:"description,omitempty"`
	File        string `json:"file,omitempty"`

	// Of a flow.
	Processes []string `json:"processes,omitempty"`
	Origin    string   `json:"origin,omitempty"`
	Verdict   Verdict  `json:"verdict,omitempty"`
	Gap       string   `json:"gap,omitempty"`

	// Of SQL: what it was analyzed with.
	Columns Digest `json:"columns,omitempty"`
	Rules   Digest `json:"rules,omitempty"`

	// Links are the rows that we attached: a script's bucket, a check's tables and columns.
	Links []string `json:"links,omitempty"`
}

func (c *claim) String() string {
	text, _ := json.Marshal(c) // strings and numbers always encode
	return string(text)
}

func (c *claim) owner() owner { return owner{c.Deployment, c.Environment} }

// inherit fills what a claim leaves empty from another.
func (c *claim) inherit(other claim) {
	c.Name, c.Type = cmp.Or(c.Name, other.Name), cmp.Or(c.Type, other.Type)
	c.Position, c.Description = cmp.Or(c.Position, other.Position), cmp.Or(c.Description, other.Description)
}

func readClaim(p api.Property) (c claim, ok bool) {
	ok = p.Name == claimProperty && json.Unmarshal([]byte(p.Value), &c) == nil
	return c, ok
}

// claimsOn returns the claims on a row, highest rank first.
func claimsOn(row *api.Common) []claim {
	var claims []claim
	for _, p := range properties(row) {
		if c, ok := readClaim(p); ok {
			claims = append(claims, c)
		}
	}
	slices.SortFunc(claims, func(a, b claim) int {
		return cmp.Or(trueFirst(a.Builds, b.Builds),
			cmp.Compare(a.Environment, b.Environment), cmp.Compare(a.Deployment, b.Deployment))
	})
	return claims
}

// consensus returns what a shared row is to show: each value from the highest-ranking claim that has one.
func consensus(row *api.Common) (agreed claim) {
	for _, c := range claimsOn(row) {
		agreed.inherit(c)
	}
	return agreed
}

// adoptClaims copies other claims onto a row from a duplicate that is about to be deleted, so that no environment
// loses its claim. One that already has a claim on the row keeps that.
func adoptClaims(row, from *api.Common) {
	for _, p := range properties(from) {
		if c, ok := readClaim(p); ok && !c.owner().claims(row) {
			replaceProperty(row, p, c.owner().isClaim)
		}
	}
}

func property(row *api.Common, name string) string {
	for _, p := range properties(row) {
		if p.Name == name {
			return p.Value
		}
	}
	return ""
}

func setProperty(row *api.Common, name, value string) {
	replaceProperty(row, api.Property{Name: name, Value: value}, func(p api.Property) bool { return p.Name == name })
}

// replaceProperty puts p, unless its value is empty, in place of those that match.
// It leaves the row untouched if that is how things stand.
func replaceProperty(row *api.Common, p api.Property, matches func(api.Property) bool) {
	old := properties(row)
	next := slices.DeleteFunc(slices.Clone(old), matches)
	if p.Value != "" {
		next = append(next, p)
	}
	if len(next) == len(old) && (p.Value == "" || slices.Contains(old, p)) {
		return
	}
	slices.SortStableFunc(next, func(a, b api.Property) int {
		if !isStamp(a) || !isStamp(b) {
			return trueFirst(!isStamp(a), !isStamp(b))
		}
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
	})
	row.Properties = splitLong(next)
}

func isStamp(p api.Property) bool { return strings.HasPrefix(p.Name, stampPrefix) }

// Stamped reports a row that some version of this program wrote on.
func Stamped(row *api.Common) bool {
	return slices.ContainsFunc(row.Properties, func(p api.Property) bool {
		return strings.HasPrefix(p.Name, "dflineage.")
	})
}

// describe sets the description, unless someone else has written one.
func describe(row *api.Common, text string) {
	text = strings.TrimSpace(text)
	if describedByOthers(row) || text == strings.TrimSpace(row.Description) {
		return
	}
	row.Description = text
	if text != "" {
		text = string(Hash(text))
	}
	setProperty(row, descriptionProperty, text)
}

func describedByOthers(row *api.Common) bool {
	text := strings.TrimSpace(row.Description)
	return text != "" && string(Hash(text)) != property(row, descriptionProperty)
}

// annotated reports whether someone else has written in the members that every row has.
func annotated(row *api.Common) bool {
	foreign := func(p api.Property) bool { return !isStamp(p) }
	return describedByOthers(row) || slices.ContainsFunc(properties(row), foreign)
}

func unclaimed(row *api.Common) bool { return property(row, claimProperty) == "" }

// createdByOthers reports a row that no deployment of this program created. It came from a person, or from a
// crawl: Blindata's own import of BigQuery's metadata. Its values outrank ours.
func createdByOthers(row *api.Common) bool { return property(row, creatorProperty) == "" }

// owner is one environment of one deployment.
type owner struct{ deployment, environment string }

func (o owner) isClaim(p api.Property) bool {
	c, ok := readClaim(p)
	return ok && c.owner() == o
}

func (o owner) claims(row *api.Common) bool { return slices.ContainsFunc(properties(row), o.isClaim) }

// claimOn returns the owner's claim on a row.
func (o owner) claimOn(row *api.Common) (claim, bool) {
	for _, p := range properties(row) {
		if c, ok := readClaim(p); ok && c.owner() == o {
			return c, true
		}
	}
	return claim{}, false
}

// claim puts the owner's claim on a row, and names it the creator of one that is yet to be created.
func (o owner) claim(row *api.Common, c claim) {
	if row.UUID == "" {
		setProperty(row, creatorProperty, o.deployment)
	}
	c.Deployment, c.Environment = o.deployment, o.environment
	replaceProperty(row, api.Property{Name: claimProperty, Value: c.String()}, o.isClaim)
}

func (o owner) unclaim(row *api.Common) { replaceProperty(row, api.Property{}, o.isClaim) }

func (o owner) created(row *api.Common) bool { return property(row, creatorProperty) == o.deployment }

// abandoned reports a row that the deployment created and no environment needs.
func (o owner) abandoned(row *api.Common) bool { return o.created(row) && unclaimed(row) }

// owns reports whether the owner has a claim on the row, or may tidy it away.
func (o owner) owns(row *api.Common) bool { return o.abandoned(row) || o.claims(row) }

// mayTake reports whether the owner can have a row of a kind that is never shared.
func (o owner) mayTake(row *api.Common) bool { return row.UUID == "" || o.owns(row) }

// disposable reports whether a row is the deployment's alone, and needed by no environment.
func (o owner) disposable(row *api.Common) bool { return o.abandoned(row) && !annotated(row) }
