# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154,SC2016 # checks.sh sets these; inner shells have their own
# Readers that do not read, and what rtmond says of a loss.  A hang fails a test.

# stall NAME: makes a FIFO that is open, at descriptor 9, and full.
stall() {
	mkfifo "$1"
	exec 9<> "$1"
	dd if=/dev/zero of="$1" bs=4096 oflag=nonblock 2> /dev/null || true
}

# ends_with STATUS NAME
ends_with() {
	local status=0

	wait "${recorder[$2]}" || status=$?
	((status == $1)) || fail "status $status, not $1:" "$(< "$2.txt")"
}

catches_signals() {
	[[ $(readlink "/proc/$1/fd"/*) == *signalfd* ]]
}

test_a_stalled_pipe_does_not_keep_rtmond_from_stopping() {
	local how

	for how in INT TERM HUP time; do
		stall $how.fifo
		# shellcheck disable=SC2046 # two words, or none
		start $how -o $how.fifo $([[ $how != time ]] || echo -t 2)
	done
	# More than the backlog takes, so that the drain itself waits.
	RTMON_POOL_SIZE=64M steps paced=300
	for how in INT TERM HUP; do kill -$how "${recorder[$how]}"; done
	for how in INT TERM HUP time; do
		ends_with 1 $how
		contains $how.txt 'has stalled, so the log is cut'
	done
}

test_a_fifo_that_nobody_opens_does_not_either() {
	local how

	mkfifo log
	for how in time INT TERM HUP; do
		# shellcheck disable=SC2046 # two words, or none
		rtmond --source none -o log $([[ $how != time ]] || echo -t 0.1) -- touch ran 2> $how.txt &
		recorder["$how"]=$!
		[[ $how == time ]] || { await catches_signals $! && kill -$how $!; }
	done
	for how in INT TERM HUP time; do
		ends_with 125 $how
		contains $how.txt 'nothing reads log'
	done
	[[ ! -e ran ]]
}

test_a_reader_that_comes_late_gets_the_whole_log() {
	mkfifo log
	logging 100000 -o log 2> said &
	sleep 0.3
	{ sleep 1 && cat; } < log > late.rtm
	wait $!
	holds late.rtm 100000
}

test_a_stalled_standard_error_does_not_stop_the_recording() {
	exits 0 logging 3 -o a.rtm
	stall a.txt
	start a
	steps log=5
	stop a
	holds a.rtm 5
}

test_the_advice_on_a_full_pool_is_not_about_buffers() {
	RTMON_POOL_SIZE=128K exits 0 logging 3000000
	contains said RTMON_POOL_SIZE
	! grep -e ' -b' said
}

test_the_advice_says_that_rtmond_was_stopped() {
	start a
	RTMON_POOL_SIZE=128K launch steps log=1 pause log=20000 pause
	freeze a
	resume
	sleep 0.5
	stop a
	contains a.txt 'lost while rtmond was stopped by a signal'
}

test_the_advice_blames_a_slow_reader() {
	stall log
	exec 8< log 9>&-
	start a -o log
	steps paced=1500 sleep=500
	cat <&8 > /dev/null &
	kill -TERM "${recorder[a]}"
	ends_with 0 a
	contains a.txt "lost while rtmond waited .* for the log's disk or reader"
}

test_one_signal_does_not_cut_a_reader_that_is_reading() {
	mkfifo log
	(until ! dd bs=4096 count=4 status=none of=piece || [[ ! -s piece ]]; do
		cat piece
		[[ -e hurry ]] || sleep 0.1
	done < log > a.rtm) &
	start a -o log -t 0.5
	steps log=30000
	sleep 1.2
	kill -TERM "${recorder[a]}"
	sleep 0.3
	touch hurry
	ends_with 0 a
	wait
	rtview check a.rtm
}

# A terminal with a little room takes the start of a line, and blocks on the rest.
test_a_terminal_that_is_not_read_does_not_stop_the_recording() {
	local name

	name=$(printf 'a%.0s' {1..200})
	socat -u 'OPEN:/dev/null,ignoreeof' PTY,link=terminal &
	await test -e terminal
	rtmond --source none -o "$name.rtm" --rotate-size 64K --keep 1 -- \
		sh -c 'head -c 1000000 /dev/zero >&2 & steps paced=300; kill $!' 2> terminal
}
