/*
 * What the command and the plugin agree on about -plugin file=PATH,declared-api=N,channel=ID,
 * program=N. Programs are numbered from 0, and each exec adds one. With no channel, the plugin only
 * shows whether it can be loaded.
 */
#pragma once

/* The versions of QEMU's API that the plugin can declare. Those between accept the oldest. */
#define OLDEST_API 4
#define NEWEST_API 7

#define API_OPTION ",declared-api="
#define UNKNOWN_API "its plugin API is version"
