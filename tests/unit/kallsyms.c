// SPDX-License-Identifier: MIT
#include "rtmond/core/kallsyms.h"
#include "tests/unit/symbols_fixture.h"

#define CORE 0xffffffff81000000
#define MODULE 0xffffffffc0000000

static struct kallsyms *table;

static void open_table(const char *text)
{
	struct error err;

	fixture_shell("mkdir -p proc sys/kernel");
	fixture_file("proc/kallsyms", text);
	table = kallsyms_open(".", &err);
}

static void finish(void)
{
	kallsyms_close(table);
	fixture_leave();
}

TestSuite(kallsyms, .init = fixture_enter, .fini = finish);

static const char machine[] = "0000000000000000 A fixed_percpu_data\n"
			      "ffffffff81000000 T _stext\n"
			      "ffffffff81000000 T startup\n"
			      "ffffffff81000100 t unused\n"
			      "ffffffff81000200 W schedule\n"
			      "ffffffff81000300 T _etext\n"
			      "ffffffff82000000 D jiffies\n"
			      "ffffffffc0000080 t last\t[motor]\n"
			      "ffffffffc0000000 t first\t[motor]\n"
			      "ffffffffc0100000 t bpf_prog_1\t[bpf]\n";

static struct location name(u64 address)
{
	kallsyms_name(table, address, &fixture_notes);
	return symbols_kernel(fixture_symbols("."), address, LOOKUP_LINE);
}

Test(kallsyms, names_functions_and_nothing_between_them)
{
	open_table(machine);
	cr_expect_str_eq(name(CORE + 5).function, "startup");
	cr_expect_eq(name(CORE + 0x2ff).offset, 0xff);
	cr_expect_str_eq(name(MODULE + 0x7f).function, "first");
	cr_expect_str_eq(name(MODULE + 0x90).object, "[motor]");
	cr_expect_null(name(CORE + 0x300).function);
	cr_expect_null(name(CORE + 0x1000000).function);
	cr_expect_null(name(MODULE + 0x10000).function);
	cr_expect_null(name(MODULE + 0x100000).function);
}

Test(kallsyms, a_log_gets_only_the_names_that_its_runs_need_and_once)
{
	struct run_builder events = {};
	struct run run;
	size_t size;

	open_table(machine);
	run_add(&events, EV_SWITCH, 0);
	((struct rec_alloc *)run_add(&events, EV_ALLOC, 1 << 30))->site =
		CORE + 0x210;
	run = run_built(&events);
	kallsyms_name_run(table, &run, &fixture_notes);
	size = fixture_notes.bytes.count;
	kallsyms_name(table, CORE + 0x220, &fixture_notes);
	cr_expect_eq(fixture_notes.bytes.count, size);
	cr_expect_str_eq(
		symbols_kernel(fixture_symbols(NULL), CORE + 0x210, 0).function,
		"schedule");
	cr_expect_null(memmem(fixture_notes.bytes.at, size, "unused", 6));
	run_free(&events);
}

Test(kallsyms, hidden_addresses_are_refused)
{
	open_table("0000000000000000 T _stext\n0000000000000000 T schedule\n");
	cr_expect_null(table);
}

Test(kallsyms, a_later_module_is_named_unless_it_took_a_named_address)
{
	open_table(machine);
	cr_expect_str_eq(name(MODULE + 1).function, "first");
	cr_expect_null(name(MODULE + 0x20001).function);
	fixture_file("proc/modules", "pump 4096 0 - Live 0xffffffffc0000000\n");
	fixture_file("proc/kallsyms", "ffffffffc0000000 t usurper\t[pump]\n"
				      "ffffffffc0020000 t flow\t[pump]\n");
	kallsyms_refresh(table);
	cr_expect_str_eq(name(MODULE + 0x20001).function, "flow");
	cr_expect_null(name(MODULE + 1).function);
}

static const char source[] = "int startup(void) { return 1; }\n"
			     "int schedule(void) { return 2; }\n"
			     "int first(void) { return 3; }\n";

Test(kallsyms, lines_come_from_the_matching_vmlinux)
{
	open_table(machine);
	fixture_library("core", source, "");
	fixture_shell(
		"objcopy -O binary -j .note.gnu.build-id core.so sys/kernel/notes && "
		"mkdir boot && mv core.so boot/vmlinux-6.1.0-test");
	cr_expect_eq(name(CORE + 0x201).line, 2);

	fixture_library("core", source, "-Wl,--build-id=0x12345678");
	fixture_shell("mv core.so boot/vmlinux-6.1.0-test");
	cr_expect_null(name(CORE + 0x201).file);
	cr_expect_str_eq(name(CORE + 0x201).function, "schedule");
}

Test(kallsyms, lines_come_from_a_relocatable_module)
{
	open_table(machine);
	fixture_file("motor.c", source);
	fixture_shell(
		"cc -g -c motor.c && ld -r --build-id -o motor.ko motor.o && "
		"mkdir -p sys/module/motor/notes && objcopy -O binary -j .note.gnu.build-id "
		"motor.ko sys/module/motor/notes/.note.gnu.build-id");
	cr_expect_eq(name(MODULE + 1).line, 3);
}
