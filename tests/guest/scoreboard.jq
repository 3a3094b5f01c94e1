# SPDX-License-Identifier: MIT
# Compares answers of `rtview why --json` with a workload's own clock.

# A workload reads its clock up to 4 us after it gets the CPU, and as long before it leaves
# it.  A tick may add as much again.
def tolerance: $ARGS.named.tolerance // 8000;
def near($other): . != null and (. - $other | fabs) <= tolerance;

# Takes [release, start, end] on CLOCK_MONOTONIC, and gives times from the log's start.
def own_cycles($log_start):
	map({at: (.[0] - $log_start), latency: (.[1] - .[0]), response: (.[2] - .[0])});

def own_figures($deadline):
	max_by(.response) as $worst | max_by(.latency) as $latest
	| {cycles: length, worst_ns: $worst.response, worst_at_ns: $worst.at,
	   latency_ns: $latest.latency, latency_at_ns: $latest.at,
	   missed: map(select(.response > $deadline)) | length};

# In a file of answers, each is followed by its `form`: the options that it was asked with.
def answers: [range(0; length; 2) as $at | .[$at] + .[$at + 1]];

def answer_figures:
	{thread: .thread.comm, unusual, cause, culprit: .culprit.comm, from_ns, to_ns}
	+ (.threads[0] // {} | {cycles, worst_ns, worst_at_ns, missed});

# Each of these takes an answer, and names what is wrong with it.

def need($name; condition): if condition then empty else $name end;

def wrong_length: need("the verdict's length"; .verdict | length <= 240);

def wrong_thread($comm): need("thread"; .thread.comm == $comm and .threads[0].tid == .thread.tid);

# A cause of "healthy" is a control's, and "-" stands for any.
def wrong_verdict($cause; $culprit):
	need("unusual"; .unusual == ($cause != "healthy")),
	need("cause"; .cause as $is | $cause | IN("-", "healthy", $is)),
	need("culprit"; $culprit == "-" or .culprit.comm == $culprit);

# Of cycles that are as long as each other, any may be called the worst.
def wrong_worst($cycles; measure):
	($cycles | map(measure) | max) as $worst | .threads[0] as $thread
	| need("worst_ns"; $thread.worst_ns | near($worst)),
	  need("worst_at_ns"; any($cycles[] | select(measure | near($worst)).at;
		. as $at | $thread.worst_at_ns | near($at))),
	  need("from_ns"; .from_ns == $thread.worst_at_ns);

def wrong_figures($cycles; $row):
	($cycles | own_figures($row.deadline)) as $own
	| wrong_thread($row.thread), wrong_length,
	  need("cycles"; .threads[0].cycles == $own.cycles + $row.untimed),
	  (select(.form | test("--deadline")) | need("missed"; .threads[0].missed == $own.missed)),
	  if .form | test("--latency") then wrong_worst($cycles; .latency)
	  else wrong_worst($cycles; .response), wrong_verdict($row.cause; $row.culprit) end;

def wrong_answer($cycles; $row):
	if $row.unnamed == "any" and (.form | test("--thread") | not) and .thread.comm != $row.thread
	then need("thread"; .thread.comm != $row.culprit), wrong_length,
		wrong_verdict($row.cause; $row.culprit)
	else wrong_figures($cycles; $row) end;

# For a program with no record of its cycles: the cycle must last until a burst is over, and
# neither of its ends may be further than $slack from the burst's.
def wrong_place($bursts; $log_start; $slack):
	. as $answer | need("from_ns or to_ns"; .from_ns and any($bursts[] | map(. - $log_start);
		($answer.from_ns - .[0] | fabs < $slack)
		and ($answer.to_ns - .[1] | . > -tolerance and . < $slack)));

# A scenario proves nothing if its fault did not happen, or if rounding decides its misses.
def wrong_scenario($row):
	need("a cycle is too near the deadline"; all(.response - $row.deadline | fabs > 2 * tolerance)),
	need("its misses are not as planned";
		(own_figures($row.deadline).missed == 0) == ($row.cause == "healthy"));

def words: to_entries | map("\(.key)=\(.value)") | join(" ");

# Takes an array of answers, and gives lines of text, or nothing if all is well.
def report($own; faults):
	map([faults] as $wrong | select($wrong != [])
		| "why \(.form): wrong \($wrong | join(", ")): \(answer_figures | words)")
	| select(. != []) | "own clock: \($own | words)", .[];
