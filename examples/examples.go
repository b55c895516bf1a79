// Package examples embeds what the demo needs, so that it runs outside a checkout.
package examples

import "embed"

// Files holds the compiled graphs, the sources and the schemas of ecommerce-demo.
//
//go:embed ecommerce-demo/compiled ecommerce-demo/definitions ecommerce-demo/schemas
var Files embed.FS
