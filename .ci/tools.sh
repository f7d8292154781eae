# shellcheck shell=bash
# Installs programs for .ci/run and bench/run into a folder of their own, and puts it on PATH.
tools=${PREFLIGHT_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/preflight-ci}
mkdir -p "$tools/bin"
export PATH=$tools/bin:$PATH

# install_conda PACKAGE VERSION [PROGRAM]
# Each gets a folder of its own, so that its dependencies stay off PATH.
install_conda() {
	local dir=$tools/$1-$2
	if [ ! -x "$dir/bin/${3:-$1}" ]; then
		rm -rf "$dir"
		micromamba create -q -y -p "$dir" -c conda-forge "$1=$2"
	fi
}

# link_conda is install_conda, and puts the program on PATH.
link_conda() {
	install_conda "$@"
	ln -sf "$tools/$1-$2/bin/${3:-$1}" "$tools/bin/"
}

install_npm() {
	local dir=$tools/npm-$1-$3
	# From the tools' folder: in a repository, lefthook's installer writes hooks.
	[ -x "$dir/bin/$1" ] || (cd "$tools" && CI=true npm install --silent --global --prefix "$dir" "$2@$3" "${@:4}")
	ln -sf "$dir/bin/$1" "$tools/bin/"
}

install_peers() {
	link_conda pre-commit 4.7.0
	install_npm prek @j178/prek 0.5.3
	install_npm lefthook lefthook 2.3.3
}
