package explorer

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"strings"
)

var (
	//go:embed web/*.html
	templates embed.FS
	//go:embed bundle/page.js
	bundledScript string
	//go:embed bundle/page.css
	bundledStyle string
	//go:embed third_party/dagre/LICENSE
	dagreLicense string
)

func writePage(w io.Writer, title string, doc *document) error {
	page, err := template.ParseFS(templates, "web/page.html", "web/icons.html")
	if err != nil {
		return err
	}
	// A browser hashes the text with plain line feeds, whatever a checkout made of them.
	plain := strings.NewReplacer("\r\n", "\n").Replace
	script, style := plain(bundledScript+"/* Includes dagre.\n"+dagreLicense+"*/"), plain(bundledStyle)

	err = page.Execute(w, map[string]any{
		"Title":  title,
		"Policy": policy(script, style),
		"Style":  template.CSS(style),
		"Script": template.JS(script),
	})
	if err != nil {
		return err
	}
	return writeData(w, doc)
}

// writeData ends the page with the document, which the template would copy several times over.
// The encoder escapes every <, so no name can close the element.
func writeData(w io.Writer, doc *document) error {
	if _, err := io.WriteString(w, `<script type="application/json" id="data">`); err != nil {
		return err
	}
	if err := json.NewEncoder(w).Encode(doc); err != nil {
		return err
	}
	_, err := io.WriteString(w, "</script></body></html>\n")
	return err
}

// policy allows the page's own script and styles, and its icon. It forbids every request,
// and every DOM call that would parse a string as markup.
func policy(script, style string) string {
	return fmt.Sprintf("default-src 'none'; script-src '%s'; style-src '%s'; img-src data:; "+
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'", digest(script), digest(style))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
