package browsertest

import (
	"os"
	"path/filepath"
	"runtime"
)

// CheckAccessibility fails the test for each serious or critical fault that axe finds in the page as it is shown.
func (b *Tab) CheckAccessibility() {
	b.t.Helper()
	_, here, _, _ := runtime.Caller(0)
	axe, err := os.ReadFile(filepath.Join(here, "../../node_modules/axe-core/axe.min.js"))
	if err != nil {
		Need(b.t, "axe-core: run npm ci in internal/explorer")
	}
	faults := Evaluate[[]string](b, `(() => { if (!window.axe) {%s
		}
		return window.axe.run({preload: false, resultTypes: ["violations"]}).then(({violations}) => violations
			.filter(v => v.impact === "serious" || v.impact === "critical")
			.flatMap(v => v.nodes.map(n => [location.hash, v.id, n.html, n.failureSummary].join("\n"))))
	})()`, axe)
	for _, fault := range faults {
		b.t.Error(fault)
	}
}
