/* SPDX-License-Identifier: GPL-2.0-or-later */
/* C-SKY emulates no /proc file of its own. */
