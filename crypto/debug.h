/* Assertions too dear for the default build. Builds with a sanitizer or without -O check them. */
#ifndef PQ5_CRYPTO_DEBUG_H
#define PQ5_CRYPTO_DEBUG_H

#include <assert.h>

#if defined(__SANITIZE_ADDRESS__) || defined(PQ5_FUZZING) || !defined(__OPTIMIZE__)
#define PQ5_DEBUG_ASSERT(condition) assert(condition)
#else
#define PQ5_DEBUG_ASSERT(condition) assert(1 || (condition))
#endif

#endif
