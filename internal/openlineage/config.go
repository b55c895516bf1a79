package openlineage

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/dflineage/dflineage/internal/httpclient"
)

// Config sets up the sink. The zero value of each field means its default.
type Config struct {
	// URL is the server's address, and Endpoint the path that takes events: by default, the catalog's.
	URL      string `yaml:"url"      env:"OPENLINEAGE_URL"`
	Endpoint string `yaml:"endpoint" env:"OPENLINEAGE_ENDPOINT"`
	// Catalog is marquez, datahub or openmetadata. By default the path tells.
	Catalog string `yaml:"catalog" env:"OPENLINEAGE_CATALOG"`
	// APIKey is sent as a bearer token. It is a secret, so no settings file holds it.
	APIKey string `yaml:"-" json:"-" env:"OPENLINEAGE_API_KEY"`
	// File takes the events in place of a server, one to a line.
	File string `yaml:"file" env:"OPENLINEAGE_FILE"`
	// Namespace holds the jobs. The default is dataform.
	Namespace string `yaml:"namespace" env:"OPENLINEAGE_NAMESPACE"`
	Disabled  bool   `yaml:"disabled"  env:"OPENLINEAGE_DISABLED"`
	// Debug logs every event.
	Debug bool `yaml:"debug" env:"DATAFORM_LINEAGE_DEBUG"`
}

// Enabled reports whether events have somewhere to go.
func (c Config) Enabled() bool { return !c.Disabled && (c.URL != "" || c.File != "") }

// Validate names the setting that is wrong, if any.
func (c Config) Validate() error {
	switch {
	case c.Disabled:
		return nil
	case c.URL != "" && c.File != "":
		return errors.New("set OPENLINEAGE_URL or OPENLINEAGE_FILE, not both")
	case c.URL != "" && strings.ContainsFunc(strings.TrimSpace(c.APIKey), unicode.IsControl):
		return errors.New("OPENLINEAGE_API_KEY must be one line of text")
	}
	_, _, err := c.resolve()
	return err
}

// resolve returns the catalog, and the address that takes events, which is nil for a file.
func (c Config) resolve() (catalog, *url.URL, error) {
	name := strings.ToLower(strings.TrimSpace(c.Catalog))
	named, ok := catalogsByName[name]
	if !ok && name != "" {
		return catalog{}, nil, fmt.Errorf("OPENLINEAGE_CATALOG %q is not marquez, datahub or openmetadata", c.Catalog)
	}
	if c.URL == "" {
		return cmp.Or(named, plainFile), nil, nil
	}
	address, err := c.address(named)
	if err != nil {
		return catalog{}, nil, err
	}
	return cmp.Or(named, catalogAt(address.Path)), address, nil
}

// address resolves Endpoint against URL, as OpenLineage's Python client does. With no
// Endpoint, it takes a URL that ends in /lineage whole, and completes any other with the catalog's path.
func (c Config) address(named catalog) (*url.URL, error) {
	base, err := httpclient.ParseURL(c.URL)
	if err != nil {
		return nil, fmt.Errorf("OPENLINEAGE_URL %w", err)
	}
	endpoint, err := url.Parse(strings.TrimSpace(c.Endpoint))
	if err != nil || endpoint.Scheme != "" || endpoint.Host != "" {
		return nil, errors.New("OPENLINEAGE_ENDPOINT must be a path, such as api/v1/lineage")
	}
	prefix := strings.TrimSuffix(base.Path, "/")
	if endpoint.Path != "" || strings.HasSuffix(prefix, "/lineage") {
		return base.ResolveReference(endpoint), nil
	}
	if strings.HasSuffix(prefix, "/v1/openlineage") {
		named = cmp.Or(named, openMetadata)
	}
	base.Path, base.RawPath = joinOverlapping(prefix, "/"+cmp.Or(named, marquez).path), ""
	return base, nil
}

// joinOverlapping adds to prefix the segments of path that it does not end in already.
func joinOverlapping(prefix, path string) string {
	for end := len(path); ; end = strings.LastIndexByte(path[:end], '/') {
		if strings.HasSuffix(prefix, path[:end]) {
			return prefix + path[end:]
		}
	}
}
