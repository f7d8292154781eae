package cli

import "github.com/spf13/cobra"

func (a *app) progressCommand() *cobra.Command { return &cobra.Command{Use: "progress", Hidden: true} }
