// SPDX-License-Identifier: MIT
#include "rtmond/sources/levels.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/ftrace/levels.h"
#include "rtmond/core/machine.h"

/* A message-signalled interrupt is never shared, so its number will do. */
static const struct {
	const char *pattern;
	u8 level;
} irq_files[] = {
	{ "/sys/class/net/*/device/msi_irqs/*", LEVEL_NETWORK },
	{ "/sys/class/uio/*/device/msi_irqs/*", LEVEL_USER },
};

static void load_devices(struct device_irqs *devices)
{
	devices->loaded = true;
	for (size_t i = 0; i < ARRAY_SIZE(irq_files); i++) {
		glob_t found = {};

		glob(irq_files[i].pattern, GLOB_NOSORT, NULL, &found);
		for (size_t n = 0; n < found.gl_pathc; n++)
			*array_push(&devices->known) = (struct device_irq){
				strtoul(basename(found.gl_pathv[n]), NULL, 10),
				irq_files[i].level
			};
		globfree(&found);
	}
}

/* UIO asks for its interrupt under the name that it shows in sysfs. */
static bool is_uio_name(const char *name)
{
	glob_t found = {};
	bool matches = false;

	glob("/sys/class/uio/*/name", GLOB_NOSORT, NULL, &found);
	for (size_t n = 0; n < found.gl_pathc; n++) {
		char *line = machine_read_line(found.gl_pathv[n]);

		matches |= !strcmp(line, name);
		free(line);
	}
	globfree(&found);
	return matches;
}

static bool device_exists(const char *directory, const char *name,
			  size_t length, const char *inside)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%.*s/%s", directory, (int)length, name,
		 inside);
	return length && access(path, F_OK) == 0;
}

/* A queue's handler is its device's name and a suffix: virtio0-input.0. */
static bool is_network_name(const char *name)
{
	size_t whole = strlen(name), stem = strcspn(name, "-");

	return device_exists("/sys/class/net", name, whole, "device") ||
	       device_exists("/sys/class/net", name, stem, "device") ||
	       device_exists("/sys/bus/virtio/devices", name, stem, "net") ||
	       device_exists("/sys/bus/platform/devices", name, whole, "net");
}

/* A legacy line may be shared, so only its handler's name can tell. */
static u8 level_of_device(u32 irq, const char *name,
			  struct device_irqs *devices)
{
	if (!devices->loaded)
		load_devices(devices);
	array_for_each(known, &devices->known)
		if (known->irq == irq)
			return known->level;
	if (is_network_name(name))
		return LEVEL_NETWORK;
	return is_uio_name(name) ? LEVEL_USER : LEVEL_OTHER;
}

u8 levels_find(const struct rec_label *label, struct device_irqs *devices)
{
	u8 level = ftrace_level_by_name(label);
	char name[NAME_MAX];

	if (level != LEVEL_OTHER || label->kind != LABEL_DEVICE)
		return level;
	snprintf(name, sizeof(name), "%.*s", label->name_size, label->name);
	return level_of_device(label->irq, name, devices);
}

void device_irqs_free(struct device_irqs *devices)
{
	free(devices->known.at);
}
