# SPDX-License-Identifier: MIT
# Random calls on the device, and garbage in a pool, beside an honest recording.

. "${BASH_SOURCE[0]%/*}/../torture.sh"

in_guest() {
	start honest -m signal,user -b 16M
	echo "seed $((seed = RANDOM))"
	random-calls "$seed" 3000 > counts &
	scribble "$seed" > honest.facts
	threads > /dev/null
	flood 1000
	wait $!
	stop
}

check_calls_were_both_taken_and_refused() {
	jq -es 'add | .setups > 3 and .taken > 300 and .refused > 300' counts || fail "$(< counts)"
}

check_no_way_writes_to_a_ring() {
	jq -es 'add | .ways_tried == 5 and .ways_open == 0' counts || fail "$(< counts)"
}

check_the_honest_are_unharmed() {
	expect honest 'fact.pages > 0' true 'having({sig: 28}) | length' 1000 \
		'ev("USER_EVENT") | map(select(.pid != fact.main)) | tally(.args.id)' '[range(4) | [., 100]]'
}
