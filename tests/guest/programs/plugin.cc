// SPDX-License-Identifier: MIT
// A library for the loader, built once for each NAME.
namespace NAME
{
static void on_signal(int)
{
}
} // namespace NAME

void (*handler)(int) = NAME::on_signal;
