// SPDX-License-Identifier: MIT
#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "rtmond/sources/mapping_note.h"
#include "tests/unit/symbols_fixture.h"

TestSuite(symbols, .init = fixture_enter, .fini = fixture_leave);

static const char motor[] = "static int hidden(int x) { return x * 3; }\n"
			    "int (*find_hidden(void))(int) { return hidden; }\n"
			    "int step(int) __asm__(\"_ZN5motor4stepEi\");\n"
			    "int step(int x) { return x + 1; }\n"
			    "int f(void) { return 7; }\n";

static const char other[] = "int impostor(int x) { return x * 5 + 1; }\n";

static struct location locate(struct symbols *symbols, u64 address)
{
	return symbols_user(symbols, getpid(), 0, address, LOOKUP_LINE);
}

static u64 load_hidden(void)
{
	return (uintptr_t)((void *(*)(void))fixture_load("motor",
							 "find_hidden"))();
}

static u64 note_motor(const char *flags)
{
	u64 hidden;

	fixture_library("motor", motor, flags);
	hidden = load_hidden();
	fixture_note_self(0);
	return hidden;
}

static void expect_hidden(const char *sysroot, u64 hidden)
{
	struct location found = locate(fixture_symbols(sysroot), hidden);

	cr_assert(found.function && found.file);
	cr_expect_str_eq(found.function, "hidden");
	cr_expect_str_eq(basename(found.file), "motor.c");
	cr_expect_eq(found.line, 1);
}

static void expect_bare(const char *sysroot, u64 address, const char *notice)
{
	struct symbols *symbols = fixture_symbols(sysroot);
	struct location found = locate(symbols, address);

	locate(symbols, address + 1);
	cr_expect(!found.function && !found.file);
	cr_assert(symbols_notice(symbols, 0));
	cr_expect(strstr(symbols_notice(symbols, 0), notice), "%s",
		  symbols_notice(symbols, 0));
	cr_expect_null(symbols_notice(symbols, 1));
}

Test(symbols, a_loaded_library_gives_function_offset_file_and_line)
{
	u64 hidden = note_motor("");
	struct symbols *symbols = fixture_symbols(NULL);
	struct location found = locate(symbols, hidden + 2);

	cr_expect_eq(found.offset, 2);
	cr_expect_str_eq(basename(found.object), "motor.so");
	cr_expect_null(symbols_notice(symbols, 0));
	expect_hidden(NULL, hidden);
}

Test(symbols, the_program_itself)
{
	fixture_note_self(0);
	cr_expect_str_eq(
		locate(fixture_symbols(NULL), (uintptr_t)note_motor).function,
		"note_motor");
}

Test(symbols, code_whose_address_is_not_its_offset)
{
	expect_hidden(NULL, note_motor("-Wl,-Ttext-segment=0x7700000"));
}

Test(symbols, only_cxx_names_are_demangled)
{
	struct symbols *symbols;

	note_motor("");
	symbols = fixture_symbols(NULL);
	cr_expect_str_eq(locate(symbols,
				fixture_load("motor", "_ZN5motor4stepEi"))
				 .function,
			 "motor::step(int)");
	cr_expect_str_eq(locate(symbols, fixture_load("motor", "f")).function,
			 "f");
}

Test(symbols, a_return_address_belongs_to_the_call_before_it)
{
	struct location found;
	u64 next;

	fixture_library(
		"last",
		"void ends(void (*call)(void)) { call(); __builtin_unreachable(); }\n"
		"void next(void) {}\n",
		"-falign-functions=1 -fno-toplevel-reorder");
	next = fixture_load("last", "next");
	fixture_note_self(0);
	found = symbols_user(fixture_symbols(NULL), getpid(), 0, next,
			     LOOKUP_RETURN | LOOKUP_LINE);
	cr_expect_str_eq(found.function, "ends");
	cr_expect_eq(found.offset, next - fixture_load("last", "ends"));
	cr_expect_eq(found.line, 1);
}

Test(symbols, a_stripped_file_does_not_give_the_nearest_name)
{
	u64 hidden = note_motor("-s");
	struct symbols *symbols = fixture_symbols(NULL);

	cr_expect_null(locate(symbols, hidden).function);
	cr_expect_str_eq(locate(symbols, fixture_load("motor", "f")).function,
			 "f");
}

Test(symbols, lines_need_no_aranges)
{
	u64 hidden = note_motor("");

	fixture_shell(
		"objcopy -R .debug_aranges motor.so new.so && mv new.so motor.so");
	expect_hidden(NULL, hidden);
}

static void split_debug_file(void)
{
	fixture_shell(
		"objcopy --only-keep-debug motor.so motor.debug && "
		"objcopy -S --add-gnu-debuglink=motor.debug motor.so new.so && "
		"mv new.so motor.so");
}

Test(symbols, a_debug_file_by_link)
{
	u64 hidden = note_motor("");

	split_debug_file();
	expect_hidden(NULL, hidden);
	fixture_shell("mkdir .debug && mv motor.debug .debug");
	expect_hidden(NULL, hidden);
	fixture_shell(
		"mkdir -p root$PWD root/usr/lib/debug$PWD && cp motor.so root$PWD && "
		"mv .debug/motor.debug root/usr/lib/debug$PWD");
	expect_hidden("root", hidden);
}

Test(symbols, a_debug_file_by_build_id)
{
	u64 hidden = note_motor("-Wl,--build-id=0xab12345678abcdef");

	split_debug_file();
	fixture_shell(
		"d=root/usr/lib/debug/.build-id/ab && mkdir -p $d && "
		"mv motor.debug $d/12345678abcdef.debug && mv motor.so root");
	expect_hidden("root", hidden);
}

Test(symbols, a_stale_debug_file_is_not_used)
{
	u64 hidden = note_motor("");
	struct location found;

	split_debug_file();
	fixture_library("other", other, "");
	fixture_shell("objcopy --only-keep-debug other.so motor.debug");
	found = locate(fixture_symbols(NULL), hidden);
	cr_expect(!found.function && !found.file);
}

Test(symbols, a_rebuilt_file_gives_a_notice_and_no_name)
{
	u64 hidden = note_motor("");

	fixture_shell("mkdir -p root$PWD && cp motor.so root$PWD");
	fixture_library("motor", other, "");
	expect_bare(NULL, hidden, "motor.so is not the file that ran");
	expect_hidden("root", hidden);
}

Test(symbols, a_file_that_is_gone_cut_or_not_a_file)
{
	u64 hidden = note_motor("");

	fixture_shell("mv motor.so whole");
	expect_bare(NULL, hidden, "cannot find");
	fixture_shell("head -c 100 whole > motor.so");
	expect_bare(NULL, hidden, "motor.so");
	fixture_shell("rm motor.so && mkfifo motor.so");
	expect_bare(NULL, hidden, "cannot find");
}

Test(symbols, without_a_build_id_only_an_untouched_file_is_trusted)
{
	u64 hidden = note_motor("-Wl,--build-id=none");

	expect_hidden(NULL, hidden);
	fixture_library("motor", other, "-Wl,--build-id=none");
	expect_bare(NULL, hidden, "may have changed");
	fixture_library("motor", motor, "-Wl,--build-id=none");
	expect_hidden("/", hidden);
}

Test(symbols, a_note_never_has_the_id_of_a_file_that_took_the_path)
{
	char path[PATH_MAX];
	struct rec_mapping *note;

	fixture_library("motor", motor, "");
	cr_assert(realpath("motor.so", path));
	mapping_note_add(
		&fixture_notes, 0,
		&(struct mapping){ .pid = getpid(), .inode = 1, .path = path });
	note = (void *)fixture_notes.bytes.at;
	cr_expect_eq(note->build_id_size, 0);
}

Test(symbols, the_vdso_comes_from_the_log)
{
	const Elf64_Ehdr *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size = vdso->e_shoff + vdso->e_shnum * sizeof(Elf64_Shdr);
	struct symbols *symbols;
	bool named = false;

	fixture_note_self(0);
	run_add_tail(&fixture_notes, EV_VDSO, fixture_clock(0), vdso, size);
	symbols = fixture_symbols(NULL);
	for (size_t at = 0; at < size; at++)
		named |= !!strstr(
			locate(symbols, (uintptr_t)vdso + at).function ?: "",
			"clock_gettime");
	cr_expect(named);
}
