/* In place of the one that configure wrote for sh. */
#include "libunwind-csky.h"
