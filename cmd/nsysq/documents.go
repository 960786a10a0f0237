package main

import "github.com/spf13/cobra"

func documentCommands(*console) []*cobra.Command { return nil }
