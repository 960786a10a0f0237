package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/nsysq/nsysq/internal/base/abridge"
	"github.com/nsysq/nsysq/internal/render"
)

// console is standard error: notices, and a progress bar if it is a terminal.
type console struct {
	lock sync.Mutex
	// what is being read, and share how much of it has been; that is negative before any reading.
	what           string
	share          float64
	drawn, stopped bool
	start          sync.Once
	noticed        sync.Map
}

func newConsole() *console { return &console{share: -1} }

// say writes one line to standard error.
func (c *console) say(text string) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.clearBar()
	fmt.Fprintln(os.Stderr, "nsysq: "+render.Escape(strings.TrimSpace(text)))
}

// notice says a thing once, however many of a document's commands find it.
func (c *console) notice(text string) {
	if _, said := c.noticed.LoadOrStore(text, true); !said {
		c.say(text)
	}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// terminalOptions describes standard output.
func terminalOptions() render.Options {
	o := render.Options{Width: render.DefaultWidth, OnTerminal: isTerminal(os.Stdout)}
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		o.Width = width
	}
	o.Colour = o.OnTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return o
}

// startProgress draws the bar once the work has taken a second.
func (c *console) startProgress() {
	if !isTerminal(os.Stderr) || os.Getenv("TERM") == "dumb" {
		return
	}
	c.start.Do(func() {
		go func() {
			defer c.exitOnPanic()
			time.Sleep(time.Second)
			for frame := 0; c.drawBar(frame); frame++ {
				time.Sleep(100 * time.Millisecond)
			}
		}()
	})
}

func (c *console) progress(what string, share float64) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.what = what
	c.share = share
}

// drawBar reports whether to go on.
func (c *console) drawBar(frame int) bool {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.stopped {
		return false
	}
	fmt.Fprint(os.Stderr, eraseLine, progressLine(c.what, c.share, frame))
	c.drawn = true
	return true
}

const eraseLine = "\r\x1b[K"

// progressLine is a bar while an export is read, and a spinner before and after.
func progressLine(what string, share float64, frame int) string {
	const spinner = `|/-\`
	const nameWidth, barWidth = 30, 24
	if reading := share >= 0 && share < 0.99; !reading {
		return fmt.Sprintf("working %c", spinner[frame%len(spinner)])
	}
	name := abridge.One(render.Escape(filepath.Base(what)), nameWidth)
	bar := strings.Repeat("=", int(share*barWidth))
	return fmt.Sprintf("reading %s [%-*s] %2.0f%%", name, barWidth, bar, 100*share)
}

func (c *console) clearBar() {
	if c.drawn {
		fmt.Fprint(os.Stderr, eraseLine)
		c.drawn = false
	}
}

func (c *console) stopProgress() {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.clearBar()
	c.stopped = true
}
