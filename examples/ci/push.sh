#!/bin/sh
# Judges a push to main. BEFORE is the commit that main was at before it.
# --base origin/main would not do, since that already has the push.
set -e
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then git fetch --quiet --unshallow origin; fi
case ${BEFORE:?} in
*[!0]*) # not all zeros
  git cat-file -e "$BEFORE" || git fetch --quiet origin "$BEFORE"
  base=$BEFORE config=$BEFORE ;;
*)
  empty=$(git mktree </dev/null)
  base=$(git -c user.name=ci -c user.email=ci commit-tree -m empty "$empty") config=HEAD ;;
esac
preflight check --rev HEAD --base "$base" --config-from "$config" --format junit >preflight.xml
