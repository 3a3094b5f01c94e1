// SPDX-License-Identifier: MIT
/* A 32-bit program with no C library: 100 calls of getppid, then exit. */
enum { I386_EXIT = 1, I386_GETPPID = 64 };

void _start(void);

static void call(int number, int argument)
{
	__asm__ __volatile__("int $0x80" : "+a"(number) : "b"(argument));
}

void _start(void)
{
	for (int i = 0; i < 100; i++)
		call(I386_GETPPID, 7);
	call(I386_EXIT, 0);
}
