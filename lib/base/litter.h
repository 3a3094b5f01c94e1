/* SPDX-License-Identifier: MIT */
/* A file or directory that must not be left, however the program ends. */
#ifndef BASE_LITTER_H
#define BASE_LITTER_H

/*
 * From now on, exit() and the usual signals remove @path.  After kill -9 or a
 * crash, a child process does.  One at a time, and with no other thread running.
 */
void litter_watch(const char *path);
/* Removes it now, with all that is in it, and ends the watch. */
void litter_remove(void);
/* Only ends the watch. */
void litter_forget(void);

#endif
