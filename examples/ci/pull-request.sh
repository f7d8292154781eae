#!/bin/sh
# Judges a pull request. TARGET is the branch that it would be merged into.
set -e
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then git fetch --quiet --unshallow origin; fi
base=refs/remotes/origin/${TARGET:?}
git fetch --quiet origin "+refs/heads/$TARGET:$base"
preflight check --rev HEAD --base "$base" --config-from "$base" --format junit >preflight.xml
