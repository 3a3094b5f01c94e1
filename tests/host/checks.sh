# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top and build
# What the cases call.  A recording called NAME is NAME.rtm, with rtmond's
# messages in NAME.txt.

# shellcheck disable=SC2034 # where query finds log.jq
suite=$top/tests/guest
# shellcheck source=tests/guest/checks.sh
. "$top/tests/guest/checks.sh"
PATH=$build/tests:$build/tests/user:$PATH

declare -A recorder
# What the recorder is run through: a case may set it.
through=()

# record NAME COMMAND...
record() {
	"${through[@]}" rtmond --source none -o "$1.rtm" -- "${@:2}" > "$1.facts" 2> "$1.txt" ||
		fail "status $? from ${*:2}:" "$(< "$1.txt")"
	rtview check "$1.rtm" > /dev/null
}

# start NAME [OPTION...]: returns once it is recording.
start() {
	mkfifo "$1.ready"
	"${through[@]}" rtmond --source none -o "$1.rtm" --ready-fd 3 "${@:2}" \
		3> "$1.ready" 2> "$1.txt" &
	recorder[$1]=$!
	read -r < "$1.ready" || fail "rtmond did not start:" "$(< "$1.txt")"
}

stop() {
	kill -TERM "${recorder[$1]}"
	kill -CONT "${recorder[$1]}" 2> /dev/null || true
	wait "${recorder[$1]}" || fail "status $? from rtmond:" "$(< "$1.txt")"
	rtview check "$1.rtm" > /dev/null
}

is_stopped() {
	[[ $(< "/proc/$1/status") == *$'State:\tT'* ]]
}

# await COMMAND...: until it succeeds, or the test's time is up.
await() {
	until "$@"; do sleep 0.01; done
}

freeze() {
	kill -STOP "${recorder[$1]}"
	await is_stopped "${recorder[$1]}"
}

# launch COMMAND...: runs it as $program, up to its first step "pause".
launch() {
	"$@" > program.facts &
	program=$!
	await is_stopped "$program"
}

resume() {
	kill -CONT "$program"
	await is_stopped "$program"
}

finish() {
	kill -CONT "$program"
	wait "$program"
}

# sleeps_of PID: how often it has slept.  A recorder sleeps once between two polls.
sleeps_of() {
	awk '$1 == "voluntary_ctxt_switches:" { print $2 }' "/proc/$1/status" 2> /dev/null || true
}

# has_slept PID COUNT: it has slept so often, or has ended.
has_slept() {
	local sleeps

	sleeps=$(sleeps_of "$1")
	((${sleeps:-$2} >= $2))
}

# feed PID BATCHES: a program logs so many batches of 20,000 events, about 1 MB each.  It
# waits after each until the recorder PID has polled, so that a loaded host cannot make
# one large drain of them.
feed() {
	local batch steps=()

	for ((batch = 0; batch < $2; batch++)); do
		steps+=(pause log=20000)
	done
	launch steps "${steps[@]}" pause
	for ((batch = 0; batch < $2; batch++)); do
		resume
		await has_slept "$1" $(($(sleeps_of "$1") + 2))
	done
	finish
}

# kept NAME: prints how many of programs' events the log holds, and how many it lost.
kept() {
	rtview stats --json "$1.rtm" | jq -r '"\([.by_event | to_entries[]
		| select(.key | test("USER|DAEMON")).value] | add // 0) \(.dropped)"'
}

# expect_counts NAME KEPT LOST
expect_counts() {
	[[ $(kept "$1") == "$2 $3" ]] || fail "$1.rtm kept and lost $(kept "$1"), not $2 $3"
}

# expect_total NAME PRODUCED
expect_total() {
	local counts

	counts=$(kept "$1")
	(($2 == ${counts/ /+})) || fail "$1.rtm kept and lost $counts, of $2"
}

# The events of the step "log" are whole, in order, and on the right thread.
expect_sound() {
	# shellcheck disable=SC2016 # for jq
	expect "$1" 'ev("USER_EVENT") | having({id: 1}) | group_by([.pid, .tid]) | map(
		(map(.args.qual[0] | number) | . == unique) and
		all(.args.qual as $q | $q[0] == $q[3] and ($q[1] | number) == .tid)) | unique' '[true]'
}

# shown NAME REGEX...: each matches a line of the log as text.
shown() {
	rtview dump "$1.rtm" > "$1.dump"
	contains "$1.dump" "${@:2}"
}

# exits STATUS COMMAND...: keeps what it prints in the files "out" and "said".
exits() {
	local status=0

	"${@:2}" > out 2> said || status=$?
	((status == $1)) || fail "status $status, not $1, from ${*:2}:" "$(< said)"
}

# refuses STATUS REGEX COMMAND...: with one message, which matches.
refuses() {
	exits "$1" "${@:3}"
	contains said "$2"
	(($(grep -c '^[a-z-]*: ' said) == 1)) || fail "not one message:" "$(< said)"
}

# equal ACTUAL EXPECTED
equal() {
	[[ $1 == "$2" ]] || fail "is  $1" "not $2"
}
