# SPDX-License-Identifier: MIT
# Words for the checks.  Most take an array of events, and give one.

# What the guest's programs said of themselves.
def fact: $facts | add;

# The events of one kind: ev("FORK"), ev("USER_MARK").
def ev($name): map(select(.event == "TSTAMP_EV_" + $name or .event == "TSTAMP_" + $name));
def by($tid): map(select(.tid == $tid));
def on($cpu): map(select(.cpu == $cpu));

# Those with all of these arguments: having({sig: 10}).
def having($args): map(select(.args as $own | all($args | to_entries[]; $own[.key] == .value)));

# From the first mark called $name to the next mark, or the end.
def phase($name):
	ev("USER_MARK") as $marks
	| ($marks | map(.args.name) | index([$name]) // error("no mark \($name)")) as $at
	| map(select(.seq > $marks[$at].seq and .seq < ($marks[$at + 1].seq // infinite)));

# [[VALUE, how many events have it]...], in order of VALUE.
def tally(value): map(value) | group_by(.) | map([.[0], length]);
def distinct(value): map(value) | unique;
def median: sort | .[length / 2 | floor];

# "0x1f" gives 31; exact below 2^53.
def number: .[2:] | explode | reduce .[] as $c (0; . * 16 + $c - (if $c > 96 then 87 else 48 end));

def differs(actual; expected; $text):
	[actual] as $is | [expected] as $wanted | select($is != $wanted)
	| "\($text)\n  is  \($is | map(tojson) | join(" ") | .[:600])\n  not \($wanted[0] | tojson | .[:600])";
