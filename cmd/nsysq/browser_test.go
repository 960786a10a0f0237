package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/nsysq/nsysq/internal/testkit"
)

// This file drives a browser, for the tests of the report.

const reportFile = "r.html"

// browser is one tab. An action that cannot be done ends the test.
type browser struct {
	t   *testing.T
	ctx context.Context
}

// startBrowser also fails the test if a page throws, logs or loads anything.
func startBrowser(t *testing.T) browser {
	chromium := testkit.Program(t, "chromium")
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium),
		chromedp.WindowSize(1366, 900),
		chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	ctx, stop := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	var watch pageWatch
	testkit.Must(t, chromedp.Listen(ctx, watch.note))
	t.Cleanup(func() { watch.check(t) })
	return browser{t: t, ctx: ctx}
}

// writeReport reports on some exports in a folder, and gives the page's path.
func writeReport(t *testing.T, folder string, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), reportFile)
	succeed(t, folder, "nsysq", append([]string{"report", "-o", path}, args...)...)
	return path
}

// run opens a page anew, in a window of the usual size, for a part of the test.
func (b browser) run(name, page string, check func(b browser)) {
	b.t.Run(name, func(t *testing.T) {
		ctx, stop := context.WithTimeout(b.ctx, time.Minute)
		defer stop()
		part := browser{t: t, ctx: ctx}
		part.do(chromedp.Navigate("about:blank"))
		part.do(chromedp.EmulateViewport(1366, 800))
		part.do(chromedp.Navigate("file://" + page))
		check(part)
	})
}

func (b browser) do(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	testkit.Must(b.t, chromedp.Do(b.ctx, action))
}

func (b browser) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// open goes to a section through the sidebar.
func (b browser) open(id string) {
	b.t.Helper()
	b.click("nav a[href^='#" + id + "']")
	b.do(chromedp.WaitVisible(chromedp.CSS("section[data-id=" + id + "]")))
}

// value evaluates JavaScript in the page.
func (b browser) value(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	testkit.Must(b.t, err)
	return text
}

func (b browser) number(expression string) float64 {
	b.t.Helper()
	return decode[float64](b.t, b.value(expression))
}

func (b browser) typeInto(selector, text string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

// point is a place in the window.
type point struct{ x, y float64 }

func (b browser) mouse(event input.DispatchMouseEventParams, at point) {
	b.t.Helper()
	event.X, event.Y = at.x, at.y
	_, err := chromedp.Call(b.ctx, input.DispatchMouseEvent, event)
	testkit.Must(b.t, err)
}

// These are held down during a mouse event.
const withControl, withShift = 2, 8

func (b browser) drag(from, to point, modifiers int64) {
	b.t.Helper()
	event := input.DispatchMouseEventParams{Type: "mousePressed", Button: "left", Buttons: 1, Modifiers: modifiers}
	b.mouse(event, from)
	event.Type = "mouseMoved"
	b.mouse(event, to)
	event.Type = "mouseReleased"
	b.mouse(event, to)
}

// printedPages is the text of each page of a print, with single spaces.
func (b browser) printedPages() []string {
	b.t.Helper()
	pdf, err := chromedp.Run(b.ctx, chromedp.PrintToPDF())
	testkit.Must(b.t, err)
	folder := b.t.TempDir()
	writeFile(b.t, string(pdf), folder, "r.pdf")
	text := succeed(b.t, folder, testkit.Program(b.t, "pdftotext"), "-layout", "r.pdf", "-")
	var pages []string
	for page := range strings.SplitSeq(text, "\f") {
		pages = append(pages, strings.Join(strings.Fields(page), " "))
	}
	return pages
}

// await is for what the browser does in its own time, such as scrolling.
func (b browser) await(condition string) {
	b.t.Helper()
	const patience = 20 * time.Second
	for start := time.Now(); b.value(condition) != "true"; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience {
			b.t.Fatalf("%s does not become true", condition)
		}
	}
}

func (b browser) expectValue(expression, want string) {
	b.t.Helper()
	if got := b.value(expression); got != want {
		b.t.Errorf("%s is %s, want %s", expression, got, want)
	}
}

func (b browser) expectText(selector string, wanted ...string) {
	b.t.Helper()
	got := b.value(fmt.Sprintf("document.querySelector(%q)?.textContent", selector))
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			b.t.Errorf("%s reads %q, want %q", selector, got, want)
		}
	}
}

// pageWatch collects what a report must never do: throw, log, or load anything.
type pageWatch struct {
	lock    sync.Mutex
	faults  []string
	sawPage bool
}

func (w *pageWatch) note(event any) {
	w.lock.Lock()
	defer w.lock.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		w.faults = append(w.faults, fmt.Sprintf("%+v", e.ExceptionDetails.Exception))
	case *runtime.EventConsoleAPICalled:
		w.faults = append(w.faults, fmt.Sprint("console.", e.Type))
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			w.faults = append(w.faults, e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		url := e.Request.URL
		if strings.HasSuffix(url, "/"+reportFile) {
			w.sawPage = true
		} else if !strings.HasPrefix(url, "data:") {
			w.faults = append(w.faults, "request for "+url)
		}
	}
}

func (w *pageWatch) check(t *testing.T) {
	t.Helper()
	w.lock.Lock()
	defer w.lock.Unlock()
	for _, fault := range w.faults {
		t.Error(fault)
	}
	if !w.sawPage {
		t.Error("not even the page's own request was seen, so others would go unnoticed")
	}
}
