package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/nsysq/nsysq/internal/render"
)

// console is standard error: notices, and a progress bar if it is a terminal.
type console struct {
	lock           sync.Mutex
	what           string
	share          float64
	drawn, stopped bool
	start          sync.Once
	noticed        sync.Map
}

func newConsole() *console { return &console{share: -1} }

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
	c.what, c.share = what, share
}

func (c *console) drawBar(frame int) bool {
	const width = 24
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.stopped {
		return false
	}
	name := render.Shorten(render.Escape(filepath.Base(c.what)), 30)
	line := fmt.Sprintf("working %c", `|/-\`[frame%4])
	if done := int(c.share * width); c.share >= 0 && c.share < 0.99 {
		line = fmt.Sprintf("reading %s [%s%s] %2.0f%%", name, strings.Repeat("=", done), strings.Repeat(" ", width-done), 100*c.share)
	}
	fmt.Fprint(os.Stderr, "\r\x1b[K", line)
	c.drawn = true
	return true
}

func (c *console) clearBar() {
	if c.drawn {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		c.drawn = false
	}
}

func (c *console) stopProgress() {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.clearBar()
	c.stopped = true
}
