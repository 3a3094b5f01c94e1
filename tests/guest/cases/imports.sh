# SPDX-License-Identifier: MIT
# One run of ftrace, in every form that the kernel and trace-cmd give it.

programs=trace-cmd
tracing=/sys/kernel/tracing

# print_with NAME OPTION: the kernel's text, with one of its options changed.
print_with() {
	local undo=no$2

	echo "$2" > $tracing/trace_options
	cat $tracing/trace > "$1.txt"
	echo "${undo#nono}" > $tracing/trace_options
}

in_guest() {
	echo 4096 > $tracing/buffer_size_kb
	echo 0 > $tracing/tracing_on
	# An earlier case may have left events, and a count of overruns.
	echo > $tracing/trace
	echo record-tgid > $tracing/trace_options
	echo sched_{switch,waking,wakeup,wakeup_new,migrate_task,pi_setprio} \
		sched_process_{fork,exec,exit} task_{newtask,rename} signal_{generate,deliver} \
		{irq_handler,softirq}_{entry,exit} sys_{enter,exit} \
		hrtimer_{start,expire_entry} cpu_idle block_{getrq,rq_issue,rq_complete} \
		net_dev_start_xmit netif_receive_skb napi_poll tcp_retransmit_skb > $tracing/set_event
	! is_x86 || echo {local_timer,reschedule}_{entry,exit} >> $tracing/set_event
	echo 1 > $tracing/tracing_on
	printf %s "B|$$|outer" > $tracing/trace_marker
	printf %s "C|$$|depth|-7" > $tracing/trace_marker
	signals > /dev/null
	inherit > /dev/null
	packets > /dev/null
	dd if=/dev/vdb of=/dev/null count=5 iflag=direct
	printf E > $tracing/trace_marker
	echo 0 > $tracing/tracing_on

	print_with tgid record-tgid
	cat $tracing/trace > plain.txt
	print_with flagless noirq-info
	trace-cmd extract -o extracted.dat
	echo > $tracing/set_event
	echo 4 > $tracing/buffer_size_kb
	echo 1 > $tracing/tracing_on
	record none --source none -- true
}

# Makes trace-cmd's other forms, once.  Each would take the guest seconds.
convert_extracted() {
	[[ ! -e latency.txt ]] || return 0
	# The host may have plugins that reword events, which -N leaves out.
	convert_as_nobody extracted.dat '
		trace-cmd convert --file-version 6 -i extracted.dat -o six.dat
		trace-cmd convert --file-version 7 --compression zstd -i extracted.dat -o seven.dat
		trace-cmd report -N six.dat > report.txt
		trace-cmd report -N -l -t six.dat > latency.txt
		trace-cmd report -w --ts-diff six.dat > plugins.txt'
}

# Text rounds times, and does not always have the flags or the pid.
events_of() {
	rtview dump --json "$1" 2> "$1.said" | jq -cs 'sort_by(.cpu)[]
		| .args |= del(.by, .late_ns, .duration_ns, .latency_ns, .fields)
		| [.cpu, .tid, .event, .args]'
	[[ ! -s $1.said ]] || fail "$(< "$1.said")"
}

check_every_line_is_an_event() {
	rtview stats --json plain.txt > stats
	jq -e --argjson lines "$(grep -vc '^#' plain.txt)" \
		--argjson switches "$(grep -c ' sched_switch: ' plain.txt)" \
		'.events == $lines and .by_event.TSTAMP_EV_SWITCH == $switches' stats
	contains stats _{BOOST,FORK,EXEC,SIGRECV,TIMER,SYSCALL_END,DISK_DONE,NET_POLL,TCP_RETRANSMIT}'"' \
		_USER_{SPAN_BEGIN,SPAN_END,COUNTER}'":1[,}]'
}

check_every_form_gives_the_same_events() {
	local form

	convert_extracted
	events_of plain.txt > plain.events
	for form in {tgid,flagless,report,latency}.txt {six,seven}.dat; do
		events_of "$form" > "$form.events"
		diff plain.events "$form.events" > differences || fail "$form:" "$(head differences)"
	done
}

# The plugin for switches has no R+, and may swap X and Z.
check_the_plugins_wording_gives_the_same_events() {
	local form

	convert_extracted
	for form in six.dat plugins.txt; do
		events_of $form | sed 's/"preempted"/"runnable"/; s/"zombie"/"dead"/' > $form.loose
	done
	diff six.dat.loose plugins.txt.loose > differences || fail "$(head differences)"
}

check_a_trace_dat_comes_down_a_pipe() {
	convert_extracted
	rtview dump seven.dat > direct
	gzip < seven.dat | rtview dump - | cmp - direct
}

# It is read in part, with a warning, or is refused by name.
check_a_cut_trace_dat_says_so() {
	local whole size kept status

	convert_extracted
	for whole in six.dat seven.dat; do
		size=$(stat -c %s $whole)
		for kept in 12 1000 $((size / 2)) $((size - 70000)) $((size - 5000)); do
			head -c $kept $whole > cut.dat
			status=0
			rtview check cut.dat > said 2>&1 || status=$?
			((status == 1)) || fail "status $status at $kept bytes of $whole"
			contains said 'cut short'
		done
	done
}
