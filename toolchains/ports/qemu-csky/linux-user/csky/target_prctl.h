/* SPDX-License-Identifier: GPL-2.0-or-later */
/* C-SKY has no prctl of its own. */
