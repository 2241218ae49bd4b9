/* Some builds of liboqs, 0.13.0's for AVX2 among them, leave out the bound on z and mishandle a
 * hint whose low part is 0. An audit finds that out by trying. */
#ifndef PQ5_CRYPTO_MLDSA_AUDIT_H
#define PQ5_CRYPTO_MLDSA_AUDIT_H

#include "crypto/mldsa/mldsa.h"

#include <oqs/oqs.h>

/* True if the library gives FIPS 204's verdicts on such signatures. Asks it once for each set. */
PQ5_MUST_USE bool pq5_mldsa_passes_audit(const pq5_mldsa_set *set, const OQS_SIG *library);

#endif
