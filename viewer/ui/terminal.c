// SPDX-License-Identifier: MIT
#include "viewer/ui/terminal.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "lib/base/sorted.h"

#define ESCAPE_DELAY_MS 25
#define MOUSE_OFF "\033[?1006;1000l"

static SCREEN *screen;
static bool coloured;
static ARRAY(struct input) typed_ahead;
static volatile sig_atomic_t interrupted;

/* endwin() is not safe in a handler, so a crash has all this ready. */
static struct termios shell_modes;
static char shell_screen[256];

static void restore_and_die(int signal)
{
	if (screen) {
		tcsetattr(STDIN_FILENO, TCSANOW, &shell_modes);
		(void)!write(STDOUT_FILENO, shell_screen, strlen(shell_screen));
	}
	raise(signal);
}

static void note_interrupt(int signal)
{
	interrupted = true;
}

static const char *capability(const char *name)
{
	return tigetstr(name) ?: "";
}

/* ncurses itself sees to Ctrl-Z and to resizing. */
static void catch_signals(void)
{
	static const int fatal[] = { SIGSEGV, SIGBUS,  SIGFPE,	SIGILL,
				     SIGABRT, SIGQUIT, SIGTERM, SIGHUP };
	static char spare_stack[64 * 1024];
	const stack_t stack = { .ss_sp = spare_stack,
				.ss_size = sizeof(spare_stack) };
	const struct sigaction die = { .sa_handler = restore_and_die,
				       .sa_flags = SA_RESETHAND | SA_ONSTACK };
	const struct sigaction note = { .sa_handler = note_interrupt };

	snprintf(shell_screen, sizeof(shell_screen), "%s%s%s%s%s",
		 has_mouse() ? MOUSE_OFF : "", capability("sgr0"),
		 capability("cnorm"), capability("rmkx"), capability("rmcup"));
	sigaltstack(&stack, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		sigaction(fatal[i], &die, NULL);
	sigaction(SIGINT, &note, NULL);
}

static void start_colours(void)
{
	const char *refused = getenv("NO_COLOR");

	coloured = !(refused && *refused) && has_colors() &&
		   start_color() == OK && use_default_colors() == OK;
	for (int ink = 1; coloured && ink < INK_COUNT; ink++)
		init_pair(ink, theme_colour(ink, COLORS), -1);
}

int terminal_open(struct error *err)
{
	tcgetattr(STDIN_FILENO, &shell_modes);
	screen = newterm(NULL, stdout, stdin);
	if (!screen || !*capability("cup")) {
		terminal_close();
		return error_set(
			err, -ENOTTY,
			"cannot draw on a terminal of type \"%s\": try TERM=xterm, or pipe to cat for one frame",
			getenv("TERM") ?: "");
	}
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	mouseinterval(0);
	mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED |
			  BUTTON5_PRESSED,
		  NULL);
	start_colours();
	catch_signals();
	atexit(terminal_close);
	return 0;
}

void terminal_close(void)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen);
	screen = NULL;
}

void terminal_fit(struct canvas *canvas)
{
	canvas_reset(canvas, COLS, LINES);
}

static void convert(const struct tile *tile, cchar_t *character)
{
	const wchar_t text[] = { tile->glyph, L'\0' };
	int emphasis = tile->style.emphasis;
	attr_t attributes = (emphasis & BOLD ? A_BOLD : 0) |
			    (emphasis & REVERSE ? A_REVERSE : 0) |
			    (emphasis & UNDERLINE ? A_UNDERLINE : 0);

	if (tile->style.ink == INK_FAINT && !(coloured && COLORS >= 256))
		attributes |= A_DIM;
	setcchar(character, text, attributes, coloured ? tile->style.ink : 0,
		 NULL);
}

static bool same_tile(const struct tile *a, const struct tile *b)
{
	return a->glyph == b->glyph && a->style.ink == b->style.ink &&
	       a->style.emphasis == b->style.emphasis;
}

/* Most of a line is runs, and setcchar() is slow. */
static void show_line(const struct canvas *canvas, int y, cchar_t *characters)
{
	const struct tile *tile = canvas_tile(canvas, 0, y);
	int count = 0;

	for (int x = 0; x < canvas->width; x++, tile++) {
		if (tile->glyph == TILE_CONTINUED)
			continue;
		if (x && same_tile(tile, tile - 1))
			characters[count] = characters[count - 1];
		else
			convert(tile, &characters[count]);
		count++;
	}
	mvadd_wchnstr(y, 0, characters, count);
}

void terminal_show(const struct canvas *canvas)
{
	cchar_t *characters;

	if (!screen)
		return;
	characters = new_zeroed(cchar_t, canvas->width + 1);
	for (int y = 0; y < canvas->height; y++)
		show_line(canvas, y, characters);
	free(characters);
	refresh();
}

static enum key button_of(const MEVENT *event)
{
	if (event->bstate & BUTTON1_PRESSED)
		return K_PRESS;
	if (event->bstate & BUTTON1_RELEASED)
		return K_RELEASE;
	if (event->bstate & BUTTON4_PRESSED)
		return K_WHEEL_UP;
	return event->bstate & BUTTON5_PRESSED ? K_WHEEL_DOWN : K_NONE;
}

/* ncurses gathers the reports that come together, and gives the last first. */
static void queue_mouse(void)
{
	struct input input;
	MEVENT event;

	if (getmouse(&event) != OK)
		return;
	input = (struct input){ button_of(&event), event.x, event.y };
	queue_mouse();
	if (input.key != K_NONE)
		*array_push(&typed_ahead) = input;
}

static int function_key(int code)
{
	static const enum key keys[KEY_MAX] = {
		[KEY_LEFT] = K_LEFT,	 [KEY_RIGHT] = K_RIGHT,
		[KEY_UP] = K_UP,	 [KEY_DOWN] = K_DOWN,
		[KEY_PPAGE] = K_PAGE_UP, [KEY_NPAGE] = K_PAGE_DOWN,
		[KEY_HOME] = K_HOME,	 [KEY_END] = K_END,
		[KEY_ENTER] = K_ENTER,	 [KEY_BACKSPACE] = K_BACKSPACE,
		[KEY_DC] = K_DELETE,
	};

	if (code == KEY_MOUSE)
		queue_mouse();
	return code < KEY_MAX ? keys[code] : K_NONE;
}

static bool hung_up(void)
{
	struct pollfd input = { .fd = STDIN_FILENO };

	return poll(&input, 1, 0) > 0;
}

/* Adds what comes in time to the queue; false if nothing did. */
static bool queue_input(int timeout_ms)
{
	int kind, key = K_NONE;
	wint_t code;

	timeout(timeout_ms);
	kind = interrupted ? ERR : get_wch(&code);
	if (kind == KEY_CODE_YES)
		key = function_key(code);
	else if (kind == OK && code == CONTROL('L'))
		clearok(curscr, true);
	else if (kind == OK)
		key = code == '\b' ? K_BACKSPACE : code;
	else if (interrupted || hung_up())
		key = CONTROL('C');
	if (key == CONTROL('C'))
		interrupted = false;
	if (key != K_NONE)
		*array_push(&typed_ahead) = (struct input){ .key = key };
	return kind != ERR;
}

struct input terminal_read(int timeout_ms)
{
	struct input first = { .key = K_NONE };

	if (!typed_ahead.count)
		queue_input(timeout_ms);
	if (!typed_ahead.count)
		return first;
	first = typed_ahead.at[0];
	array_remove(&typed_ahead, typed_ahead.at);
	return first;
}

bool terminal_cancelled(void)
{
	while (screen && queue_input(0))
		continue;
	array_for_each(input, &typed_ahead)
		if (input->key == K_ESCAPE || input->key == CONTROL('C')) {
			typed_ahead.count = 0;
			return true;
		}
	return false;
}
