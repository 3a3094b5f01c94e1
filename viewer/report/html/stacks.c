// SPDX-License-Identifier: MIT
/* Lists the stacks of an explanation, each from its innermost frame to the program's. */
#include "viewer/report/html/explained.h"

#include "viewer/text/why/where_text.h"

#define MOST_FRAMES 24

struct html_frames {
	struct text *out;
	struct html_room room;
	size_t count;
	size_t left_out;
};

static void add_frame(struct html_frames *list, const char *escaped,
		      bool is_marked, const char *class)
{
	if (list->left_out || list->count++ >= MOST_FRAMES) {
		list->left_out++;
		return;
	}
	text_printf(list->out, "<li class=\"%s\">%s%s%s\n", class,
		    is_marked ? "<mark>" : "", escaped,
		    is_marked ? "</mark>" : "");
	list->left_out += !html_room_keep(&list->room);
}

static void end_frames(struct html_frames *list)
{
	if (list->left_out)
		text_printf(list->out, "<li>… %zu more frame%s\n",
			    list->left_out, html_plural(list->left_out));
}

static void add_kernel_frames(struct html_frames *list,
			      const struct code_place *place)
{
	struct call_frames frames = code_stack_frames(place->stack);
	struct call_frame frame, blamed;
	bool seeks = code_place_function(place, &blamed);

	while (code_frames_next(&frames, &frame)) {
		bool is_blamed = seeks &&
				 !strcmp(frame.function, blamed.function);

		add_frame(list, html_name_of(text_kernel_function, &frame),
			  is_blamed, "kernel");
		seeks &= !is_blamed;
	}
}

static void text_user_frame(struct text *text, const struct location *frame)
{
	if (frame->function)
		text_call_site(text, frame);
	else
		text_hex(text, frame->address);
	if (frame->object && !frame->file)
		text_printf(text, *frame->object == '[' ? " %s" : " [%s]",
			    basename(frame->object));
}

static void add_user_frames(struct html_frames *list,
			    const struct answer *answer,
			    const struct code_stack *stack)
{
	u32 pid = model_task(answer->explanation->model, stack->task)->pid;
	struct location frames[MAX_STACK_FRAMES];
	const struct location *site;
	size_t count = 0;

	if (stack->user)
		count = symbols_user_stack(answer->symbols, pid, stack->ns,
					   stack->user, LOOKUP_LINE, frames);
	else if (stack->address != UINT64_MAX)
		frames[count++] = symbols_user(answer->symbols, pid, stack->ns,
					       stack->address, LOOKUP_LINE);
	site = symbols_call_site(frames, count);
	for (size_t i = 0; i < count; i++)
		add_frame(list, html_name_of(text_user_frame, &frames[i]),
			  &frames[i] == site && site->function, "user");
}

/* Returns whether the stack has any frame. */
static bool write_stack(struct text *out, const struct answer *answer,
			const struct code_place *place, const char *verb,
			size_t bytes)
{
	struct html_frames kernel = { out }, user = { out };
	size_t before = out->count;

	if (!place->stack)
		return false;
	text_printf(out, "<figure><figcaption>%s %s</figcaption><ol>\n",
		    html_name_of(text_explained_task, answer->explanation,
				 place->stack->task),
		    verb);
	kernel.room = html_room_of(out, bytes / 2);
	add_kernel_frames(&kernel, place);
	end_frames(&kernel);
	user.room = html_room_of(out, bytes / 2);
	add_user_frames(&user, answer, place->stack);
	end_frames(&user);
	text_add(out, "</ol></figure>\n");
	if (!kernel.count && !user.count)
		out->count = before;
	return out->count > before;
}

void html_stacks_write(struct text *out, const struct answer *answer,
		       size_t bytes)
{
	struct where where = where_of(answer->explanation);
	struct code_place end = { where.place.end_stack };
	size_t before = out->count;
	bool has_any;

	if (!answer->explanation->unusual)
		return;
	text_add(out,
		 "<div class=\"stacks\"><h4>Stacks, innermost first</h4>\n");
	has_any = write_stack(out, answer, &where.place,
			      where.place.samples ? "was sampled in" : "was in",
			      bytes / 3);
	has_any |= write_stack(out, answer, &end, "then gave up the CPU in",
			       bytes / 3);
	has_any |= write_stack(out, answer, &where.holder, "ended that wait in",
			       bytes / 3);
	text_add(out, "</div>\n");
	if (!has_any)
		out->count = before;
}
