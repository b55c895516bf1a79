package browsertest

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// The keys that are no characters, as WebDriver codes them.
const (
	Enter  = "\ue007"
	Escape = "\ue00c"
	Left   = "\ue012"
	Up     = "\ue013"
	Right  = "\ue014"
	Down   = "\ue015"
)

// Tab is an open page. Its test fails on any request, exception or breach of the page's policy.
type Tab struct {
	t       testing.TB
	browser *Browser
	context string
	url     string
}

// Open shows a page at a link, which is empty or starts with #.
func (b *Browser) Open(t testing.TB, page []byte, link string) *Tab {
	t.Helper()
	file := filepath.Join(t.TempDir(), "lineage.html")
	if err := os.WriteFile(file, page, 0o600); err != nil {
		t.Fatal(err)
	}
	var created struct{ Context string }
	b.call(t, "browsingContext.create", object{"type": "tab"}, &created)
	tab := &Tab{t, b, created.Context, (&url.URL{Scheme: "file", Path: filepath.ToSlash(file)}).String()}
	t.Cleanup(func() {
		tab.call("browsingContext.close", object{}, nil)
		for _, fault := range tab.TakeFaults() {
			t.Error(fault)
		}
	})
	tab.Resize(1600, 1000)
	tab.Load(link)
	return tab
}

func (b *Tab) call(method string, params object, result any) {
	b.t.Helper()
	params["context"] = b.context
	b.browser.call(b.t, method, params, result)
}

// TakeFaults returns what has gone wrong so far, which then does not fail the test.
func (b *Tab) TakeFaults() (faults []string) {
	faults, b.browser.faults = b.browser.faults, nil
	return faults
}

// Evaluate returns the value of a JavaScript expression, or of the promise that it gives.
func Evaluate[T any](b *Tab, format string, args ...any) (value T) {
	b.t.Helper()
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails struct{ Text string }
	}
	b.browser.call(b.t, "script.evaluate", object{
		"expression": "Promise.resolve(" + fmt.Sprintf(format, args...) + ").then(v => JSON.stringify(v ?? null))",
		"target":     object{"context": b.context}, "awaitPromise": true,
	}, &answer)
	if err := json.Unmarshal([]byte(answer.Result.Value), &value); err != nil {
		b.t.Fatalf("evaluating %.200s: %v %s", fmt.Sprintf(format, args...), err, answer.ExceptionDetails.Text)
	}
	return value
}

// settle waits for the events of a link or a new size to be handled.
func (b *Tab) settle() {
	b.t.Helper()
	Evaluate[any](b, `new Promise(done => requestAnimationFrame(() => setTimeout(done)))`)
}

// Load opens the page afresh at a link.
func (b *Tab) Load(link string) {
	b.t.Helper()
	for _, address := range []string{"about:blank", b.url + link} {
		b.call("browsingContext.navigate", object{"url": address, "wait": "complete"}, nil)
	}
}

// Back does what the browser's button does, within the page.
func (b *Tab) Back() {
	b.t.Helper()
	Evaluate[any](b, `new Promise(done => { addEventListener("hashchange", () => done()); history.back() })`)
}

// Resize sets the size of the window's content.
func (b *Tab) Resize(width, height int) {
	b.t.Helper()
	b.call("browsingContext.setViewport", object{"viewport": object{"width": width, "height": height}}, nil)
	b.settle()
}

// Box is a rectangle in the window.
type Box struct{ X, Y, Width, Height float64 }

// Holds reports whether another box lies wholly inside, but for rounding.
func (b Box) Holds(c Box) bool {
	return c.X >= b.X-1 && c.Y >= b.Y-1 && c.X+c.Width <= b.X+b.Width+1 && c.Y+c.Height <= b.Y+b.Height+1
}

// Boxes returns where each element that matches is.
func (b *Tab) Boxes(selector string) []Box {
	b.t.Helper()
	boxes := Evaluate[[]Box](b, `[...document.querySelectorAll(%q)]
		.filter(e => e.checkVisibility()).map(e => e.getBoundingClientRect())`, selector)
	if len(boxes) == 0 {
		b.t.Fatalf("nothing is shown at %s", selector)
	}
	return boxes
}

func (b *Tab) act(device string, actions ...object) {
	b.t.Helper()
	b.call("input.performActions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
	b.settle()
}

var press, release = object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0}

func moveTo(x, y float64) object { return object{"type": "pointerMove", "x": int(x), "y": int(y)} }

// aim scrolls to an element, and returns the move to it.
func (b *Tab) aim(selector string) object {
	b.t.Helper()
	// Releasing the mouse keeps the next click from counting as the second of a double-click.
	b.call("input.releaseActions", object{}, nil)
	Evaluate[any](b, `document.querySelector(%q)?.scrollIntoView({block: "nearest"})`, selector)
	box := b.Boxes(selector)[0]
	return moveTo(box.X+box.Width/2, box.Y+box.Height/2)
}

// Click clicks the first element that matches.
func (b *Tab) Click(selector string) {
	b.t.Helper()
	b.act("pointer", b.aim(selector), press, release)
}

// DoubleClick clicks twice where the first element that matches is.
func (b *Tab) DoubleClick(selector string) {
	b.t.Helper()
	b.act("pointer", b.aim(selector), press, release, press, release)
}

// Drag drags from a point by so much.
func (b *Tab) Drag(x, y, dx, dy float64) {
	b.t.Helper()
	b.act("pointer", moveTo(x, y), press, moveTo(x+dx, y+dy), release)
}

// Press types characters and keys.
func (b *Tab) Press(keys ...string) {
	b.t.Helper()
	var actions []object
	for key := range strings.SplitSeq(strings.Join(keys, ""), "") {
		actions = append(actions, object{"type": "keyDown", "value": key}, object{"type": "keyUp", "value": key})
	}
	b.act("key", actions...)
}

// Search chooses the best match of a query.
func (b *Tab) Search(query string) {
	b.t.Helper()
	b.Press("/", query, Enter)
}

// Set changes a field as a user's choice would.
func (b *Tab) Set(name, value string) {
	b.t.Helper()
	Evaluate[bool](b,
		`Object.assign(document.querySelector('[name=%s]'), {value: %q}).dispatchEvent(new Event("input"))`,
		name, value)
}

// Texts returns the text of each element that matches and is shown.
func (b *Tab) Texts(selector string) []string {
	b.t.Helper()
	return Evaluate[[]string](b, `[...document.querySelectorAll(%q)]
		.filter(e => e.checkVisibility()).map(e => e.textContent)`, selector)
}

// Shows checks the texts at a selector, in the page's order.
func (b *Tab) Shows(selector string, want ...string) {
	b.t.Helper()
	if diff := cmp.Diff(want, b.Texts(selector), cmpopts.EquateEmpty()); diff != "" {
		b.t.Errorf("%s (-want +got):\n%s", selector, diff)
	}
}

// ShowsInAnyOrder is for what the layout orders.
func (b *Tab) ShowsInAnyOrder(selector string, want ...string) {
	b.t.Helper()
	if diff := cmp.Diff(want, b.Texts(selector), cmpopts.SortSlices(strings.Compare)); diff != "" {
		b.t.Errorf("%s (-want +got):\n%s", selector, diff)
	}
}

// ShowsCount checks how many elements match.
func (b *Tab) ShowsCount(selector string, want int) {
	b.t.Helper()
	if got := len(b.Texts(selector)); got != want {
		b.t.Errorf("%s: got %d, want %d", selector, got, want)
	}
}

// Mentions checks that the text at a selector has each of the parts.
func (b *Tab) Mentions(selector string, parts ...string) {
	b.t.Helper()
	text := strings.Join(b.Texts(selector), "\n")
	for _, part := range parts {
		if !strings.Contains(text, part) {
			b.t.Errorf("%s lacks %q in %q", selector, part, text)
		}
	}
}

// Export clicks Export CSV and reads the file that the browser saves, which must have a byte-order mark.
func (b *Tab) Export() (name string, rows [][]string) {
	b.t.Helper()
	b.Click("#export")
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		files, _ := filepath.Glob(filepath.Join(b.browser.downloads, "*"))
		if len(files) != 1 || filepath.Ext(files[0]) != ".csv" {
			continue
		}
		text, err := os.ReadFile(files[0])
		if err != nil || len(text) == 0 {
			continue
		}
		text, hasMark := bytes.CutPrefix(text, []byte("\ufeff"))
		if rows, err = csv.NewReader(bytes.NewReader(text)).ReadAll(); err == nil {
			err = os.Remove(files[0])
		}
		if err != nil || !hasMark {
			b.t.Fatalf("reading %s: %v; it has a byte-order mark: %t", files[0], err, hasMark)
		}
		return filepath.Base(files[0]), rows
	}
	b.t.Fatal("no file was saved")
	return "", nil
}

// Screenshot returns the window as a PNG.
func (b *Tab) Screenshot() []byte {
	b.t.Helper()
	var shot struct{ Data []byte }
	b.call("browsingContext.captureScreenshot", object{}, &shot)
	return shot.Data
}
