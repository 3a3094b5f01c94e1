# SPDX-License-Identifier: MIT
# The same run, seen by ftrace and by rtmon, event for event.

tracing=/sys/kernel/tracing

in_guest() {
	echo 8192 > $tracing/buffer_size_kb
	echo sched_{switch,waking,wakeup_new,migrate_task,pi_setprio} \
		sched_process_{fork,exec,exit} task_rename signal_{generate,deliver} \
		{irq_handler,softirq}_{entry,exit} hrtimer_expire_entry cpu_idle > $tracing/set_event
	! is_x86 ||
		echo {local_timer,reschedule,call_function{,_single}}_{entry,exit} >> $tracing/set_event
	start both
	tour 'pingpong 300; lifecycle; signals; inherit; dd if=/dev/vdb of=/dev/null count=200' |
		grep tour > both.facts
	stop
	echo 0 > $tracing/tracing_on
	cat $tracing/trace > ftrace.txt
	echo > $tracing/set_event
	echo 4 > $tracing/buffer_size_kb
	echo 1 > $tracing/tracing_on
}

# Both of these print lines of CPU, TID, KIND and arguments.
from_ftrace() {
	sed -En 's/^.*-([0-9]+) +\[00(.)\] [^ ]+ +[0-9.]+: /\2 \1 /p' ftrace.txt | sed -En '
		s/ sched_switch: .* next_pid=([0-9]+).*/ switch \1/p
		s/ sched_wak(ing|eup_new): .* pid=([0-9]+).*/ waking \2/p
		s/ sched_migrate_task: .* pid=([0-9]+) .*_cpu=(.) dest_cpu=(.)/ migrate \1 \2 \3/p
		s/ sched_pi_setprio: .* pid=([0-9]+).*/ boost \1/p
		s/ sched_process_fork: .* child_pid=/ fork /p
		s/ sched_process_exec: filename=([^ ]+).*/ exec \1/p
		s/ sched_process_exit: .*/ exit/p
		s/ task_rename: .* newcomm=(.*) oom.*/ rename \1/p
		s/ signal_generate: sig=([0-9]+) .* pid=([0-9]+).*/ sigsend \1 \2/p
		s/ signal_deliver: sig=([0-9]+).*/ sigrecv \1/p
		s/ irq_handler_(entry|exit): irq=([0-9]+).*/ \1 irq \2/p
		s/ softirq_(entry|exit): vec=(.).*/ \1 softirq \2/p
		s/ local_timer_(entry|exit): vector=/ \1 tick /p
		s/ (reschedule|call_function[a-z_]*)_(entry|exit): vector=/ \2 ipi /p
		s/ hrtimer_expire_entry: .*function=([a-z_0-9]+).*/ timer \1/p
		s/ cpu_idle: state=4294967295.*/ idle_exit/p
		s/ cpu_idle: .*/ idle_enter/p'
}

from_rtmon() {
	query both '.[] | (.event[10:] | ascii_downcase) as $kind | [.cpu, .tid] + (.args |
		if $kind == "switch" then [$kind, .next]
		elif $kind == "waking" or $kind == "boost" then [$kind, .target]
		elif $kind == "migrate" then [$kind, .target, .from_cpu, .to_cpu]
		elif $kind == "fork" then [$kind, .child]
		elif $kind == "exec" then [$kind, .path]
		elif $kind == "rename" then [$kind, .comm]
		elif $kind == "sigsend" then [$kind, .sig, .target]
		elif $kind == "sigrecv" then [$kind, .sig]
		elif $kind == "timer" then [$kind, .function]
		elif $kind == "exit" or $kind == "idle_enter" or $kind == "idle_exit" then [$kind]
		elif (.kind | IN("device", "softirq", "tick", "ipi")) and .name != "irq_work" then
			[if $kind == "intrexit" then "exit" else "entry" end]
			+ if .irq then ["irq", .irq] else [.kind, .vector] end
		else empty end) | map(tostring) | join(" ")' -r
}

# Keeps what lies between each CPU's first and last switch to the task $1.  An
# interrupt can come between two tracers' probes, so order is not compared.
during() {
	awk -v tour="$1" '
		{ line[NR] = $0; cpu[NR] = $1 }
		$3 == "switch" && $4 == tour { if (!first[$1]) first[$1] = NR; last[$1] = NR }
		END {
			for (i = 1; i <= NR; i++)
				if (i > first[cpu[i]] && i <= last[cpu[i]])
					print line[i]
		}' | sort | uniq -c
}

check_both_saw_the_same() {
	local tour

	tour=$(jq .tour both.facts)
	from_ftrace | during "$tour" > ftrace.counts
	from_rtmon | during "$tour" > rtmon.counts
	contains ftrace.counts ' '{switch,waking,migrate,boost,fork,exec,rename,sigsend,sigrecv,timer}' ' \
		' entry '{irq,softirq} ' exit$' idle_enter
	! is_x86 || contains ftrace.counts ' entry '{tick,ipi}
	diff ftrace.counts rtmon.counts | head -30
}
