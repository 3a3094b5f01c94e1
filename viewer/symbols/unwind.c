// SPDX-License-Identifier: MIT
#include "viewer/symbols/unwind.h"

/* Each session holds its files open, so their number is limited. */
#define SESSIONS 8
#define MAX_LOADED 32
#define MAX_REGISTERS 32

struct loaded_image {
	struct elf_image *image;
	u64 bias;
};

/* A session is libdw's model of one process, with only the files needed so far. */
struct unwind_session {
	u32 pid;
	Dwfl *dwfl; /* NULL until built, and after @loaded changes */
	struct loaded_image loaded[MAX_LOADED];
	size_t count;
};

struct unwinder {
	struct objects *objects;
	struct address_spaces *spaces;
	const struct stacks *stacks;
	struct unwind_session sessions[SESSIONS];
	unsigned int evictions;

	/* The rest describes the stack that is being unwound. */
	struct unwind_session *session;
	s64 ns;
	const struct rec_stack_copy *copy;
	struct stack_frame *frames;
	size_t count;
	size_t max;
	struct loaded_image missing; /* a file that the session needs */
};

struct unwinder *unwinder_new(struct objects *objects,
			      struct address_spaces *spaces,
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

static void end_session(struct unwind_session *session)
{
	dwfl_end(session->dwfl);
	session->dwfl = NULL;
}

/* Returns false if libdw refuses a file, as it does one that overlaps another. */
static bool build_session(struct unwinder *unwinder,
			  struct unwind_session *session)
{
	static const Dwfl_Thread_Callbacks callbacks = {
		.next_thread = next_thread,
		.memory_read = read_word,
		.set_initial_registers = set_registers,
	};
	bool whole = true;

	session->dwfl = image_new_session();
	for (size_t i = 0; whole && i < session->count; i++)
		whole = image_report(session->loaded[i].image, session->dwfl,
				     session->loaded[i].bias);
	dwfl_report_end(session->dwfl, NULL, NULL);
	if (whole &&
	    dwfl_attach_state(session->dwfl, NULL, 1, &callbacks, unwinder))
		return true;
	end_session(session);
	return false;
}

static bool find_loaded(struct unwinder *unwinder, u64 address,
			struct loaded_image *loaded)
{
	const struct region *region =
		address_spaces_find(unwinder->spaces, unwinder->session->pid,
				    unwinder->ns, address);
	u64 own;

	if (!region)
		return false;
	loaded->image = objects_image(unwinder->objects, region->object);
	if (!loaded->image ||
	    !image_address(loaded->image,
			   address - region->start + region->offset, &own))
		return false;
	loaded->bias = address - own;
	return true;
}

/*
 * Returns true if the session has the right file for @address.  If it has not,
 * but the file can be found, this sets unwinder->missing.
 */
static bool has_file_for(struct unwinder *unwinder, u64 address)
{
	struct unwind_session *session = unwinder->session;
	struct loaded_image loaded;

	if (!find_loaded(unwinder, address, &loaded))
		return false;
	for (size_t i = 0; i < session->count; i++)
		if (session->loaded[i].image == loaded.image &&
		    session->loaded[i].bias == loaded.bias)
			return true;
	unwinder->missing = loaded;
	return false;
}

static int take_frame(Dwfl_Frame *frame, void *arg)
{
	struct unwinder *unwinder = arg;
	struct stack_frame *taken = &unwinder->frames[unwinder->count];
	bool is_activation;
	Dwarf_Addr pc;

	if (!dwfl_frame_pc(frame, &pc, NULL))
		return DWARF_CB_ABORT;
	/* A hand-written entry point does not say that it has no caller. */
	if (unwinder->count &&
	    !address_spaces_find(unwinder->spaces, unwinder->session->pid,
				 unwinder->ns, pc))
		return DWARF_CB_ABORT;
	*taken = (struct stack_frame){ pc, unwinder->count > 0 };
	/* Without the file, libdw would guess that there is a frame pointer. */
	if (++unwinder->count == unwinder->max || !has_file_for(unwinder, pc))
		return DWARF_CB_ABORT;
	if (dwfl_frame_pc(frame, &pc, &is_activation) && is_activation)
		taken->is_return = false;
	return DWARF_CB_OK;
}

static struct unwind_session *find_session(struct unwinder *unwinder, u32 pid)
{
	struct unwind_session *session;

	for (int i = 0; i < SESSIONS; i++)
		if (unwinder->sessions[i].pid == pid)
			return &unwinder->sessions[i];
	session = &unwinder->sessions[unwinder->evictions++ % SESSIONS];
	end_session(session);
	*session = (struct unwind_session){ .pid = pid };
	return session;
}

static bool overlap(const struct loaded_image *a, const struct loaded_image *b)
{
	u64 a_start, a_end, b_start, b_end;

	image_bounds(a->image, &a_start, &a_end);
	image_bounds(b->image, &b_start, &b_end);
	return a_start + a->bias < b_end + b->bias &&
	       b_start + b->bias < a_end + a->bias;
}

/* The session starts over after an exec, or if the file lies where another did. */
static void add_image(struct unwind_session *session,
		      const struct loaded_image *loaded)
{
	end_session(session);
	if (session->count == MAX_LOADED)
		session->count = 0;
	for (size_t i = 0; i < session->count; i++)
		if (overlap(&session->loaded[i], loaded) ||
		    image_machine(session->loaded[i].image) !=
			    image_machine(loaded->image))
			session->count = 0;
	session->loaded[session->count++] = *loaded;
}

static void try_to_unwind(struct unwinder *unwinder)
{
	struct unwind_session *session = unwinder->session;

	unwinder->count = 0;
	unwinder->missing.image = NULL;
	if (has_file_for(unwinder, unwinder->copy->pc) &&
	    image_machine(session->loaded[0].image) ==
		    unwinder->copy->machine &&
	    (session->dwfl || build_session(unwinder, session)))
		dwfl_getthread_frames(session->dwfl, 1, take_frame, unwinder);
}

size_t unwind_stack(struct unwinder *unwinder, u32 pid, s64 ns,
		    const struct rec_stack_copy *copy,
		    struct stack_frame *frames, size_t max)
{
	unwinder->session = find_session(unwinder, pid);
	unwinder->ns = ns;
	unwinder->copy = copy;
	unwinder->frames = frames;
	unwinder->max = max;

	try_to_unwind(unwinder);
	for (int i = 0; unwinder->missing.image && i < 2 * MAX_LOADED; i++) {
		add_image(unwinder->session, &unwinder->missing);
		try_to_unwind(unwinder);
	}
	frames[0] = (struct stack_frame){ .address = copy->pc };
	return MAX(unwinder->count, 1);
}
