# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# A frame scheduler's log whose every figure is known, as a script for mklog.
#
# Frames of 10 ms begin at 10 ms on CPU 0, two to a major frame.  In each, pilot
# works for 2 ms; in minor frame 1, engine then works for 3.  Frame 5 is overrun:
# a hog keeps engine off the CPU.  Times are microseconds.

frames_say() {
	echo "$1us user10.$2 $3 cpu=0 ${*:4}"
}

# frames_switch TIME TID PRIO STATE
frames_switch() {
	echo "$1us cpu0 switch next=$2 next_prio=$3 next_policy=fifo prev_state=$4 prev_prio=255"
}

# frames_job FROM TO TID FIELDS...
frames_job() {
	frames_switch "$1" "$3" 11 sleeping
	frames_say $(($1 + 1)) "$3" dispatch "${@:4}"
	frames_say "$2" "$3" yield "${@:4}"
}

frames_frame() {
	local at=$((10000 * ($1 + 1))) minor=$(($1 % 2))
	local fields="frame=$1 minor=$minor"

	frames_switch $((at - 50)) 11 10 preempted
	(($1 != 6)) || frames_say $((at - 10)) 11 overrun frame=5 minor=1 target=13 count=1
	((minor)) || frames_say $((at - 1)) 11 major major=$(($1 / 2)) minors=2
	frames_say $at 11 minor "$fields" due=$((1 + minor)) period_ns=10ms late_ns=50us
	echo "$((at + 10))us cpu0 waking target=12 prio=11"
	((!minor)) || echo "$((at + 20))us cpu0 waking target=13 prio=11"
	frames_job $((at + 100)) $((at + 2000)) 12 "$fields"
	if (($1 == 5)); then
		frames_switch $((at + 2100)) 13 11 sleeping
		frames_say $((at + 2101)) 13 dispatch "$fields"
		frames_switch $((at + 3000)) 20 1 preempted
		return
	fi
	((!minor)) || frames_job $((at + 2100)) $((at + 5000)) 13 "$fields"
	echo "$((at + 2010 + 3000 * minor))us cpu0 switch next=0 next_prio=121 prev_prio=11 prev_state=sleeping"
}

scene_frames() {
	local frame task parts

	for task in 10:10:sim 11:10:frs/0 12:10:pilot 13:10:engine 20:20:hog; do
		IFS=: read -ra parts <<< "$task"
		echo "0 note task tid=${parts[0]} ns_tid=${parts[0]} pid=${parts[1]} comm=${parts[2]} state=sleeping"
	done
	echo 0 cpu0 context tid=0
	for frame in {0..9}; do
		frames_frame "$frame"
	done
	frames_say 110000 11 frames_halt cause=destroy
	echo 120ms end
}
