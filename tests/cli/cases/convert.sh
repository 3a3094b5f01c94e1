# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Logs written anew: copied, joined and redacted.

# Every private text has "secret" in it, and every private number is 0x5ec2e7...
secrets() {
	mklog secrets.rtm <<- 'END'
		fact host secret-host
		fact command secret-command
		fact missing secret-path
		fact of_a_later_version secret
		0 note label label=1 kind=device irq=9 name=secret-device
		0 note task tid=10 pid=10 comm=secret-task state=sleeping
		0 note mapping pid=10 start=0x5ec2e75ec2e7 size=4096 path=/secret/program
		0 note kernel_symbol start=0x5ec2e75ec2e7 size=16 name=secret_function
		0 note stack_block block=1 bytes=0xe7,0xc2,0x5e
		0 cpu0 context tid=0
		1ms cpu0 switch next=10 prev_state=runnable next_prio=50
		2ms cpu0 exec old_tid=10 path=/secret/program
		2.5ms cpu0 rename target=10 comm=secret-name
		3ms cpu0 brief_begin call=1 args=0x5ec2e75ec2e7,0x5ec2e75ec2e7
		3.1ms cpu0 intrentry name=1
		3.2ms cpu0 intrexit name=1
		4ms cpu0 syscall_end nr=1 ret=0x5ec2e75ec2e7
		5ms user10.10 user id=7 qual=0x5ec2e75ec2e7,1,2,3 address=0x5ec2e75ec2e7 cpu=0
		5.1ms user10.10 span_begin name=secret-span cpu=0
		5.2ms user10.10 counter name=secret-counter value=0x5ec2e75ec2e7 cpu=0
		5.3ms user10.10 span_end cpu=0
		6ms cpu0 sigrecv sig=10 handler=0x5ec2e75ec2e7 action=handler
		7ms cpu0 fault address=0x5ec2e75ec2e7 code=0x5ec2e75ec2e7
		8ms cpu0 fork child=11 comm=secret-child
		9ms cpu0 dropped count=5 to_ns=9.5ms
		10ms end
	END
}

count_secrets() {
	LC_ALL=C grep -caP 'secret|\xe7\xc2\x5e' "$1" || true
}

timings() {
	rtview dump --json "$1" | jq -c '[.seq, .ns, .cpu, .tid, .event, .args.duration_ns]'
	rtview stats --json "$1" | jq -c '.cpus, (.threads | map([.tid, .run_ns, .ready_ns]))'
}

test_a_redacted_log_has_the_same_timings_and_nothing_private() {
	secrets
	(($(count_secrets secrets.rtm) > 0))
	rtview convert secrets.rtm -o safe.rtm --redact
	equal "$(count_secrets safe.rtm)" 0
	rtview check safe.rtm
	equal "$(timings safe.rtm)" "$(timings secrets.rtm)"
}

test_what_was_redacted_is_unknown_and_not_zero() {
	secrets
	rtview convert secrets.rtm -o safe.rtm --redact -z
	expect safe 'ev("USER_EVENT")[0] | [.comm, .args.id, .args.qual, .args.address]' '[null, 7, null, null]' \
		'ev("SYSCALL_END")[0].args | [.name, .ret, .error]' '["write", null, null]' \
		'ev("INTRENTRY")[0].args | [.irq, .name]' '[9, null]' \
		'ev("EXEC")[0].args.path' null 'map(.comm) | unique - ["idle"]' '[null]'
	equal "$(rtview dump safe.rtm | grep -c 0x0 || true)" 0
}

test_a_copy_has_the_same_events_and_replaces_no_file() {
	story
	rtview convert story.rtm -o packed.rtm -z
	equal "$(rtview dump packed.rtm)" "$(rtview dump story.rtm)"
	equal "$(stat -c %a packed.rtm)" 600
	refuses 1 'cannot create story.rtm: File exists' rtview convert packed.rtm -o story.rtm
}

test_a_copy_knows_no_more_than_its_original() {
	local at log

	story
	head -c $(($(stat -c %s story.rtm) - 1100)) story.rtm > cut.rtm
	at=$(LC_ALL=C grep -abo bash story.rtm | tail -1)
	printf c | dd of=story.rtm bs=1 seek="${at%:*}" conv=notrunc status=none
	for log in cut story; do
		exits 0 rtview convert $log.rtm -o $log-copy.rtm
		contains said 'cut short|damaged'
		equal "$(rtview stats --json $log-copy.rtm | jq -c '[.events, .cpus[1].task_ns <= 7e6]')" \
			"$(rtview stats --json $log.rtm | jq -c '[.events, true]')"
	done
}

test_logs_that_are_not_one_recordings_do_not_open_together() {
	story
	refuses 1 'the same events' rtview dump story.rtm story.rtm
	rtmond --source none -q -t 0.01 -o other.rtm
	refuses 1 'different recordings' rtview dump story.rtm other.rtm
}
