package infra_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const topLevel = "blindata examples function.go go.mod go.sum handlers internal lineage"

// What a checkout that is used for deploying may hold.
var private = []string{
	".env", "key.json", "dflineage.yaml", "state/environments/p/l/r/e/lineage.json", "internal/gcp/key.json",
	"infra/example/terraform.tfstate", "infra/example/terraform.tfvars", "internal/explorer/node_modules/a/a.go",
	"internal/key [1] {copy}.json", ".secrets/key.json", "internal/.env", "internal/added/key.json",
	"examples/ecommerce-demo/key.json", "go", "go.work.bak", "go.mod.bak", "lineage.json", "int/a.go",
}

// A package that the module has never heard of, which imports a stand-in and embeds new kinds of file.
var added = map[string]string{
	"internal/added/added.go": `package added

import (
	"embed"

	_ "github.com/dflineage/dflineage/internal/emit/emittest"
)

//go:embed *.sql pages
var Files embed.FS
`,
	"internal/added/query.sql":       "SELECT 1",
	"internal/added/pages/deep/a.md": "# A",
}

func TestArchiveBuildsAsGoogleBuildsIt(t *testing.T) {
	w := newWorkspace(t)
	for _, name := range private {
		w.write(name, []byte("private"))
	}
	for name, text := range added {
		w.write(name, []byte(text))
	}
	w.terraform("infra/source", "apply", "-auto-approve", "-var=name=test")
	path := w.run("infra/source", "terraform", "output", "-raw", "path")
	zipped := strings.NewReader(read(t, filepath.Join(w.root, "infra/source", string(path))))
	archive, err := zip.NewReader(zipped, zipped.Size())
	w.check(err)

	const unpacked = "serverless_function_source_code"
	top := map[string]bool{}
	for _, file := range archive.File {
		first, _, _ := strings.Cut(file.Name, "/")
		top[first] = true
		data, err := fs.ReadFile(archive, file.Name)
		w.check(err)
		switch {
		case slices.Contains(private, file.Name), strings.HasSuffix(file.Name, "_test.go"):
			t.Errorf("the archive holds %s", file.Name)
		case file.Mode()&0o200 == 0:
			t.Errorf("%s is not writable", file.Name)
		}
		w.write(filepath.Join(unpacked, file.Name), data)
	}
	if got := strings.Join(slices.Sorted(maps.Keys(top)), " "); got != topLevel {
		t.Errorf("the archive holds %s, want %s", got, topLevel)
	}

	// The build picks its main package by whether the root imports this.
	imports := strings.Fields(string(w.run(unpacked, "go", "list", "-f", `{{join .Imports " "}}`)))
	if !slices.Contains(imports, "github.com/GoogleCloudPlatform/functions-framework-go/functions") {
		t.Errorf("the root package does not register its functions itself: it imports %v", imports)
	}
	w.write(unpacked+"/functions.local/app/main.go", []byte(read(t, "../internal/e2e/testdata/function/main.go")))
	// It runs `go mod tidy`, which needs the imports of every package, used or not.
	w.run(unpacked, "go", "list", "-deps", "./...")
	w.run(unpacked, "go", "build", "-tags=disable_grpc_modules", "-o", os.DevNull, "./functions.local/app")

	// A pattern of go:embed still matches when some of its files are missing.
	const format = `{{range .EmbedFiles}}{{println $.ImportPath .}}{{end}}`
	embedded := []string{"list", "-deps", "-f", format, ".", "./internal/added"}
	if got, want := w.run(unpacked, "go", embedded...), w.run(".", "go", embedded...); !bytes.Equal(got, want) {
		t.Errorf("the archive embeds\n%s\nand the checkout\n%s", got, want)
	}
}
