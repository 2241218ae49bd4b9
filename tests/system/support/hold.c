/* Preloaded into a resolver, it holds a thread up after an Ed25519 verification if the working
 * directory has the file "hold". It renames that to "held", and goes on once the file is gone. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

typedef int verifier(const unsigned char *signature, const unsigned char *message,
                     unsigned long long size, const unsigned char *key);

verifier crypto_sign_ed25519_verify_detached;

static _Thread_local bool has_verified;

int crypto_sign_ed25519_verify_detached(const unsigned char *signature,
                                        const unsigned char *message, unsigned long long size,
                                        const unsigned char *key)
{
    has_verified = true;
    verifier *verify = (verifier *)dlsym(RTLD_NEXT, __func__);
    return verify(signature, message, size, key);
}

/* The plugin times the verification here, without the key cache's lock, which a reload needs. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (has_verified && rename("hold", "held") == 0) {
        while (access("held", F_OK) == 0)
            usleep(1000);
    }
    has_verified = false;
    return (int)syscall(SYS_clock_gettime, clock, now);
}
