/* The names that C++ and Rust have in source, from those of their symbols. */
#pragma once

#include <stdbool.h>

/* As c++filt gives it, less a return type and Rust's hash; any other name as it is. Interned. */
const char *demangled(const char *symbol);
/* Less its parameters and generic arguments too, for where there is little room. */
const char *demangled_briefly(const char *symbol);

/*
 * Says whether a user means this C++ or Rust symbol by a name. For `ns::Box<int>::get(long) const`
 * that is the whole, the same with no `const`, `ns::Box<int>::get` or `ns::Box::get`, with any
 * spacing. For Rust's `<a::B as C>::f` it is also `a::B::f`. Its clones answer too.
 */
bool demangles_to(const char *symbol, const char *wanted);
