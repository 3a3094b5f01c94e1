/* SPDX-License-Identifier: MIT */
/* A temporary file or directory that is removed however the program ends. */
#ifndef BASE_TEMP_PATH_H
#define BASE_TEMP_PATH_H

/*
 * From now on, exit() and the usual signals remove @path.  After kill -9 or a
 * crash, a child process does.  Only one path can be registered at a time, and
 * no other thread may be running.
 */
void temp_path_register(const char *path);
/* Removes the registered path now, with all that is in it. */
void temp_path_remove(void);
/* Ends the registration, and leaves the path in place. */
void temp_path_keep(void);

#endif
