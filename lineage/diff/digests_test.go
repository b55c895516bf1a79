package diff_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage/digest"
)

var repin = flag.Bool("repin", false, "write today's digests to testdata/digests.txt")

// Stored lineage is compared with digests that a later release makes. If that release hashed the same SQL
// differently under the same digest.Version, it would report changes where there are none.
func TestDigestsArePinned(t *testing.T) {
	const path = "testdata/digests.txt"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	version := fmt.Sprintf("version %d\n", digest.Version)
	isSameVersion := strings.Contains(string(text), version)
	if !isSameVersion && !*repin {
		t.Fatalf("%s is of another digest.Version: run this test with -repin", path)
	}
	var now strings.Builder
	for line := range strings.Lines(string(text)) {
		switch pinned, sql, _ := strings.Cut(strings.TrimSpace(line), " "); pinned {
		case "#", "":
			now.WriteString(line)
		case "version":
			now.WriteString(version)
		default:
			sum := digestOf(t, sql)
			if sum != pinned && (!*repin || isSameVersion && pinned != "new") {
				t.Errorf("the digest of this SQL changed: raise digest.Version, then run with -repin\n%s", sql)
			}
			now.WriteString(sum + " " + sql + "\n")
		}
	}
	if *repin && !t.Failed() {
		if err := os.WriteFile(path, []byte(now.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// digestOf returns one hash of all the digests that a snapshot would store for some SQL.
func digestOf(t *testing.T, sql string) string {
	var sum digest.Sum
	for _, action := range analyzeSQL(t, sql).Actions {
		if len(action.Digests) == 0 {
			t.Fatalf("no digests for %s", sql)
		}
		stored, err := json.Marshal(action.Digests)
		if err != nil {
			t.Fatal(err)
		}
		sum = sum.Text(string(stored))
	}
	return fmt.Sprintf("%016x", uint64(sum))
}
