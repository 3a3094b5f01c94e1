// SPDX-License-Identifier: MIT
#include "viewer/why/code_stack.h"

#include <fnmatch.h>
#include <xxhash.h>

#include "lib/base/alloc.h"

#define MATCHED_FUNCTIONS 8192

struct helper {
	unsigned int signs;
	const char *patterns;
};

static const struct helper helpers[] = {
#define HELPERS(signs, patterns) { signs, "@(" patterns ")" },
#include "viewer/why/kernel_helpers.def"
};

/*
 * A retpoline puts its target where its return address was, and the unwinder then
 * names whatever comes before that target.  The frames past that one are true.
 */
static void drop_frame_after_retpoline(char *text)
{
	struct call_frames frames = call_frames_of_text(text, strlen(text));
	struct call_frame frame;
	char *second, *third;

	if (!call_frames_next(&frames, &frame) || !frame.offset ||
	    fnmatch("__x86_indirect_*thunk*", frame.function, 0))
		return;
	second = strstr(text, CALL_FRAME_SEPARATOR);
	if (!second)
		return;
	third = strstr(second + 1, CALL_FRAME_SEPARATOR) ?: strchr(second, 0);
	memmove(second, third, strlen(third) + 1);
}

struct code_stack *code_stack_new(const struct rec_call_stack *record)
{
	struct code_stack *stack =
		must(calloc(1, sizeof(*stack) + record->frames_size + 1));

	stack->users = 1;
	stack->mode = record->mode;
	stack->address = record->address;
	memcpy(stack->frames, record->frames, record->frames_size);
	drop_frame_after_retpoline(stack->frames);
	return stack;
}

void code_stack_free(struct code_stack *stack)
{
	free(stack->lock);
	free(stack->user);
	free(stack);
}

bool code_frames_next(struct call_frames *frames, struct call_frame *frame)
{
	if (!call_frames_next(frames, frame))
		return false;
	*strchrnul(frame->function + 1, '.') = '\0';
	return true;
}

static const struct helper *match_helper(const char *function)
{
	for (size_t i = 0; i < ARRAY_SIZE(helpers); i++)
		if (!fnmatch(helpers[i].patterns, function, FNM_EXTMATCH))
			return &helpers[i];
	return NULL;
}

/*
 * NULL if it is no helper, as no module's function is.  The patterns are slow to match,
 * and a run's late cycles have the same functions over and over.
 */
static const struct helper *helper_of(const struct call_frame *frame)
{
	static struct {
		u64 hash;
		const struct helper *helper;
	} matched[MATCHED_FUNCTIONS];
	u64 hash = XXH3_64bits(frame->function, strlen(frame->function));
	typeof(*matched) *last = &matched[hash % MATCHED_FUNCTIONS];

	if (*frame->module)
		return NULL;
	if (last->hash != hash)
		*last = (typeof(*last)){ hash, match_helper(frame->function) };
	return last->helper;
}

static unsigned int signs_of(const struct call_frame *frame)
{
	const struct helper *helper = helper_of(frame);

	return helper ? helper->signs : 0;
}

static struct call_frames all_frames(const struct code_stack *stack)
{
	return call_frames_of_text(stack->frames, strlen(stack->frames));
}

struct call_frames code_stack_frames(const struct code_stack *stack)
{
	struct call_frames frames = all_frames(stack), own = frames;
	struct call_frame frame;

	while (!stack->in_softirq && code_frames_next(&frames, &frame))
		if (signs_of(&frame) & SIGN_INTERRUPT)
			own = frames;
	return own;
}

/* What printk calls, down to a console's driver, is not the caller's choice. */
static unsigned int frames_under_printk(const struct code_stack *stack)
{
	struct call_frames frames = code_stack_frames(stack);
	unsigned int count = 0;
	struct call_frame frame;

	for (unsigned int at = 1; code_frames_next(&frames, &frame); at++)
		if (signs_of(&frame) & SIGN_PRINTK)
			count = at;
	return count;
}

bool code_stack_function_from(const struct code_stack *stack, unsigned int *at,
			      struct call_frame *frame)
{
	struct call_frames frames;
	unsigned int first;

	if (!stack)
		return false;
	first = MAX(*at, frames_under_printk(stack));
	frames = code_stack_frames(stack);
	for (*at = 0; code_frames_next(&frames, frame); ++*at)
		if (*at >= first && !helper_of(frame))
			return true;
	return false;
}

bool code_stack_function(const struct code_stack *stack,
			 struct call_frame *frame)
{
	return code_stack_function_from(stack, &(unsigned int){ 0 }, frame);
}

bool code_stack_has_function(const struct code_stack *stack,
			     const char *function)
{
	struct call_frames frames = code_stack_frames(stack);
	struct call_frame frame;

	while (code_frames_next(&frames, &frame))
		if (!strcmp(frame.function, function))
			return true;
	return false;
}

int code_stack_shared_frame(const struct code_stack *stack,
			    struct code_stack *const *others, size_t count)
{
	struct call_frame frame;

	for (unsigned int at = 0;
	     code_stack_function_from(stack, &at, &frame) && at < UINT8_MAX;
	     at++) {
		size_t agree = 0;

		while (agree < count &&
		       code_stack_has_function(others[agree], frame.function))
			agree++;
		if (agree == count)
			return (int)at;
	}
	return -1;
}

bool code_frame_is_noise(const struct call_frame *frame)
{
	return signs_of(frame) & (SIGN_ENTRY | SIGN_SWITCH);
}

bool code_stack_module_frame(const struct code_stack *stack,
			     struct call_frame *frame)
{
	struct call_frames frames = code_stack_frames(stack);

	while (code_frames_next(&frames, frame))
		if (*frame->module)
			return true;
	return false;
}

unsigned int code_stack_signs(const struct code_stack *stack)
{
	/* These hold wherever they are.  printk calls a console's driver. */
	const unsigned int outer = SIGN_INTERRUPT | SIGN_TIMER_INTERRUPT |
				   SIGN_PRINTK | SIGN_FAULT | SIGN_HUGE_PAGE;
	unsigned int signs = 0, wanted = ~0U;
	struct call_frames frames;
	struct call_frame frame;

	if (!stack)
		return 0;
	for (frames = all_frames(stack); code_frames_next(&frames, &frame);) {
		const struct helper *helper = helper_of(&frame);

		signs |= helper ? helper->signs & wanted : 0;
		if (!helper)
			wanted = outer;
		else if (helper->signs & SIGN_INTERRUPT)
			wanted = outer | SIGN_UNMASK;
	}
	return signs;
}

/* A futex is a lock in the kernel too, but the program's call says more of it. */
bool code_stack_wants_lock(const struct code_stack *stack)
{
	struct call_frame frame;

	return code_stack_function(stack, &frame) &&
	       (stack->lock || code_stack_signs(stack) & SIGN_LOCK);
}
