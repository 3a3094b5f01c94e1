# SPDX-License-Identifier: MIT
# Signals from their sending to their handler's return, and the symbols of both.

in_guest() {
	record signals -- signals
}

check_send_receive_handler_return() {
	expect signals 'phase("handled") | by(fact.main) | map(.event | select(test("SIG|USER")))' \
		'[range(100) | "TSTAMP_" + ("EV_SIGSEND", "EV_SIGRECV", "USER_EVENT", "EV_SIGRETURN")]'
}

check_their_fields() {
	expect signals \
		'phase("handled") | ev("SIGSEND") | by(fact.main) | distinct(.args)' \
		'[{sig: 10, target: fact.main, result: "queued", group: false, by: "task"}]' \
		'phase("handled") | ev("SIGRECV") | distinct(.args | [.sig, (.handler | number), .action])' \
		'[[10, fact.handler, "handler"]]' \
		'phase("handled") | ev("USER_EVENT") | distinct(.args | [.id, .qual])' \
		'[[7, ["0xa", "0x2", "0x3", "0xffffffffffffffff"]]]'
}

check_an_ignored_signal_is_not_received() {
	expect signals 'phase("ignored") | ev("SIGSEND") | map(.args.result)' '["ignored"]' \
		'phase("ignored") | ev("SIGRECV") | length' 0
}

check_three_sent_are_one_received() {
	expect signals 'phase("merged") | ev("SIGSEND") | map(.args | [.result, .group])' \
		'[["queued", true], ["already_pending", true], ["already_pending", true]]' \
		'phase("merged") | ev("SIGRECV") | length' 1
}

check_a_timer_is_not_the_task_that_it_interrupts() {
	expect signals 'phase("timer") | ev("SIGSEND") | map(.args | [.sig, .target, .by != "task"])' \
		'[[14, fact.main, true]]'
}

check_handler_and_caller_have_symbols() {
	rtview dump signals.rtm > signals.txt
	contains signals.txt \
		'TSTAMP_EV_SIGRECV +[0-9.]+S\[[0-9]\] signals.*signal SIGUSR1 \(handler .*on_signal' \
		'TSTAMP_USER_EVENT .* from .*on_signal\+0x'
}
