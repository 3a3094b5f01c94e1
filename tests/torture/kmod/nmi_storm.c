// SPDX-License-Identifier: MIT
/*
 * While it is loaded, every CPU of QEMU's PC takes NMIs, at moments that have
 * nothing to do with what it is running: the old interval timer, which the kernel
 * no longer uses, is wired to them.  It prints its counts as it unloads.
 */
#include <linux/i8253.h>
#include <linux/io.h>
#include <linux/module.h>
#include <asm/apicdef.h>
#include <asm/nmi.h>

#define IOAPIC_WINDOW 0x10
#define TIMER_ROUTE_LOW 0x14
#define TIMER_ROUTE_HIGH 0x15
#define EVERY_CPU 0xff000000
#define PIT_PERIODIC 0x34

static unsigned int hertz = 1000;
module_param(hertz, uint, 0);

static void __iomem *ioapic;
static atomic_t taken, in_modules;

static int count_nmi(unsigned int type, struct pt_regs *regs)
{
	atomic_inc(&taken);
	if (!user_mode(regs) && regs->ip >= MODULES_VADDR)
		atomic_inc(&in_modules);
	return NMI_HANDLED;
}

static void write_ioapic(u32 index, u32 value)
{
	writel(index, ioapic);
	writel(value, ioapic + IOAPIC_WINDOW);
}

static int __init storm_begin(void)
{
	u16 period = PIT_TICK_RATE / max(hertz, 20U);
	int ret;

	ioapic = ioremap(IO_APIC_DEFAULT_PHYS_BASE, PAGE_SIZE);
	if (!ioapic)
		return -ENOMEM;
	ret = register_nmi_handler(NMI_LOCAL, count_nmi, 0, "storm");
	if (ret) {
		iounmap(ioapic);
		return ret;
	}
	outb(PIT_PERIODIC, PIT_MODE);
	outb(period & 0xff, PIT_CH0);
	outb(period >> 8, PIT_CH0);
	write_ioapic(TIMER_ROUTE_HIGH, EVERY_CPU);
	write_ioapic(TIMER_ROUTE_LOW, APIC_DM_NMI);
	return 0;
}

static void __exit storm_end(void)
{
	write_ioapic(TIMER_ROUTE_LOW, APIC_LVT_MASKED);
	/* Each CPU takes its last NMI before it answers. */
	kick_all_cpus_sync();
	unregister_nmi_handler(NMI_LOCAL, "storm");
	iounmap(ioapic);
	pr_info("nmi_storm: {\"nmis\": %d, \"in_modules\": %d}\n",
		atomic_read(&taken), atomic_read(&in_modules));
}

module_init(storm_begin);
module_exit(storm_end);
MODULE_DESCRIPTION("Sends every CPU a stream of NMIs");
MODULE_LICENSE("Dual MIT/GPL");
