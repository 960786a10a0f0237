package command

import "github.com/spf13/pflag"

type warmUp struct{}

func newWarmUp(*pflag.FlagSet) *warmUp                      { return nil }
func (*warmUp) drop(c *Capture) (*Capture, []string, error) { return c, nil, nil }
