// SPDX-License-Identifier: MIT
#include <elf.h>
#include <signal.h>
#include <sys/uio.h>
#include <unistd.h>

#include "rtmond/sources/sampler_stacks.h"
#include "tests/unit/symbols_fixture.h"

TestSuite(unwind, .init = fixture_enter, .fini = fixture_leave);

static const char chain[] =
	"#include <signal.h>\n"
	"static __attribute__((noinline)) int inner(void) { return raise(SIGUSR1) + 1; }\n"
	"static __attribute__((noinline)) int middle(int n) { volatile char a[n]; a[0] = 1; return inner() + a[0]; }\n"
	"int outer(int n) { return middle(n) + 1; }\n";

static struct decoded_sample taken;
static u8 memory[8192];

/* What the kernel would give for a sample at the signal's place. */
static void take_sample(int signal, siginfo_t *info, void *context)
{
	const mcontext_t *state = &((ucontext_t *)context)->uc_mcontext;
	struct iovec to = { memory, sizeof(memory) }, from[32];
#if defined(__x86_64__)
	static const int order[] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX,
				     REG_RSI, REG_RDI, REG_RBP, REG_RSP };

	taken = (struct decoded_sample){ .machine = EM_X86_64,
					 .register_count = 17,
					 .pc = state->gregs[REG_RIP],
					 .sp = state->gregs[REG_RSP] };
	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		taken.registers[i] = state->gregs[order[i]];
#else
	taken = (struct decoded_sample){ .machine = EM_AARCH64,
					 .register_count = 32,
					 .pc = state->pc,
					 .sp = state->sp };
	memcpy(taken.registers, state->regs, sizeof(state->regs));
	taken.registers[31] = state->sp;
#endif
	/* In pieces, since the stack may end sooner. */
	for (size_t i = 0; i < ARRAY_SIZE(from); i++)
		from[i] = (struct iovec){ (void *)taken.sp + i * 256, 256 };
	taken.copy = memory;
	taken.copy_size =
		process_vm_readv(getpid(), &to, 1, from, ARRAY_SIZE(from), 0);
}

static void sample_chain(const char *flags)
{
	struct sigaction action = { .sa_sigaction = take_sample,
				    .sa_flags = SA_SIGINFO };

	fixture_library("chain", chain, flags);
	sigaction(SIGUSR1, &action, NULL);
	((int (*)(int))fixture_load("chain", "outer"))(1000);
	fixture_note_self(0);
}

/* The named frames from "inner" on, joined by spaces. */
static const char *calls(void)
{
	static struct stack_store store;
	static char text[4096];
	struct rec_sample_user event = { .pid = getpid() };
	struct log_record record = { .id = EV_SAMPLE_USER, .data = &event };
	struct location frames[MAX_STACK_FRAMES];
	char *end = text;
	size_t count;

	store.notes = fixture_notes;
	event.stack = stack_store_add(&store, &taken, fixture_clock(0));
	fixture_notes = store.notes;
	count = symbols_stack(fixture_symbols(NULL), &record, 0, frames);
	cr_assert(count && frames[0].address == taken.pc);
	for (size_t i = 0; i < count; i++)
		end = stpcpy(stpcpy(end, frames[i].function ?: "?"), " ");
	return strstr(text, "inner") ?: strrchr(text, '?') ?: "";
}

static void expect_chain(void)
{
	const char *found = calls();

	cr_expect(!strncmp(found, "inner middle outer sample_chain ", 32), "%s",
		  found);
}

Test(unwind, through_libraries_without_frame_pointers)
{
	sample_chain("-fomit-frame-pointer");
	expect_chain();
}

Test(unwind, by_debug_frame_where_there_is_no_eh_frame)
{
	sample_chain(
		"-fomit-frame-pointer -fno-asynchronous-unwind-tables -fno-unwind-tables");
	expect_chain();
}

Test(unwind, ends_where_the_copy_does)
{
	sample_chain("");
	taken.copy_size = 800;
	cr_expect_str_eq(calls(), "inner middle ");
}

Test(unwind, ends_at_a_file_that_is_not_the_one_that_ran)
{
	sample_chain("-fno-omit-frame-pointer");
	fixture_library("chain", chain, "-Wl,--build-id=0x12345678");
	cr_expect_str_eq(calls(), "? ");
}

Test(unwind, survives_any_contents)
{
	unsigned int seed = 1;

	sample_chain("");
	for (int round = 0; round < 20; round++) {
		for (int i = 0; i < 100; i++)
			memory[rand_r(&seed) % 2048] = rand_r(&seed);
		calls();
	}
}
