/* Ed448 on libdecaf, with and without a table, against OpenSSL. */
#include "crypto/library/shake.h"
#include "crypto/sign/signer.h"
#include "tests/unit/support/crypto_support.h"

#include <stdio.h>

#define SIZE 57
#define MESSAGE TEXT("signed data")
#define ED448 pq5_scheme_by_name("ed448")
#define BASE                                                                                       \
    "14fa30f25b790898adc8d74e2c13bdfdc4397ce61cffd33ad7c2a0051e9c7887"                             \
    "4098a36c7373ea4b62c7c9563720768824bcb66e71463f6900"

static BN_CTX *scratch;
static BIGNUM *prime, *order;

static BIGNUM *new_number(const char *decimal)
{
    BIGNUM *number = NULL;
    ck_assert(BN_dec2bn(&number, decimal));
    return pq5_test_keep(number);
}

static BIGNUM *read_number(pq5_bytes bytes)
{
    return pq5_test_keep(BN_lebin2bn(bytes.data, (int)bytes.size, NULL));
}

static pq5_bytes written(const BIGNUM *number)
{
    uint8_t *bytes = resized_copy(TEXT(""), SIZE);
    ck_assert_int_eq(BN_bn2lebinpad(number, bytes, SIZE), SIZE);
    return pq5_bytes_of(bytes, SIZE);
}

static void set_up(void)
{
    scratch = pq5_test_keep(BN_CTX_new());
    prime = new_number("0");
    order = new_number("0");
    ck_assert(BN_set_bit(prime, 448) && BN_sub_word(prime, 1) && BN_clear_bit(prime, 224));
    ck_assert(BN_set_bit(order, 446) &&
              BN_sub(order, order,
                     new_number("1381806680989511535200738674851542688033669247488217860989454"
                                "7503885")));
}

/* The s that fits if the key is key_log times the base point, and R is r_log times. */
static BIGNUM *response(pq5_bytes key, const char *key_log, pq5_bytes r, const char *r_log)
{
    uint8_t digest[2 * SIZE];
    const pq5_bytes parts[] = {TEXT("SigEd448\0\0"), r, key, MESSAGE};
    ck_assert(pq5_shake256(parts, PQ5_COUNT_OF(parts), digest, sizeof digest));
    BIGNUM *s = read_number(pq5_bytes_of(digest, sizeof digest));
    ck_assert(BN_mul(s, s, new_number(key_log), scratch) &&
              BN_mod_add(s, s, new_number(r_log), order, scratch));
    return s;
}

static bool accepts(pq5_bytes key, pq5_bytes r, const BIGNUM *s)
{
    return scheme_verdict(ED448, key, MESSAGE, joined(r, written(s))) == PQ5_VERIFY_VALID;
}

START_TEST(the_whole_of_r_and_of_the_key_counts)
{
    pq5_bytes base = pq5_test_hex(BASE);
    ck_assert(accepts(base, base, response(base, "1", base, "1")));
    for (size_t bit = 0; bit < 8 * SIZE; bit += bit < 8 * (SIZE - 1) ? 7 : 1) {
        pq5_bytes near = with_bit_flipped(base, bit);
        ck_assert(!accepts(base, near, response(base, "1", near, "1")));
        ck_assert(!accepts(near, base, response(near, "1", base, "1")));
    }
}

START_TEST(s_is_below_the_order)
{
    pq5_bytes base = pq5_test_hex(BASE);
    BIGNUM *s = response(base, "1", base, "1");
    for (int bit = 446; bit < 8 * SIZE; bit++) {
        ck_assert(BN_set_bit(s, bit) && !accepts(base, base, s) && BN_clear_bit(s, bit));
    }
    for (int times = 0; times < 8; times++)
        ck_assert(BN_add(s, s, order) && !accepts(base, base, s));
}

/* The points of order 1, 2 and 4 have y = 1, -1 and 0, and the first two can be spelled with p
 * added. Adding them to the base point (x, y) gives a y of x, -x, y or -y. */
START_TEST(points_of_small_and_mixed_order_get_the_verdict_of_openssl)
{
    BIGNUM *y = read_number(pq5_test_hex(BASE)), *x = new_number("0"), *v = new_number("39081");
    ck_assert(BN_sqr(x, y, scratch) && BN_mul(v, v, x, scratch) && BN_add_word(v, 1) &&
              BN_mod_inverse(v, v, prime, scratch) && BN_sub(x, BN_value_one(), x) &&
              BN_mod_mul(x, x, v, prime, scratch) && BN_mod_sqrt(x, x, prime, scratch));
    BIGNUM *ys[] = {x, y, new_number("0"), new_number("1"), new_number("-1")};
    pq5_bytes points[4 * PQ5_COUNT_OF(ys)];
    for (size_t i = 0; i < PQ5_COUNT_OF(ys); i++) {
        BIGNUM *other = new_number("0");
        ck_assert(i < 2 ? BN_sub(other, prime, ys[i]) : BN_add(other, prime, ys[i]));
        points[4 * i] = written(ys[i]);
        points[4 * i + 1] = written(other);
        points[4 * i + 2] = with_bit_flipped(points[4 * i], 8 * SIZE - 1);
        points[4 * i + 3] = with_bit_flipped(points[4 * i + 1], 8 * SIZE - 1);
    }
    size_t mixed_and_valid = 0;
    for (size_t a = 0; a < PQ5_COUNT_OF(points); a++) {
        for (size_t r = 0; r < PQ5_COUNT_OF(points); r++) {
            const BIGNUM *s = response(points[a], a < 8 ? "1" : "0", points[r], r < 8 ? "1" : "0");
            bool valid = accepts(points[a], points[r], s);
            mixed_and_valid += valid && a < 8 && r < 8;
        }
    }
    ck_assert_uint_eq(mixed_and_valid, 16);
}

START_TEST(verdicts_match_openssl)
{
    const pq5_backend *backends[] = {ED448->backend, ED448->own_backend, ED448->own_backend};
    size_t cases = differential_cases(1024), valid = 0;
    for (size_t done = 0; done < cases;) {
        pq5_signer *signer = pq5_signer_generate(ED448, 0);
        void *prepared[PQ5_COUNT_OF(backends)];
        for (size_t i = 0; i < PQ5_COUNT_OF(backends); i++)
            ck_assert_int_eq(
                backends[i]->key.prepare("ED448", pq5_signer_public_key(signer), &prepared[i]),
                PQ5_VERIFY_VALID);
        ck_assert(backends[2]->key.tables.build(prepared[2]));

        uint8_t text[300], genuine[2 * SIZE], signature[2 * SIZE];
        pq5_bytes message = {text, 0};
        for (size_t round = 0; round < 32; round++, done++) {
            if (round % 4 == 0) {
                seeded_fill(text, message.size = seeded_below(sizeof text));
                if (!pq5_signer_sign(signer, message, genuine))
                    ck_abort_msg("OpenSSL cannot sign");
            }
            memcpy(signature, genuine, sizeof genuine);
            size_t byte =
                seeded_below(2) ? seeded_below(2 * SIZE) : SIZE * (1 + seeded_below(2)) - 1;
            signature[byte] ^= (uint8_t)((round % 4 != 0) << seeded_below(8));
            for (size_t i = 0; i < PQ5_COUNT_OF(backends); i++)
                if (backends[i]->verify(prepared[i], message, pq5_bytes_of(signature, 2 * SIZE)) !=
                    pq5_result_of(round % 4 == 0))
                    ck_abort_msg("case %zu, path %zu", done, i);
            valid += round % 4 == 0;
        }
        for (size_t i = 0; i < PQ5_COUNT_OF(backends); i++)
            backends[i]->key.free(prepared[i]);
        pq5_signer_free(signer);
    }
    printf("Ed448: %zu cases agree with OpenSSL, %zu of them valid\n", cases, valid);
    fflush(stdout);
}

Suite *pq5_test_suite(void)
{
    Suite *suite;
    TCase *tests = new_suite("Ed448", &suite);
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, the_whole_of_r_and_of_the_key_counts);
    tcase_add_test(tests, s_is_below_the_order);
    tcase_add_test(tests, points_of_small_and_mixed_order_get_the_verdict_of_openssl);
    tcase_add_test(tests, verdicts_match_openssl);
    return suite;
}
