// SPDX-License-Identifier: MIT
#include "tests/unit/chaos.h"

#include "viewer/text/text.h"

#define CPUS 3
#define TIDS 24

/* A capital letter after $ stands for a random number: see add_number(). */
static const struct {
	int weight;
	const char *line;
} lines[] = {
	{ 900, "cpu$C switch next=$T prev_state=$S next_prio=$T" },
	{ 200, "cpu$C switch next=0 prev_state=sleeping" },
	{ 10, "cpu$C switch next=$T prev_state=dead" },
	{ 600, "cpu$C waking target=$T target_cpu=$S by=$S" },
	{ 60, "cpu$C migrate target=$T to_cpu=$C" },
	{ 300, "cpu$C intrentry name=$S" },
	{ 600, "cpu$C intrexit name=$S" },
	{ 200, "cpu$C syscall_begin nr=$C" },
	{ 200, "cpu$C syscall_end nr=$C ret=-$C" },
	{ 20, "cpu$C sigsend sig=1$C target=$T group=1" },
	{ 20, "cpu$C sigrecv sig=1$C action=handler" },
	{ 20, "cpu$C sigreturn" },
	{ 20, "cpu$C fault address=$C" },
	{ 20, "cpu$C fault_end address=$C" },
	{ 10, "cpu$C lock_wait lock=$S" },
	{ 10, "cpu$C lock_done lock=$S" },
	{ 20, "cpu$C disk_queue sector=$T bytes=512" },
	{ 20, "cpu$C disk_done sector=$T bytes=2048" },
	{ 8, "cpu$C fork child=$T thread=$C birth=$C comm=child" },
	{ 8, "cpu$C rename target=$T comm=name$T" },
	{ 4, "cpu$C boost target=$T new_prio=$T" },
	{ 2, "cpu$C exec path=/bin/true" },
	{ 2, "cpu$C exit" },
	{ 20, "cpu$C context tid=$T pid=$T birth=$C nesting=$S comm=c$C" },
	{ 4, "note task tid=$T pid=$T ns_tid=$C state=$S kernel=$C comm=n$T" },
	{ 60, "user1.1 span_begin cpu=$C depth=$C name=span$S" },
	{ 60, "user1.1 span_end depth=$C" },
	{ 60, "user1.1 counter value=-$T name=counter$C" },
	{ 30, "user1.1 minor cpu=$C frame=$C minor=$S due=$C late_ns=$T" },
	{ 30, "user1.1 dispatch cpu=$C frame=$C" },
	{ 30, "user1.1 yield cpu=$C frame=$C" },
	{ 4, "user1.1 overrun cpu=$C target=$T recovery=$S" },
	{ 4, "user1.1 underrun cpu=$C target=$T" },
	{ 2, "user1.1 frames_halt cpu=$C" },
	{ 10, "user2.$T user id=$T" },
	{ 10, "nsuser$C.$C user id=$T" },
	{ 1, "cpu$C dropped count=$T to_ns=$L" },
	{ 1, "user1.1 dropped count=$T to_ns=$L source=process" },
};

/* SplitMix64. */
u64 chaos_below(struct chaos *chaos, u64 limit)
{
	u64 mixed = chaos->seed += 0x9e3779b97f4a7c15;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
	return (mixed ^ mixed >> 31) % limit;
}

void chaos_begin(struct chaos *chaos, struct script *script,
		 const char *classes)
{
	script_add(script,
		   "fact cpus 0-%d\nfact classes %s\n"
		   "0 note label label=0 kind=tick level=6 name=tick\n"
		   "0 note label label=1 kind=softirq level=7 name=TIMER\n"
		   "0 note label label=2 kind=device level=7 irq=9 name=disk\n"
		   "0 note label label=3 kind=nmi level=8 name=perf\n"
		   "0 note task tid=1 pid=1 state=sleeping comm=first\n",
		   CPUS - 1, classes);
	for (int cpu = 0; cpu < CPUS; cpu++)
		script_add(script, "0 cpu%d context tid=0", cpu);
	chaos->pace_ns = 1000;
}

static void add_number(struct chaos *chaos, struct text *line, char letter)
{
	if (letter == 'C')
		text_unsigned(line, chaos_below(chaos, CPUS));
	else if (letter == 'S')
		text_unsigned(line, chaos_below(chaos, 4));
	else if (letter == 'T')
		text_unsigned(line, 1 + chaos_below(chaos, TIDS));
	else
		text_unsigned(line,
			      chaos->ns +
				      chaos_below(chaos, 50 * chaos->pace_ns));
}

static const char *pick_line(struct chaos *chaos)
{
	int total = 0, at = 0;

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		total += lines[i].weight;
	for (total = (int)chaos_below(chaos, total); total >= lines[at].weight;)
		total -= lines[at++].weight;
	return lines[at].line;
}

void chaos_add(struct chaos *chaos, struct script *script, int records)
{
	struct text line = {};

	while (records--) {
		if (!chaos_below(chaos, 3000))
			chaos->pace_ns = 2L << chaos_below(chaos, 18);
		chaos->ns += (s64)chaos_below(chaos, chaos->pace_ns);
		text_clear(&line);
		for (const char *at = pick_line(chaos); *at; at++) {
			if (*at == '$')
				add_number(chaos, &line, *++at);
			else
				text_char(&line, *at);
		}
		script_add(script, "%" PRId64 " %s", chaos->ns,
			   text_string(&line));
	}
	text_free(&line);
}
