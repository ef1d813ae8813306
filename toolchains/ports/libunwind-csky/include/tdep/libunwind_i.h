/* In place of the one that configure wrote for sh. */
#include "tdep-csky/libunwind_i.h"
