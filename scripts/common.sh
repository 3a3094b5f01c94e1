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
apt_options=()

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

# apt_here apt-get|apt-cache ARGUMENT...: with package lists in this directory, since
# the machine's own may be stale, and only root can renew them.
apt_here() {
	if [[ ! -d lists ]]; then
		mkdir -p lists/partial
		apt_here apt-get -qq update >&2
	fi
	"$1" -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/lists" \
		-o "APT::Sandbox::User=$(id -un)" "${apt_options[@]}" "${@:2}"
}

# The caller's make variables are not Kbuild's.
without_flags() {
	env -u MAKEFLAGS -u CFLAGS -u CPPFLAGS -u LDFLAGS "$@"
}

# cached NAME FUNCTION: prints the cache's directory NAME, which FUNCTION fills once.
cached() (
	place=${XDG_CACHE_HOME:-$HOME/.cache}/rtmon/$1
	mkdir -p "${place%/*}"
	exec {lock}> "$place.lock"
	flock "$lock"
	if [[ ! -d $place ]]; then
		rm -rf "$place.new"
		mkdir -p "$place.new"
		(
			cd "$place.new"
			"$2"
		) >&2
		rm -rf "$place.new"/lists*
		mv "$place.new" "$place"
	fi
	echo "$place"
)

# new_disk: prints the name of a new file for a guest's disk, in memory if there is room.
# Under -icount an idle guest's time races ahead, so a moment's wait for the host's own
# disk would be many seconds in the guest.
new_disk() {
	local free_mib

	free_mib=$(df -m --output=avail /dev/shm 2> /dev/null | tail -1) || true
	if [[ -w /dev/shm ]] && ((free_mib >= 1024)); then
		mktemp -p /dev/shm rtmon-disk.XXXXXX
	else
		mktemp
	fi
}

# architecture_of KERNEL: in Debian's words.
architecture_of() {
	[[ $1 == *-arm64 ]] && echo arm64 || echo amd64
}

# build_for KERNEL: the build directory whose programs run on it.
build_for() {
	[[ $1 == *-arm64 ]] && echo "$build/arm64" || echo "$build"
}
