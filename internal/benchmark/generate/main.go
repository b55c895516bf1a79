// Command generate writes a synthetic Dataform project, to measure dflineage on.
//
//	go run ./internal/benchmark/generate [-actions N] [-seed N] [-repositories N] DIR
//
// DIR gets graph.json, the sources' schemas in schemas, and the true column flows in flows.tsv.
// With -repositories, the same project is also split into DIR/repositories/NAME.json.
// With -warehouse, every table's schema goes into DIR/warehouse, as BigQuery holds it after a run.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/dflineage/dflineage/internal/benchmark/synthetic"
)

func main() {
	actions := flag.Int("actions", 5000, "the size of the project")
	seed := flag.Uint64("seed", 1, "each seed gives another project")
	repositories := flag.Int("repositories", 0, "also split the project into so many graphs")
	warehouse := flag.Bool("warehouse", false, "also write the schema of every table")
	flag.Parse()
	if flag.NArg() != 1 || *repositories < 0 {
		log.Fatal("usage: generate [-actions N] [-seed N] [-repositories N] [-warehouse] DIR")
	}
	if err := write(flag.Arg(0), synthetic.Generate(*actions, *seed), *repositories, *warehouse); err != nil {
		log.Fatal(err)
	}
}

func write(dir string, project *synthetic.Project, repositories int, warehouse bool) error {
	var flows bytes.Buffer
	for flow := range project.Flows() {
		fmt.Fprintf(&flows, "%s\t%s\n", flow.From, flow.To)
	}
	files := map[string][]byte{"graph.json": project.JSON(), "flows.tsv": flows.Bytes()}
	for i, part := range project.Split(repositories) {
		files[fmt.Sprintf("repositories/team_%03d.json", i)] = part.JSON()
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, text, 0o666); err != nil {
			return err
		}
	}
	if warehouse {
		if err := synthetic.WriteSchemas(filepath.Join(dir, "warehouse"), project.Warehouse()); err != nil {
			return err
		}
	}
	fmt.Printf("%d bytes of graph, %d column flows\n",
		len(files["graph.json"]), bytes.Count(flows.Bytes(), []byte("\n")))
	return synthetic.WriteSchemas(filepath.Join(dir, "schemas"), project.Sources())
}
