package config

import (
	"fmt"
	"slices"
	"strings"
)

// messageStage is the stage of a criterion that judges commit messages.
const messageStage = "commit-msg"

// Hook is the plain commands for one of git's hooks, in the order in which they run.
type Hook struct {
	Name     string
	Commands []string
}

// HookNames lists the hooks that [hooks] may name. Those of a server are left
// out, as are those that change what git does by merely existing.
func HookNames() []string {
	return strings.Fields(`
		prepare-commit-msg commit-msg post-commit post-checkout post-merge pre-rebase post-rewrite
		applypatch-msg pre-applypatch post-applypatch sendemail-validate
		pre-auto-gc reference-transaction post-index-change
		p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit`)
}

// HookCommands returns the commands that [hooks] has for a hook.
func (c *Config) HookCommands(name string) []string {
	if hook := find(c.Hooks, func(hook Hook) bool { return hook.Name == name }); hook != nil {
		return hook.Commands
	}
	return nil
}

func (c *Config) readHooks(table value) {
	known := fields{}
	for _, name := range HookNames() {
		known[name] = func(v value) {
			if commands := v.commands(false); len(commands) > 0 {
				c.Hooks = append(c.Hooks, Hook{name, commands})
			}
		}
	}
	stages := map[string]string{"pre-commit": "commit", "pre-merge-commit": "commit", "pre-push": "push"}
	for _, entry := range table.entries() {
		if stage, judges := stages[strings.ToLower(entry.name())]; judges {
			hint := fmt.Sprintf("put the command under [criteria], with stages = [%q]", stage)
			entry.fail("is a hook in which the criteria run", hint)
		}
	}
	table.read(known)
}

// checkMessageKeys refuses the keys that mean nothing for a message.
func (v value) checkMessageKeys() {
	for _, entry := range v.entries() {
		if slices.Contains([]string{"files", "binary", "fix"}, strings.ToLower(entry.name())) {
			const hint = `the command reads "$PREFLIGHT_MESSAGE"; ` +
				"one that edits the message goes under [hooks], as commit-msg"
			entry.fail("does not go with the stage commit-msg", hint)
		}
	}
}

// splitMessageCriteria moves the criteria about messages to their own list. needs holds each criterion's needs key.
func (c *Config) splitMessageCriteria(needs []value) {
	var ofTrees []Criterion
	for i, criterion := range c.Criteria {
		for _, id := range criterion.Needs {
			if need := c.Criterion(id); need != nil && need.ofMessage != criterion.ofMessage {
				const hint = "a criterion at commit-msg can need only another such; " +
					"use a set-up to install what it runs"
				needs[i].fail(fmt.Sprintf("names %q, and only one of the two judges messages", id), hint)
			}
		}
		if criterion.ofMessage {
			c.MessageCriteria = append(slices.Clip(c.MessageCriteria), criterion)
		} else {
			ofTrees = append(ofTrees, criterion)
		}
	}
	c.Criteria = ofTrees
}
