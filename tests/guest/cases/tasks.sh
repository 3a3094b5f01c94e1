# SPDX-License-Identifier: MIT
# Tasks' births, names and deaths, with and without the task class.

rename() {
	(printf %b "$1" > /proc/self/comm && kill -WINCH $BASHPID)
}

in_guest() {
	record life -- lifecycle
	record untasked -m signal,user -- threads
	record signals_only -m signal,user -- signals

	start names
	rename 'a b pid=1 ==> x'
	rename '\e[2J\e]0;x\a"'
	rename 'bad\xff\xc3'
	rename 'far-too-long-for-the-kernel'
	for name in first second; do
		echo 4999 > /proc/sys/kernel/ns_last_pid
		rename $name
	done
	stop
}

check_processes_and_their_codes() {
	expect life \
		'phase("processes") | ev("FORK") | by(fact.main) | tally(.args.thread)' '[[false, 20]]' \
		'phase("processes") | ev("EXIT") | map(select(.tid > fact.main)
		 | [.tid, .args.code, .args.signal])' \
		'phase("processes") | ev("FORK") | by(fact.main) | to_entries
		 | map([.value.args.child, .key, null])'
}

check_threads_and_their_names() {
	expect life \
		'phase("threads") | ev("FORK") | by(fact.main) | tally(.args.thread)' '[[true, 10]]' \
		'ev("RENAME") | having({comm: "worker"}) | tally([.pid, .tid == .args.target])' \
		'[[[fact.main, true], 10]]' \
		'ev("EXIT") | map(select(.comm == "worker")) | tally(.pid)' '[[fact.main, 10]]'
}

check_death_by_a_signal() {
	expect life 'ev("EXIT") | by(fact.killed) | map(.args | [.code, .signal])' '[[null, 15]]'
}

check_exec_from_a_thread() {
	expect life \
		'phase("exec") | ev("EXEC") | map([.tid, .pid, .comm, .args.old_tid, .args.path])' \
		'[[fact.exec_leader, fact.exec_leader, "true", fact.exec_thread, "/busybox/true"]]' \
		'phase("exec") | ev("EXIT") | map(select(.tid > fact.main)) | map([.tid, .comm])' \
		'[[fact.exec_leader, "lifecycle"], [fact.exec_leader, "true"]]'
}

check_migrations() {
	expect life 'phase("migrate") | ev("MIGRATE") | having({target: fact.main})
		| map(.args | [.from_cpu, .to_cpu])' '[range(5) | [0, 1], [1, 0]]'
}

check_the_task_is_right_without_its_class() {
	expect signals_only 'ev("SWITCH") | length' 0 \
		'ev("SIGRECV") | having({sig: 10}) | tally([.tid, .pid, .comm])' \
		'[[[fact.main, fact.main, "signals"], 101]]'
	expect untasked 'ev("USER_EVENT") | tally(.tid == (.args.qual[0] | number))' '[[true, 400]]'
}

check_hostile_names_stay_text() {
	expect names 'ev("SIGSEND") | having({sig: 28}) | map(.comm)[:4]' \
		'["a b pid=1 ==> x", "\u001b[2J\u001b]0;x\u0007\"", "bad\ufffd\ufffd", "far-too-long-fo"]'
	{ rtview dump names.rtm && rtview stats --all names.rtm; } > names.txt
	contains names.txt 'a b pid=1 ==> x'
	iconv -f UTF-8 names.txt > /dev/null
	! grep -a '[[:cntrl:]]' names.txt
}

check_a_reused_tid_is_two_tasks() {
	expect names 'ev("SIGSEND") | having({sig: 28}) | by(5000) | map(.comm)' '["first", "second"]'
	rtview stats --json names.rtm |
		jq -e '[.threads[] | select(.tid == 5000) | .comm] | sort == ["first", "second"]'
}
