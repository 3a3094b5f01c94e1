// SPDX-License-Identifier: MIT
/* ftrace's binary events, and the translator's memory of tasks. */
#include <criterion/criterion.h>

#include "lib/ftrace/binary.h"
#include "lib/ftrace/translator.h"

#define EVENT_ID 0x123
#define EVENT_TID 0x10203
#define FIXED_SIZE 72

static const char format[] =
	"name: probe\nID: 291\nformat:\n"
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
	"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
	"\tfield:char comm[8];\toffset:8;\tsize:8;\tsigned:1;\n"
	"\tfield:int prio;\toffset:16;\tsize:4;\tsigned:1;\n"
	"\tfield:unsigned int irq;\toffset:20;\tsize:4;\tsigned:0;\n"
	"\tfield:void * where;\toffset:24;\tsize:8;\tsigned:0;\n"
	"\tfield:short nice;\toffset:32;\tsize:2;\tsigned:1;\n"
	"\tfield:u16 ports[3];\toffset:34;\tsize:6;\tsigned:0;\n"
	"\tfield:u32 args[6];\toffset:40;\tsize:24;\tsigned:0;\n"
	"\tfield:__data_loc char[] path;\toffset:64;\tsize:4;\tsigned:1;\n"
	"\tfield:__rel_loc char[] near;\toffset:68;\tsize:4;\tsigned:1;\n\n"
	"print fmt: \"%d\", REC->prio\n";

static struct binary_event binary;
static struct tep_handle *tep;
static u8 bytes[FIXED_SIZE + sizeof("/bin/sh")];

static void put(size_t offset, size_t size, u64 number)
{
	for (size_t i = 0; i < size; i++, number >>= 8)
		bytes[offset + (tep_is_file_bigendian(tep) ? size - 1 - i : i)] =
			number;
}

static void set_up_record(enum tep_endian endian)
{
	tep = tep_alloc();
	tep_set_file_bigendian(tep, endian);
	tep_set_long_size(tep, sizeof(u64));
	cr_assert_eq(tep_parse_event(tep, format, strlen(format), "test"), 0);
	put(0, 2, EVENT_ID);
	put(4, 4, EVENT_TID);
	memcpy(bytes + 8, "loop\0\0\0", 8);
	put(16, 4, -1);
	put(20, 4, 0x80000001);
	put(24, 8, 0xffff888001020304);
	put(32, 2, -20);
	for (size_t i = 0; i < 3; i++)
		put(34 + 2 * i, 2, 0x100 + i);
	for (size_t i = 0; i < 6; i++)
		put(40 + 4 * i, 4, 0xf0000000 + i);
	put(64, 4, sizeof("/bin/sh") << 16 | FIXED_SIZE);
	put(68, 4, sizeof("sh") << 16 | strlen("/bin/"));
	memcpy(bytes + FIXED_SIZE, "/bin/sh", sizeof("/bin/sh"));
}

static void finish(void)
{
	binary_event_free(&binary);
	tep_free(tep);
}

TestSuite(ftrace_binary, .fini = finish);

static bool read_from(void *data, size_t size)
{
	struct tep_record record = { .data = data, .size = (int)size };

	return binary_event_read(&binary, tep, &record);
}

static u64 number_of(const char *names)
{
	u64 number;

	cr_assert(ftrace_hex(&binary.event, names, &number), "no %s", names);
	return number;
}

/* Twice, since the second time the memo answers. */
static void expect_every_field(void)
{
	const struct ftrace_event *event = &binary.event;

	for (int prio = -1; prio >= -2; prio--) {
		put(16, 4, prio);
		cr_assert(read_from(bytes, sizeof(bytes)));
		cr_expect_eq(event->tid, EVENT_TID);
		cr_expect_str_eq(ftrace_text(event, "comm"), "loop");
		cr_expect_eq((s64)number_of("prio"), prio);
		cr_expect_eq(number_of("vec|irq"), 0x80000001);
		cr_expect_eq(number_of("where"), 0xffff888001020304);
		cr_expect_eq((s64)number_of("nice"), -20);
		cr_expect_str_eq(ftrace_text(event, "ports"),
				 "0x100,0x101,0x102");
		cr_expect_eq(number_of("arg5"), 0xf0000005);
		cr_expect_str_eq(ftrace_text(event, "path"), "/bin/sh");
		cr_expect_str_eq(ftrace_text(event, "near"), "sh");
		cr_expect_null(ftrace_find(event, "pri"));
	}
}

Test(ftrace_binary, reads_every_kind_of_field_little_endian)
{
	set_up_record(TEP_LITTLE_ENDIAN);
	expect_every_field();
}

Test(ftrace_binary, reads_every_kind_of_field_big_endian)
{
	set_up_record(TEP_BIG_ENDIAN);
	expect_every_field();
}

Test(ftrace_binary, a_name_that_fills_its_field_still_ends)
{
	set_up_record(TEP_LITTLE_ENDIAN);
	memset(bytes + 8, 'x', 8);
	cr_assert(read_from(bytes, sizeof(bytes)));
	cr_expect_str_eq(ftrace_text(&binary.event, "comm"), "xxxxxxxx");
}

Test(ftrace_binary, refuses_a_record_that_is_cut_or_has_no_format)
{
	set_up_record(TEP_LITTLE_ENDIAN);
	for (size_t size = 1; size < sizeof(bytes); size++) {
		void *cut = memcpy(must(malloc(size)), bytes, size);

		cr_expect(!read_from(cut, size), "%zu bytes", size);
		free(cut);
	}
	put(0, 2, EVENT_ID + 1);
	cr_expect(!read_from(bytes, sizeof(bytes)));
}

Test(ftrace_binary, look_ups_are_right_when_the_memo_is_full)
{
	static char names[2 * FTRACE_MEMO_SIZE][8];

	set_up_record(TEP_LITTLE_ENDIAN);
	cr_assert(read_from(bytes, sizeof(bytes)));
	for (size_t i = 0; i < 2 * ARRAY_SIZE(names); i++) {
		char *name = names[i % ARRAY_SIZE(names)];

		memcpy(name, i % 2 ? "arg1" : "arg0", sizeof("arg0"));
		cr_expect_eq(number_of(name), 0xf0000000 + i % 2);
	}
}

#define LIVING 10

static bool is_gone(u32 tid)
{
	return tid > LIVING;
}

Test(ftrace_tasks, the_dead_are_forgotten_but_not_at_once)
{
	static const struct translator_ops ops;
	struct translator *translator = translator_new(&ops, NULL);

	for (u32 tid = 1; tid < 100000; tid++) {
		translator_task(translator, tid)->chosen = true;
		translator_sweep(translator, is_gone);
		cr_assert(translator_task(translator, tid)->chosen);
	}
	cr_expect_lt(translator->tasks.count, 3000);
	for (u32 tid = 1; tid <= LIVING; tid++)
		cr_expect(translator_task(translator, tid)->chosen);
	translator_free(translator);
}
