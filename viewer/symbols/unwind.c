// SPDX-License-Identifier: MIT
#include "viewer/symbols/unwind.h"

/* Each holds its files open, so there is a limit. */
#define SESSIONS 8
#define MAX_PLACED 32
#define MAX_REGISTERS 32

struct placed {
	struct image *image;
	u64 bias;
};

/* libdw's picture of one process, with only the files that were needed. */
struct session {
	u32 pid;
	Dwfl *dwfl; /* NULL until built, and after @placed changes */
	struct placed placed[MAX_PLACED];
	size_t count;
};

struct unwinder {
	struct objects *objects;
	struct spaces *spaces;
	const struct stacks *stacks;
	struct session sessions[SESSIONS];
	unsigned int evictions;

	/* The stack in hand */
	struct session *session;
	s64 ns;
	const struct rec_stack_copy *copy;
	struct unwound *frames;
	size_t count;
	size_t max;
	struct placed lacking; /* what the session needs to go on */
};

struct unwinder *unwinder_new(struct objects *objects, struct spaces *spaces,
			      const struct stacks *stacks)
{
	struct unwinder *unwinder = new_zeroed(struct unwinder, 1);

	unwinder->objects = objects;
	unwinder->spaces = spaces;
	unwinder->stacks = stacks;
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	for (int i = 0; i < SESSIONS; i++)
		dwfl_end(unwinder->sessions[i].dwfl);
	free(unwinder);
}

static pid_t next_thread(Dwfl *dwfl, void *arg, void **thread)
{
	if (*thread)
		return 0;
	*thread = arg;
	return 1;
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word,
		      void *arg)
{
	struct unwinder *unwinder = arg;

	*word = 0;
	return stacks_read(unwinder->stacks, unwinder->copy, address, word,
			   unwinder->copy->machine == EM_386 ? 4 : 8);
}

static bool set_registers(Dwfl_Thread *thread, void *arg)
{
	struct unwinder *unwinder = arg;
	const struct rec_stack_block *block = stacks_find(
		unwinder->stacks, EV_STACK_BLOCK, unwinder->copy->registers);
	Dwarf_Word registers[MAX_REGISTERS];
	size_t count;

	if (!block)
		return false;
	count = MIN(block->bytes_size / sizeof(*registers), MAX_REGISTERS);
	memcpy(registers, block->bytes, count * sizeof(*registers));
	dwfl_thread_state_register_pc(thread, unwinder->copy->pc);
	return dwfl_thread_state_registers(thread, 0, count, registers);
}

static void end_session(struct session *session)
{
	dwfl_end(session->dwfl);
	session->dwfl = NULL;
}

/* Returns false if a file does not fit, as where another has been since. */
static bool build_session(struct unwinder *unwinder, struct session *session)
{
	static const Dwfl_Thread_Callbacks callbacks = {
		.next_thread = next_thread,
		.memory_read = read_word,
		.set_initial_registers = set_registers,
	};
	bool whole = true;

	session->dwfl = image_session_new();
	for (size_t i = 0; whole && i < session->count; i++)
		whole = image_report(session->placed[i].image, session->dwfl,
				     session->placed[i].bias);
	dwfl_report_end(session->dwfl, NULL, NULL);
	if (whole &&
	    dwfl_attach_state(session->dwfl, NULL, 1, &callbacks, unwinder))
		return true;
	end_session(session);
	return false;
}

static bool find_placed(struct unwinder *unwinder, u64 address,
			struct placed *placed)
{
	const struct region *region = spaces_find(unwinder->spaces,
						  unwinder->session->pid,
						  unwinder->ns, address);
	u64 own;

	if (!region)
		return false;
	placed->image = objects_image(unwinder->objects, region->object);
	if (!placed->image ||
	    !image_address(placed->image,
			   address - region->start + region->offset, &own))
		return false;
	placed->bias = address - own;
	return true;
}

/* Whether libdw has the right file for @address; if it could, says which. */
static bool has_file_for(struct unwinder *unwinder, u64 address)
{
	struct session *session = unwinder->session;
	struct placed placed;

	if (!find_placed(unwinder, address, &placed))
		return false;
	for (size_t i = 0; i < session->count; i++)
		if (session->placed[i].image == placed.image &&
		    session->placed[i].bias == placed.bias)
			return true;
	unwinder->lacking = placed;
	return false;
}

static int take_frame(Dwfl_Frame *frame, void *arg)
{
	struct unwinder *unwinder = arg;
	struct unwound *taken = &unwinder->frames[unwinder->count];
	bool is_activation;
	Dwarf_Addr pc;

	if (!dwfl_frame_pc(frame, &pc, NULL))
		return DWARF_CB_ABORT;
	/* A hand-written entry point does not say that it has no caller. */
	if (unwinder->count &&
	    !spaces_find(unwinder->spaces, unwinder->session->pid, unwinder->ns,
			 pc))
		return DWARF_CB_ABORT;
	*taken = (struct unwound){ pc, unwinder->count > 0 };
	/* Without the file, libdw would guess that there is a frame pointer. */
	if (++unwinder->count == unwinder->max || !has_file_for(unwinder, pc))
		return DWARF_CB_ABORT;
	if (dwfl_frame_pc(frame, &pc, &is_activation) && is_activation)
		taken->is_return = false;
	return DWARF_CB_OK;
}

static struct session *find_session(struct unwinder *unwinder, u32 pid)
{
	struct session *session;

	for (int i = 0; i < SESSIONS; i++)
		if (unwinder->sessions[i].pid == pid)
			return &unwinder->sessions[i];
	session = &unwinder->sessions[unwinder->evictions++ % SESSIONS];
	end_session(session);
	*session = (struct session){ .pid = pid };
	return session;
}

static bool overlap(const struct placed *a, const struct placed *b)
{
	u64 a_start, a_end, b_start, b_end;

	image_bounds(a->image, &a_start, &a_end);
	image_bounds(b->image, &b_start, &b_end);
	return a_start + a->bias < b_end + b->bias &&
	       b_start + b->bias < a_end + a->bias;
}

/* Starts over after an exec, or if the file lies where another once did. */
static void place(struct session *session, const struct placed *placed)
{
	end_session(session);
	if (session->count == MAX_PLACED)
		session->count = 0;
	for (size_t i = 0; i < session->count; i++)
		if (overlap(&session->placed[i], placed) ||
		    image_machine(session->placed[i].image) !=
			    image_machine(placed->image))
			session->count = 0;
	session->placed[session->count++] = *placed;
}

static void try_to_unwind(struct unwinder *unwinder)
{
	struct session *session = unwinder->session;

	unwinder->count = 0;
	unwinder->lacking.image = NULL;
	if (has_file_for(unwinder, unwinder->copy->pc) &&
	    image_machine(session->placed[0].image) ==
		    unwinder->copy->machine &&
	    (session->dwfl || build_session(unwinder, session)))
		dwfl_getthread_frames(session->dwfl, 1, take_frame, unwinder);
}

size_t unwind(struct unwinder *unwinder, u32 pid, s64 ns,
	      const struct rec_stack_copy *copy, struct unwound *frames,
	      size_t max)
{
	unwinder->session = find_session(unwinder, pid);
	unwinder->ns = ns;
	unwinder->copy = copy;
	unwinder->frames = frames;
	unwinder->max = max;

	try_to_unwind(unwinder);
	for (int i = 0; unwinder->lacking.image && i < 2 * MAX_PLACED; i++) {
		place(unwinder->session, &unwinder->lacking);
		try_to_unwind(unwinder);
	}
	frames[0] = (struct unwound){ .address = copy->pc };
	return MAX(unwinder->count, 1);
}
