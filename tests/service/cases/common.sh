# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154,SC2034 # checks.sh has recorder
# A service, and its clients.  A client called NAME is a recording of that name.

serve() {
	mkfifo service.ready
	rtmond --serve --source none --ready-fd 3 "$@" 3> service.ready 2> service.txt &
	service=$!
	read -r < service.ready || fail "$(< service.txt)"
	rm service.ready
}

# attach NAME [OPTION...]: returns once it is recording.
attach() {
	mkfifo "$1.ready"
	"${through[@]}" rtmon-client -f "$1.rtm" --ready-fd 3 "${@:2}" 3> "$1.ready" 2> "$1.txt" &
	recorder[$1]=$!
	read -r < "$1.ready" || fail "the client did not start:" "$(< "$1.txt")"
}

sessions() {
	pgrep -P "$service" || true
}

has_sessions() {
	[[ $(sessions | wc -l) == "$1" ]]
}

holds_no_pool() {
	local pid

	for pid in $(sessions); do
		! grep -q rtmon-pool "/proc/$pid/maps" || return
	done
}

needs_root() {
	[[ $(awk '{ print $3 }' /proc/self/uid_map) -gt 1 ]] || skip "only real root has other users"
}

# as_user UID GID [GROUPS]: sets $through, and copies the client to where all can run it.
as_user() {
	needs_root
	cp "$build/bin/rtmon-client" /run
	through=(setpriv "--reuid=$1" "--regid=$2" "--groups=${3:-$2}" env "PATH=/run:$PATH")
}

make_the_group() {
	needs_root
	echo 'rtmon:x:4242:' > group
	mount --bind group /etc/group
}
