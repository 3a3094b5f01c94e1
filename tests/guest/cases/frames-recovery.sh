# SPDX-License-Identifier: MIT
# shellcheck disable=SC2016 # for jq
# The frame scheduler's recovery, time bases and slaves, and each way to die.

# shellcheck source=tests/guest/frames.sh
. "$(dirname "${BASH_SOURCE[0]}")/../frames.sh"

# An extension that only the next frs_userintr ends.
long=1000000000

policies() {
	local policy

	script inject "$both" 'master=2 recover=inject,1 plan=B,sb add=A,0 add=B,0 add=A,1 go
		see=AaB spinning=B tick see=Aa spinning=B free=B see=b tick see=Aa tick see=AaB
		tick see=Aa signals=0,0 destroy' \
		'16 17.0 2A 3A 2B 9B 11 17.0 2A 3A 2B 3B 17.1 2A 3A 16 17.0 2A 3A 2B 9B 11 17.0 2A 3A
		 destroy'
	for policy in stretch:12 steal:13; do
		script "${policy%:*}" "$both" "master=2 recover=${policy%:*},2,$long plan=A,s
			add=A,0 add=B,1 go see=A spinning=A tick spinning=A tick spinning=A free=A see=a
			tick see=Bb signals=0,0 counts=A,0,2,0 destroy" \
			"16 17.0 2A 9A ${policy#*:} 9A ${policy#*:} 3A 17.1 2B 3B destroy"
		script "${policy%:*}-runs-out" "$both" "master=2 recover=${policy%:*},2,1000 plan=A,b
			add=A,0 go see=A tick ended ordinary=A free=A gone=A" \
			"16 17.0 2A 9A ${policy#*:} 9A ${policy#*:} 9A 10 14 4A errors"
	done
	script too-many-overruns "$both" 'master=1 recover=inject,1 plan=A,s add=A,0 add=B,0,u go
		see=A spinning=A tick spinning=A tick ended signals=1,0 counts=A,0,2,0 ordinary=A
		free=A gone=AB destroy' \
		'16 17.0 2A 9A 11 17.0 2A 9A 10 14 4A errors'
	script too-many-underruns "$both" 'master=1 recover=none,1 plan=A,b add=A,0,o go see=A
		tick see= tick see= tick ended signals=0,2 free=A gone=A' \
		'16 17.0 2A 16 17.0 8A 16 17.0 8A 14 errors'
}

slaves() {
	script together "$both" 'master=2,1 add=A,0 slave add=B,0 add=C,1 join=ABC start=0 see=,
		start=1 see=Aa,Bb tick see=,Cc stop tick see=, resume see=Aa,Bb destroy gone=ABC' \
		'16 17.0 2A 3A 17.1 stop 16 17.0 2A 3A destroy' \
		'16 17.0 2B 3B 17.1 2C 3C stop 16 17.0 2B 3B destroy'
	script recovering-together "$both" 'master=2,1 add=A,0 slave recover=inject,1 plan=B,b
		add=B,0 go see=Aa,B tick see=Aa, tick ended free=B gone=AB' \
		'16 17.0 2A 3A 17.0 2A 3A errors' \
		'16 17.0 2B 9B 11 17.0 8B 14 errors'
}

time_bases() {
	script eventfd "$both" 'device=eventfd master=2 add=A,0 add=B,1 go see= tick see=Aa
		tick see=Bb destroy' \
		'16 17.0 2A 3A 17.1 2B 3B destroy'
	script pipe threads 'device=pipe master=2 add=A,0 add=B,1 go tick see=Aa tick see=Bb
		unplug gone=AB' \
		'16 17.0 2A 3A 17.1 2B 3B time_base'
	script timer "$both" 'timer=20000 master=3,1 add=A,0,uo add=B,2,uo slave add=C,1,uo
		go until=40 destroy gone=ABC'
	script timer-stretch "$both" 'timer=50000 master=1 recover=stretch,1000000,7001 plan=A,b
		add=A,0 go extended=A free=A off-beat=50000 destroy'
	script timer-steal "$both" 'timer=50000 master=1 recover=steal,1000000,7001 plan=A,b
		add=A,0 go extended=A free=A on-beat=50000 destroy'
	script timer-alone "$both" 'timer=30000 master=2 add=A,0,uo add=B,0,uo add=C,1,uo add=A,1,uo
		go until=80 stop resume more=8 destroy gone=ABC'
	script first-is-removed "$both" 'timer=30000 master=1 add=A,0,uo add=B,0,uo go until=8
		remove=A,0 gone=A more=4 destroy'
	script first-is-killed processes 'timer=30000 master=1 add=A,0,uo add=B,0,uo go until=8
		kill=A more=4 queue=0,B destroy'
	script timer-overrun "$both" 'timer=30000 master=2 plan=A,yyys add=A,0 add=B,1 go
		until=7 spinning=A next next next free=A more=8 destroy'
}

deaths() {
	script activity-exits threads 'master=1 plan=A,x add=A,0 add=B,0 go see=ABb queue=0,B
		tick see=Bb signals=0,0 destroy'
	script activity-execs processes 'master=1 plan=A,e add=A,0 add=B,0,b go see=ABb
		ordinary=A queue=0,B destroy'
	script activity-destroys "$both" 'master=1 plan=A,d add=A,0 add=B,0 go gone=AB see=Aa' \
		'16 17.0 2A destroy'
	script killed-at-work processes 'master=1 plan=A,s add=A,0 add=B,0,b go see=A kill=A see=Bb
		tick see=Bb signals=0,0 destroy' \
		'16 17.0 2A died 2B 3B 16 17.0 2B 3B destroy'
	script killed-before-a-tick processes 'master=1 plan=A,b add=A,0 add=B,0 go see=ABb kill=A
		tick see=Bb signals=0,0 destroy' \
		'16 17.0 2A 2B 3B died 16 17.0 2B 3B destroy'
	script killed-before-joining processes 'master=1 add=A,0 add=B,0 join=B start kill=A
		see=Bb destroy' \
		'died 16 17.0 2B 3B destroy'
	script controller-killed processes 'process master=2 plan=A,s plan=C,s add=A,0 add=B,1
		add=C,1 add=D,1 go see=A spinning=A tick see=BbC spinning=C die
		ordinary=AC free=A free=C gone=ABCD master=1 destroy'
	script controller-killed-early processes 'process master=1 add=A,0 join=A see= die gone=A'
	script controller-exits "$both" 'thread master=1 add=A,0 go see=Aa die gone=A ended' \
		'16 17.0 2A 3A death'
	script slave-killed processes 'master=1,1 add=A,0 process slave add=B,0 go see=Aa,Bb die
		gone=AB ended'
}

scripts() {
	policies
	slaves
	time_bases
	deaths
}

check_a_slave_is_interrupted_at_level_9() {
	expect scripts 'phase("together") | ev("INTRENTRY") | tally([.cpu, .args.level])' \
		'[[[1, 1], 4], [[1, 5], 2], [[2, 5], 3], [[2, 9], 4]]'
}

# A destroy may come between the master's frame and the slave's.
check_a_timer_keeps_master_and_slave_in_step() {
	expect scripts 'phase("timer") | ev("START_MINOR") | [on(1), on(2)]
		| map(.[:18] | map([.args.frame, .args.minor]))' '[range(2) | [range(18) | [., . % 3]]]' \
		'phase("timer") | ev("DISPATCH") | distinct([.comm, .args.minor])' \
		'[["A", 0], ["B", 2], ["C", 1]]'
}

check_a_timer_extends_frames() {
	expect scripts 'phase("timer-stretch") | ev("STRETCHFRAME") | distinct(.args.extra_ns)' '[7001000]' \
		'phase("timer-steal") | ev("STEALFRAME") | distinct(.args.extra_ns)' '[7001000]'
}

# Whoever begins a frame, and however late, it dispatches in the queue's order.
check_an_activity_may_begin_a_frame_itself() {
	expect scripts 'phase("timer-alone") | ev("START_MINOR") | any(.comm == "A" or .comm == "C")' true \
		'phase("timer-alone") | ev("START_MINOR") | map(.args.frame) == [range(length)]' true \
		'phase("timer-alone") | ev("DISPATCH") | group_by(.args.frame)
		 | all((map(.comm) | add) as $ran | ["AB", "CA"][.[0].args.minor] | startswith($ran))' true \
		'phase("timer-overrun") | ev("DETECTED_OVERRUN") | any(.args.minor == 0)' true
}
