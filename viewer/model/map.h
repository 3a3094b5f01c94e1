/* SPDX-License-Identifier: MIT */
#include "lib/base/map.h"
