# SPDX-License-Identifier: MIT
# The frame scheduler's order, disciplines and queues, stepped by frs_userintr.

# shellcheck source=tests/guest/frames.sh
. "$(dirname "${BASH_SOURCE[0]}")/../frames.sh"

scripts() {
	script order "$both" 'master=2 plan=A,r add=B,0 add=A,0 add=C,0 add=A,1 add=B,1
		go see=BbAaCc tick see=AaBb tick see=BbAaCc signals=0,0 destroy gone=ABC told=A,0,1' \
		'16 17.0 2B 3B 2A 3A 2C 3C 17.1 2A 3A 2B 3B 16 17.0 2B 3B 2A 3A 2C 3C destroy'
	script all-must-join "$both" 'master=1 add=A,0 add=B,0 start join=A tick tick see=
		join=B see=AaBb destroy' \
		'16 17.0 2A 3A 2B 3B destroy'
	script passed-over "$both" 'master=1 plan=A,b plan=B,f add=A,0 add=B,0 add=C,0
		go see=ABbCca tick see=AaBbCc signals=0,0 destroy' \
		'16 17.0 2A 2B 3B 2C 3C 3A 16 17.0 2A 3A 2B 3B 2C 3C destroy'
	script overrun "$both" 'master=2 plan=A,s add=A,0 add=B,1 go see=A spinning=A
		tick see=Bb held=A signals=1,0 tick spinning=A tick see=Bb held=A free=A tick see=a
		counts=A,0,2,0 counts=B,1,0,0 signals=2,0 destroy' \
		'16 17.0 2A 9A 10 17.1 2B 3B 16 17.0 2A 9A 10 17.1 2B 3B 16 17.0 2A 3A destroy'
	script overrunner-keeps-its-place "$both" 'master=1 plan=B,s add=A,0 add=B,0 add=C,0
		go see=AaB spinning=B tick see=Aa spinning=B free=B see=bCc counts=C,0,0,1
		signals=1,1 destroy' \
		'16 17.0 2A 3A 2B 9B 10 8C 16 17.0 2A 3A 2B 3B 2C 3C destroy'
	script blocked-for-a-frame "$both" 'master=1 plan=A,b add=A,0 add=B,0 resignal go see=ABb
		tick see=Bb signals=0,1 tick see=Bb tick see=Bb free=A see=a counts=A,0,1,2
		signals=2,1 destroy' \
		'16 17.0 2A 2B 3B 9A 10 16 17.0 2B 3B 8A 16 17.0 2B 3B 8A 16 17.0 2B 3B 2A 3A destroy'
	for job in b p q; do
		script "woken-out-of-turn-$job" "$both" "master=2 plan=A,$job add=A,0 add=B,1 go see=A
			tick see=Bb free=A held=A see= tick see=a destroy" \
			'16 17.0 2A 9A 10 17.1 2B 3B 16 17.0 2A 3A destroy'
	done
	script a-sleep-is-not-cut-short "$both" 'master=2 plan=A,n add=A,0,o go until=1
		tick held=A tick until=2 destroy'
	script overrunnable "$both" 'master=2 plan=A,s add=A,0,o go see=A spinning=A tick held=A
		free=A tick see=a counts=A,0,0,0 signals=0,0 destroy' \
		'16 17.0 2A 17.1 16 17.0 2A 3A destroy'
	script underrunnable "$both" 'master=1 plan=A,s plan=B,s add=A,0,o add=B,0,u go see=A
		spinning=A tick spinning=A signals=0,0 free=A see=aB spinning=B tick see=Aa
		spinning=B counts=B,0,1,0 destroy ordinary=B free=B gone=AB' \
		'16 17.0 2A 16 17.0 2A 3A 2B 9B 10 16 17.0 2A 3A 2B destroy'
	script yielded-carries "$both" 'master=3 add=A,0,oc add=A,1,oc add=A,2 go see=Aa
		tick see= tick see= tick see=Aa signals=0,0 destroy' \
		'16 17.0 2A 3A 17.1 17.2 16 17.0 2A 3A destroy'
	script ran-carries "$both" 'master=3 plan=A,b add=A,0,oc add=A,1,oc add=A,2 go see=A
		tick see= tick see= tick see= counts=A,1,0,0 counts=A,2,1,0 destroy' \
		'16 17.0 2A 17.1 17.2 9A 10 16 17.0 destroy'
	script continued "$both" 'master=3 plan=A,s add=A,0,oc add=A,1,oc add=A,2 go see=A
		spinning=A tick spinning=A free=A see=a tick see= tick see=Aa signals=0,0 destroy' \
		'16 17.0 2A 17.1 2A 3A 17.2 16 17.0 2A 3A destroy'
	script never-carried-for-ever "$both" 'master=2 add=A,0,c add=A,1,c go see=Aa tick see=
		tick see=Aa destroy' \
		'16 17.0 2A 3A 17.1 16 17.0 2A 3A destroy'
	script background "$both" 'master=2 plan=A,b plan=D,s add=C,0,b add=A,0 add=D,0,b add=B,0
		go see=ABb free=A see=aCcD spinning=D tick held=D tick see=AaBbCc spinning=D
		signals=0,0 destroy ordinary=D' \
		'16 17.0 2A 2B 3B 3A 2C 3C 2D 17.1 16 17.0 2A 3A 2B 3B 2C 3C 2D destroy'
	script stop "$both" 'master=2 plan=A,b add=A,0 add=B,0 add=B,1 go see=ABb stop free=A see=a
		tick tick see= resume see=Bb stop resume tick see=AaBb destroy' \
		'16 17.0 2A 2B 3B 3A stop 17.1 2B 3B 16 17.0 2A 3A 2B 3B destroy'
	script queues "$both" 'master=2 add=A,0 add=B,0 add=B,1 resignal go see=AaBb
		insert=C,0,A insert=A,1 queue=0,ACB queue=1,AB join=C see= tick see=AaBb
		remove=B,0 told=B,1,0 see= tick see=AaCc remove=B,1 gone=B told=B,2,1 queue=1,A
		tick see=Aa destroy' \
		'16 17.0 2A 3A 2B 3B 17.1 2A 3A 2B 3B 16 17.0 2A 3A 2C 3C 17.1 2A 3A destroy'
	script removed-at-work "$both" 'master=2 plan=A,s add=A,0 add=A,1 add=B,0,b go see=A
		spinning=A remove=A,0 see=Bb tick spinning=A remove=A,1 ordinary=A free=A gone=A
		tick see=aBb signals=0,0 destroy' \
		'16 17.0 2A 2B 3B 17.1 2A 16 17.0 2B 3B destroy'
}

check_the_running_count_is_qualifier_2() {
	expect scripts 'phase("overrun") | ev("DETECTED_OVERRUN") | map(.args.qual[1])' '["0x1", "0x2"]' \
		'phase("blocked-for-a-frame") | ev("DETECTED_UNDERRUN") | map(.args.qual[1])' \
		'["0x1", "0x2"]'
}

check_interrupt_levels_1_and_5() {
	expect scripts 'phase("all-must-join") | on(1) | map(.event[10:] + " \(.args.level // "")")' \
		'["INTRENTRY 1", "START_MAJOR ", "START_MINOR ", "INTREXIT 1"] +
		 ([range(2) | "DISPATCH ", "INTRENTRY 5", "YIELD ", "INTREXIT 5"]) + ["FRAMES_HALT "]'
}
