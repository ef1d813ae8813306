#include "tests/unit/suite.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>

int main(void)
{
    /* check's own limit is four seconds, which a busy machine can exceed. */
    setenv("CK_DEFAULT_TIMEOUT", "120", 0);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
