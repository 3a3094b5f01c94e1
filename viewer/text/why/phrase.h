/* SPDX-License-Identifier: MIT */
/* The words of reasons.def, and what the files that write an answer share. */
#ifndef TEXT_WHY_PHRASE_H
#define TEXT_WHY_PHRASE_H

#include "viewer/text/why/answer.h"

#define MAX_CLASSES_NEEDED 4

/* reasons.def says what the members mean.  All but @phrase may be NULL. */
struct reason_words {
	const char *phrase;
	const char *sentence;
	const char *caveat;
	struct class_advice {
		enum record_class class;
		const char *words;
	} needs[MAX_CLASSES_NEEDED];
};

extern const struct reason_words reason_words[REASON_COUNT];

const char *cause_phrase(enum cause cause);
/* Returns NULL if the cause has no such words. */
const char *cause_sum_words(enum cause cause);

enum brevity {
	BREVITY_NONE,
	BREVITY_NO_COUNTS, /* nor CPUs */
	BREVITY_BARE, /* nor priorities, calls, addresses and samples */
	BREVITY_NO_HOLDER, /* nor the code of a lock's holder */
	BREVITY_NO_WAITS, /* nor the code of a wait */
};

/* One part of an explanation, while words about it are added to @text. */
struct phrase {
	struct text *text;
	const struct explanation *explanation;
	const struct model *model;
	struct symbols *symbols;
	const struct part *part;
	const struct finding *finding;
	s64 ns; /* the field "time", or NO_TIME */
	enum record_class class; /* for the field "recording" */
	u32 sources; /* the field of that name */
	enum brevity brevity;
};

/* Adds a field's text, or adds nothing and returns false if it is unknown. */
typedef bool phrase_field_fn(const struct phrase *phrase);

/* fields.c.  Returns NULL if no field has the name. */
phrase_field_fn *phrase_find_field(const char *name, size_t size);
/* Whether @field is too minor for the brevity of @phrase. */
bool phrase_omits(const struct phrase *phrase, phrase_field_fn *field);
/* wait_fields.c */
phrase_field_fn phrase_call, phrase_lock, phrase_boost, phrase_request;
/* scheduler_fields.c */
phrase_field_fn phrase_period, phrase_runtime, phrase_rt_budget,
	phrase_fair_share, phrase_preemption, phrase_if_preempt_rt,
	phrase_if_rt_cgroups;
/* machine_fields.c */
phrase_field_fn phrase_idle_state, phrase_exit_latency, phrase_frequency,
	phrase_usual_frequency, phrase_cgroup;
/* code_fields.c */
phrase_field_fn phrase_other_code, phrase_own_span;
/* The system call that has most of @part, or NULL. */
const struct tallied_time *part_chief_call(const struct part *part);
/* The span that has most of what @part has over the median cycle, or NULL. */
const struct tallied_time *part_own_span(const struct explanation *explanation,
					 const struct part *part);
/* where_fields.c */
phrase_field_fn phrase_code, phrase_stack_call, phrase_function,
	phrase_blocked_in, phrase_holder_code, phrase_call_site,
	phrase_sampled_stack, phrase_lock_name, phrase_if_prints,
	phrase_if_huge_page, phrase_cleared, phrase_thief;
/* places.c */
phrase_field_fn phrase_handler, phrase_places;
/* Adds "0x4be540 (state_lock)", for an address in the part's process. */
void phrase_variable(const struct phrase *phrase, u64 address);
/* Adds "state_lock" alone, or returns false if the address has no name. */
bool phrase_variable_name(const struct phrase *phrase, u64 address);
/* advice.c */
phrase_field_fn phrase_affinity;

struct phrase phrase_of(struct text *text, const struct answer *answer,
			const struct part *part, s64 ns);
/* Adds @words of reasons.def, with the fields filled in. */
void phrase_add(const struct phrase *phrase, const char *words);
/* "was ready for 45 ms behind hog", or without the time if that is NO_TIME. */
void phrase_add_part(const struct phrase *phrase);

/* Adds @words in full, about @part. */
void text_words(struct text *text, const struct answer *answer,
		const struct part *part, s64 ns, const char *words);
/* The same, for the advice to record a class. */
void text_class_advice(struct text *text, const struct answer *answer,
		       const struct part *part,
		       const struct class_advice *advice);

/* The task under the name that it had at the end of the explained time. */
static inline void text_explained_task(struct text *text,
				       const struct explanation *explanation,
				       u32 task)
{
	text_task(text, explanation->model, task, explanation->time.to_ns);
}

/*
 * blame.c.  Sets the verdict to @before, which ends with the subject ("it "), the
 * fullest telling of the blame that fits, @after and a full stop.
 */
void answer_write_blame(struct answer *answer, const char *before,
			const char *after);

/* verdict_size.c */
bool verdict_fits(struct text *text);
/* Ends long names and symbols with "...". */
void verdict_shorten_words(struct text *text);
/* Takes @text over as the verdict.  What does not fit becomes a note. */
void answer_set_verdict(struct answer *answer, struct text *text);

/* verdict.c, lines.c, advice.c and notes.c */
void answer_write_verdict(struct answer *answer);
void answer_write_lines(struct answer *answer);
void answer_write_omissions(struct answer *answer);
void answer_write_advice(struct answer *answer);
void answer_write_notes(struct answer *answer);
typedef void note_fn(struct text *text, const struct explanation *explanation);
/* cycle_notes.c */
note_fn note_loop, note_cycle;
/* fields.c.  Adds "the NET_RX softirq". */
void text_interrupt(struct text *text, const struct model *model, u32 label);

/* Keeps @text as a note, unless it is empty or is one already, and clears it. */
void answer_add_note(struct answer *answer, struct text *text);

#endif
