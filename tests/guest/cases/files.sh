# SPDX-License-Identifier: MIT
# The log as a file: its owner, its predecessor, and recordings that end badly.

holds_signals() {
	(($(rtview dump "$1" 2> /dev/null | grep -c "SIGRECV.*SIGUSR1") == 101))
}

in_guest() {
	record private -- true
	SUDO_UID=1234 SUDO_GID=567 record sudo -- true
	stat -c '%n %a %u:%g' private.rtm sudo.rtm > owners

	record again -- flood 11
	record again -- flood 22
	cp again.rtm.old older.rtm

	record split -O -- true
	record split -O -p 0 -- true 2> split.said
	echo split-cpu* > split.files
	cp split-cpu0.rtm split-cpu0-copy.rtm
	record split -O -p 0,2 --overwrite -- true 2>> split.said

	record timed -t 0.2
	set -m # else a background job ignores SIGINT
	start interrupted 2> summary
	kill -INT "$recorder"
	wait "$recorder"
	set +m

	start killed.cut -m signal
	probes > probes_while_recording
	signals > /dev/null
	await holds_signals killed.cut.rtm
	kill -KILL "$recorder"
	wait "$recorder" || true
	await no_probes

	mkdir /small
	mount -t tmpfs -o size=256K tmpfs /small
	flood 1000000000 &
	attempt full rtmond -o /small/full.cut.rtm
	kill $!
	cp /small/full.cut.rtm .
	umount /small
}

check_the_log_is_private_and_its_users() {
	contains owners '^private.rtm 600 0:0$' '^sudo.rtm 600 1234:567$'
}

check_an_older_log_is_kept() {
	expect older 'having({sig: 28}) | length' 11
	expect again 'having({sig: 28}) | length' 22
}

check_no_older_cpus_file_is_merged_in() {
	contains split.files '^split-cpu0.rtm split-cpu0.rtm.old split-cpu1.rtm.old split-cpu2.rtm.old$'
	contains split.said 'rtview split-cpu\*.rtm$' 'rtview split-cpu0.rtm split-cpu2.rtm$'
}

check_ctrl_c_ends_with_a_summary() {
	contains summary '[0-9] events' 'rtview interrupted.rtm'
}

is_readable_but_cut() {
	rtview dump "$1" 2> warning > /dev/null
	contains warning "$1"
	! rtview check "$1"
}

check_kill_9_leaves_a_log_and_no_probe() {
	contains probes_while_recording '^[1-9]'
	expect killed.cut 'ev("SIGRECV") | having({sig: 10}) | length' 101
	is_readable_but_cut killed.cut.rtm
}

check_a_full_disk_leaves_a_log_and_no_probe() {
	contains full.said 'full.cut.rtm.*No space left' '^status 1$'
	expect full.cut 'ev("SIGSEND") | length > 1000' true
	is_readable_but_cut full.cut.rtm
}
