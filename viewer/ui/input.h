/* SPDX-License-Identifier: MIT */
/* What the user did, in terms that owe nothing to ncurses. */
#ifndef UI_INPUT_H
#define UI_INPUT_H

#define CONTROL(letter) ((letter)&0x1f)

/* A key is a Unicode character, or one of these. */
enum key {
	K_NONE = 0,
	K_TAB = '\t',
	K_ENTER = '\n',
	K_ESCAPE = 0x1b,
	K_BACKSPACE = 0x7f,
	K_LEFT = 0x110000,
	K_RIGHT,
	K_UP,
	K_DOWN,
	K_PAGE_UP,
	K_PAGE_DOWN,
	K_HOME,
	K_END,
	K_DELETE,
	K_PRESS,
	K_RELEASE,
	K_WHEEL_UP,
	K_WHEEL_DOWN,
};

struct input {
	int key;
	int x, y; /* of the mouse, from K_PRESS on */
};

#endif
