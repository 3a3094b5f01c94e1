# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What every script here starts with.

set -euo pipefail
shopt -s inherit_errexit nullglob

PATH=$PATH:/usr/sbin:/sbin
top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
build=$(cd "$top" && realpath -m "${BUILD:-build}")
# shellcheck disable=SC2034 # for the scripts that source this one
readonly top build

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit 1
}

# Prints the comment that opens the calling script, and exits with status $1.
usage() {
	sed -n '3,/^$/s/^# \?//p' "$0" >&"$(($1 ? 2 : 1))"
	exit "$1"
}

as_root() {
	if ((EUID == 0)); then
		"$@"
	else
		say "running: sudo $*"
		sudo "$@"
	fi
}
