// Package browsertest drives Chromium and Firefox for the tests of pages.
//
// Both speak WebDriver BiDi, so one test runs in either. A test is skipped where its
// browser is missing, unless CI is true.
package browsertest

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// patience is how long one command may take.
const patience = 2 * time.Minute

type object = map[string]any

// Browser is a running browser. It takes one command at a time.
type Browser struct {
	conn      *websocket.Conn
	lastID    int
	downloads string
	// faults are the errors that pages logged, and the requests that they made.
	faults []string
}

// Need skips the test because a tool is missing, or in CI fails it.
func Need(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI needs %s", what)
	}
	t.Skipf("needs %s", what)
}

// Chromium starts Chromium, through the chromedriver on PATH. It can look up no host.
func Chromium(t testing.TB) *Browser {
	t.Helper()
	b := &Browser{downloads: t.TempDir()}
	args := []string{"--headless", "--disable-gpu", "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND"}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it cannot start with one
	}
	port := start(t, `successfully on port (\d+)`, []string{"chromedriver"}, "--port=0")
	b.connect(t, port, object{"goog:chromeOptions": object{"args": args}})
	return b
}

// Firefox starts the Firefox on PATH. It can look up no host.
func Firefox(t testing.TB) *Browser {
	t.Helper()
	b, profile := &Browser{downloads: t.TempDir()}, t.TempDir()
	preferences := []byte(`user_pref("network.dns.disabled", true); user_pref("focusmanager.testmode", true);`)
	if err := os.WriteFile(filepath.Join(profile, "user.js"), preferences, 0o600); err != nil {
		t.Fatal(err)
	}
	port := start(t, `listening on ws://127.0.0.1:(\d+)`, []string{"firefox-esr", "firefox"},
		"--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0")
	b.connect(t, port, object{})
	return b
}

// start runs the first of the programs that there is, and returns the port that it announces.
func start(t testing.TB, announcement string, programs []string, args ...string) (port string) {
	t.Helper()
	var cmd *exec.Cmd
	for _, program := range programs {
		if cmd = exec.CommandContext(context.Background(), program, args...); cmd.Err == nil {
			break
		}
	}
	if cmd.Err != nil {
		Need(t, programs[0]+" on PATH")
	}
	output, err := cmd.StdoutPipe()
	if cmd.Stderr = cmd.Stdout; err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	pattern := regexp.MustCompile(announcement)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if match := pattern.FindStringSubmatch(lines.Text()); match != nil {
			go io.Copy(io.Discard, output) //nolint:errcheck // it ends with the program
			return match[1]
		}
	}
	t.Fatalf("%s ended before it listened", cmd.Path)
	return ""
}

func (b *Browser) connect(t testing.TB, port string, capabilities object) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	conn, _, err := websocket.Dial(ctx, "ws://127.0.0.1:"+port+"/session", nil)
	if err != nil {
		t.Fatal(err)
	}
	conn.SetReadLimit(-1)
	b.conn = conn
	t.Cleanup(func() {
		_ = b.send("browser.close", object{}, nil) // the answer may be that the connection ends
		_ = b.send("session.end", object{}, nil)
		_ = conn.CloseNow()
	})
	b.call(t, "session.new", object{"capabilities": object{"alwaysMatch": capabilities}}, nil)
	b.call(t, "session.subscribe", object{"events": []string{"log.entryAdded", "network.beforeRequestSent"}}, nil)
	b.call(t, "browser.setDownloadBehavior",
		object{"downloadBehavior": object{"type": "allowed", "destinationFolder": b.downloads}}, nil)
	b.call(t, "script.addPreloadScript", object{"functionDeclaration": `() =>
		addEventListener("securitypolicyviolation", e => console.error("breach of " + e.effectiveDirective))`}, nil)
}

func (b *Browser) call(t testing.TB, method string, params object, result any) {
	t.Helper()
	if err := b.send(method, params, result); err != nil {
		t.Fatalf("%s: %v", method, err)
	}
}

var ownURL = regexp.MustCompile(`^(file|data|blob|about):`)

// send runs a command, and notes the events that come before its answer.
func (b *Browser) send(method string, params object, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	b.lastID++
	if err := wsjson.Write(ctx, b.conn, object{"id": b.lastID, "method": method, "params": params}); err != nil {
		return err
	}
	for {
		var m struct {
			ID             int
			Error, Message string
			Result         json.RawMessage
			Params         struct {
				Level, Text string
				Request     struct{ URL string }
			}
		}
		switch err := wsjson.Read(ctx, b.conn, &m); {
		case err != nil:
			return err
		case m.Error != "":
			return fmt.Errorf("%s: %s", m.Error, m.Message)
		case m.ID == b.lastID && result == nil:
			return nil
		case m.ID == b.lastID:
			return json.Unmarshal(m.Result, result)
		case m.Params.Level == "error":
			b.faults = append(b.faults, m.Params.Text)
		case m.Params.Request.URL != "" && !ownURL.MatchString(m.Params.Request.URL):
			b.faults = append(b.faults, "request for "+m.Params.Request.URL)
		}
	}
}
