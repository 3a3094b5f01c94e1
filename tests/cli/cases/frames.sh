# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top
# stats and why, on a frame scheduler's log whose every figure is known.

# shellcheck source=tests/screen/frames-scene.sh
. "$top/tests/screen/frames-scene.sh"

# answers FILTER VALUE COMMAND [OPTION...]
answers() {
	rtview "${@:3}" --json frames.rtm > answer
	equal "$(jq -c "$1" answer)" "$(jq -nc "$2")"
}

# frames_with SED-SCRIPT: the scene, edited.
frames_with() {
	scene_frames | sed -E "$1" | mklog frames.rtm
}

test_stats_gives_each_frames_use_and_slack() {
	frames_with ''
	answers '.frames | map([.cpu, .minor, .count, .overruns, .median_ns, .median_use_ns,
		.max_use_ns, .median_slack_ns, .min_slack_ns, .min_slack_at_ns, .use_ns, .slack_ns])' \
		'[[0, 0, 5, 0, 1e7, 2e6, 2e6, 8e6, 8e6, 1e7, 1e7, 4e7],
		  [0, 1, 5, 1, 1e7, 5e6, 1e7, 5e6, 0, 6e7, 3e7, 2e7]]' stats
	answers '.activities | map([.comm, .count, .median_ns])' \
		'[["engine", 4, 2899000], ["pilot", 10, 1899000]]' stats
	answers '.frames | map([.minor, .count, .use_ns])' '[[1, 1, 5e6]]' stats --from 0.025 --to 0.035
	rtview stats frames.rtm > said
	contains said '^1 on CPU 0 +5 +1 +0 +10.0 ms +60.0% +5.00 ms +10.0 ms +5.00 ms +0 ns +0.060000$'
}

test_no_frame_is_measured_across_a_loss() {
	frames_with '/^22000us/i 21ms user10.12 dropped count=3 to_ns=35ms source=process'
	answers '.frames | map(.count)' '[4, 4]' stats
}

test_the_frame_schedulers_interrupts_count_with_the_kernels() {
	frames_with '/^22000us/i 21ms user10.12 frame_intrentry cpu=0 level=5\n21ms cpu0 intrentry'
	answers '.by_event.TSTAMP_EV_INTRENTRY' 2 stats
}

test_why_takes_the_overrun_frame_as_its_cycle() {
	frames_with ''
	answers '[.thread.comm, .from_ns, .to_ns, .frame, .cause, .culprit.comm, .median_ns]' \
		'["engine", 6e7, 69990000, {cpu: 0, frame: 5, minor: 1, error: "overrun"}, "preempted", "hog", 5e6]' why
	answers '[.unusual, .frame.error, .to_ns - .from_ns]' '[false, null, 2e6]' why --thread pilot
	rtview why frames.rtm > said
	contains said '^engine 13 overran minor frame 1 \(9.99 ms at 0.060000 s\).* behind hog 20' \
		'It overran 1 and underran 0'
}

test_an_overrun_outranks_a_longer_frame() {
	frames_with '/^110000us/s/110000/119000/; /^105000us/s/105000/118000/; /^105010us/s/105010/118010/'
	answers '[.frame.frame, .next_worst[0].frame.frame]' '[5, 9]' why --worst 2
}

test_a_frame_that_began_late_counts_from_when_it_was_due() {
	frames_with '/ minor cpu=0 frame=5 /s/late_ns=50us/late_ns=4ms/'
	answers '[.from_ns, .to_ns]' '[56e6, 69990000]' why
}

test_an_extended_frame_is_one_cycle() {
	frames_with '/ overrun /s/$/ recovery=stretch/'
	answers '[.from_ns, .to_ns, .frame.error]' '[6e7, 7e7, "overrun"]' why
}

test_an_underrun_is_a_cycle_too() {
	frames_with 's/ overrun / underrun /; /^62101us/d'
	answers '[.thread.comm, .from_ns, .frame.error]' '["engine", 6e7, "underrun"]' why
	answers '.frames | map(.underruns)' '[0, 1]' stats
}

test_why_does_not_rank_the_dispatcher() {
	frames_with 's/^([0-9]+us cpu0) switch next=11 .*/\1 waking target=11 prio=10\n&/'
	answers '.threads | map(.comm)' '["engine", "pilot"]' why
	answers '.threads | map(.comm)' '["frs/0"]' why --thread frs/0
}

test_gate_fails_an_overrun_frame_whatever_its_length() {
	frames_with ''
	exits 1 rtview gate frames.rtm --thread engine --deadline 1s
	contains out '^FAIL: engine 13 overran or underran 1 of its frames'
	exits 0 rtview gate frames.rtm --thread pilot --deadline 1s
}
