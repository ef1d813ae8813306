/* The cases, profiles and architectures, and choices among them. */
#pragma once

#include "harness/suite/cases.h"
#include "harness/toolchain/profiles.h"

struct catalogue {
    GPtrArray *cases, *profiles;
};

/* `more_profiles` is the path of a user's own key file, or NULL. */
struct catalogue *catalogue_load(const char *more_profiles, GError **error);
void catalogue_free(struct catalogue *catalogue);
AUTO_FREED(catalogue, catalogue_free)

const struct test_case *catalogue_case(const struct catalogue *catalogue, const char *name,
                                       GError **error);
const struct profile *catalogue_profile(const struct catalogue *catalogue, const char *name,
                                        GError **error);

/*
 * These take the lists that options give, and return what they name in the catalogue's order.
 * With no names, that is every architecture, every case and the quick profiles.
 */
GPtrArray *choose_architectures(char *const *lists, GError **error);
GPtrArray *choose_cases(const struct catalogue *catalogue, char *const *lists, GError **error);
GPtrArray *choose_profiles(const struct catalogue *catalogue, char *const *lists, GError **error);

/* Says that a quick profile takes this case when no case or profile is named. */
bool is_in_quick_set(const struct test_case *test_case, const struct profile *profile);
/* Why a case can't be run in a profile on an architecture, or NULL. */
char *skip_reason(const struct arch *arch, const struct test_case *test_case,
                  const struct profile *profile);
