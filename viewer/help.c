// SPDX-License-Identifier: MIT
#include "viewer/help.h"

#include <ctype.h>
#include <stdio.h>

#include "viewer/text/wrap.h"

#define WIDTH 80
#define TERM_COLUMNS 20
#define STATUS_COLUMNS 3

static void add_entry(struct text *out, const char *term, int columns,
		      const char *words)
{
	text_printf(out, "  %-*s", columns, term);
	wrap_line(out, words, WIDTH);
}

static void add_options(struct text *out, const struct subcommand *command,
			const struct flag *flags)
{
	struct text term = {};

	for (const struct flag *flag = flags; flag->name; flag++) {
		if (!subcommand_is_among(command, flag->commands))
			continue;
		text_clear(&term);
		if (flag->letter)
			text_printf(&term, "-%c, ", flag->letter);
		text_printf(&term, "--%s %s", flag->name,
			    flag->value_name ?: "");
		add_entry(out, text_string(&term), TERM_COLUMNS, flag->help);
	}
	text_free(&term);
}

static void add_overview(struct text *out, const struct subcommand *browsing,
			 const struct flag *flags)
{
	text_add(
		out,
		"usage: rtview [OPTION]... LOG          browse the log; ? lists the keys\n"
		"       rtview COMMAND [OPTION]... LOG\n"
		"       rtview COMMAND --help           its options and exit statuses\n"
		"LOG may be - for standard input, several logs of one machine, or another\n"
		"tracer's file: ftrace text, trace.dat, a CTF directory or an OCaml eventlog.\n"
		"\nCommands:\n");
	for (const struct subcommand *command = subcommands; command->name;
	     command++)
		if (command->help)
			add_entry(out, command->name, TERM_COLUMNS,
				  command->help);
	text_add(out, "\nOptions for browsing:\n");
	add_options(out, browsing, flags);
}

static void add_command(struct text *out, const struct subcommand *command,
			const struct flag *flags)
{
	text_printf(out, "usage: rtview %s [OPTION]... %s\n%c%s.\n\nOptions:\n",
		    command->name, command->operands ?: "LOG...",
		    toupper(*command->help), command->help + 1);
	add_options(out, command, flags);
	text_add(out, "\nExit status:\n");
	add_entry(out, "0", STATUS_COLUMNS, command->success ?: "done");
	add_entry(out, "1", STATUS_COLUMNS, command->failure ?: "an error");
	add_entry(out, "2", STATUS_COLUMNS, "wrong usage");
}

void help_print(const struct subcommand *command, const struct flag *flags)
{
	struct text out = {};

	if (command->help)
		add_command(&out, command, flags);
	else
		add_overview(&out, command, flags);
	fputs(text_string(&out), stdout);
	text_free(&out);
}
