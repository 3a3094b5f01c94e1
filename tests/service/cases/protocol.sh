# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # checks.sh sets these
# The protocol, spoken as a script would speak it.

# ask REQUEST...: the answers, without the logs' bytes.
ask() {
	printf '%s\n' "$@" | socat -t 30 - UNIX-CONNECT:/run/rtmon.sock | without_data
}

without_data() {
	local verb rest

	while read -r verb rest; do
		if [[ $verb == data ]]; then
			dd bs="${rest#* }" count=1 iflag=fullblock status=none >> "${rest% *}.rtm"
		else
			echo "$verb${rest:+ $rest}"
		fi
	done
}

converse() {
	coproc talk { socat - UNIX-CONNECT:/run/rtmon.sock | without_data; }
}

# request LINE: leaves its answer in $answer.
request() {
	echo "$1" >&"${talk[1]}"
	while read -r answer <&"${talk[0]}"; do
		[[ $answer != error* ]] || fail "$1: $answer"
		[[ $answer != ok* ]] || return 0
	done
	fail "no answer to $1"
}

test_the_manuals_exchange() {
	serve
	ask 'set time 0.1' start | cut -d' ' -f1,2 | paste -sd, > said
	contains said '^rtmon 1,ok,open whole,ok,close whole,stopped state=stopped$'
	rtview check whole.rtm
}

test_each_mistake_has_its_own_error() {
	serve
	ask dance 'start now' flush stop trigger 'set colour red' 'set buffer 1' 'set time' \
		'set compress yes' 'set source module' 'set cgroup /etc/shadow' 'set after 1' start reset \
		start start reset 'set time 1' 'set producer x' trigger stop start $'reset\r' start stop |
		grep -E '^(ok|error)' | sed 's/^ok .*/ok/' > said
	diff - said <<- 'END'
		error request there is no request "dance"
		error request nothing may follow start
		error state cannot flush while idle
		error state cannot stop while idle
		error state cannot trigger while idle
		error setting there is no setting "colour"
		error setting --buffer: "1" is not a size from 64K to 1G
		error setting --time: needs a value
		error setting --compress: takes no value
		error setting --source: this service was started with --source none
		error setting --cgroup: /sys/fs/cgroup has no /etc/shadow
		ok
		error setting triggers, --before, --after and --holdoff need --ring SIZE
		ok
		ok
		error state cannot start while recording
		error state cannot reset while recording
		error state only producer can be set while recording
		error setting --producer: this recording has no filter to add to
		error state this recording has no ring
		ok
		error state cannot start while stopped
		ok
		ok
		ok
	END
}

test_garbage_from_a_client_ends_only_its_own_session() {
	serve
	attach a
	head -c 100000 /dev/zero | socat - UNIX-CONNECT:/run/rtmon.sock > said 2> /dev/null || true
	head -c 300000 "$build/bin/rtmond" | socat - UNIX-CONNECT:/run/rtmon.sock > /dev/null 2>&1 || true
	ask "$(printf '%04095d' 0)x" > said
	contains said '^error request a line is longer'
	steps log=10
	stop a
	expect_counts a 10 0
	equal "$(grep -c ended service.txt || true)" 0
}

test_sources_and_programs_are_listed() {
	serve
	cp "$(type -P steps)" $'a\e[1m b'
	launch $'./a\e[1m b' log=1 pause
	rtmon-client --list > said
	contains said '^source=module .*ready=no reason=.*--source none' '^source=user .*ready=yes$' \
		"^pid=$program uid=0 name=a\?\[1m b$"
}

test_a_flush_makes_the_log_complete_up_to_now() {
	serve
	converse
	request start
	steps log=25
	request flush
	expect_counts whole 25 0 2> /dev/null
	request status
	[[ $answer =~ state=recording\ .*\ dropped=0\ .*\ fill=[0-9]+\ waiting=[0-9]+$ ]] || fail "$answer"
}

test_a_producer_is_added_to_a_running_recording() {
	serve
	attach everyone
	converse
	request 'set producer nobody'
	request start
	launch steps log=1 pause log=10
	request 'set producer st*'
	finish
	steps log=100 sleep=100
	request stop
	stop everyone
	expect_counts whole 110 0
	expect_counts everyone 111 0
}
