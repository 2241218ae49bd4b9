#include "crypto/curve/comb.h"

#include "crypto/curve/element.h"

_Static_assert(PQ5_COMB_BLOCK_ENTRIES <= PQ5_MAX_AFFINE_BATCH, "a block shares one inversion");

static size_t entry_offset(const pq5_kernel *kernel, size_t block, size_t index)
{
    return (1 + block * PQ5_COMB_BLOCK_ENTRIES + index) * kernel->entry_limbs;
}

static void add_tooth(const pq5_kernel *kernel, pq5_point *sum, pq5_point tooth, bool negated)
{
    kernel->make_addend(&tooth);
    kernel->add_point(sum, &tooth, negated);
}

/* Fills the block whose lowest tooth is *tooth, and moves that on to the next block. Bit i of an
 * index is set where tooth i is positive. No sum is at infinity on a curve of prime order, since
 * each is an odd multiple below 2^64 of the lowest tooth. */
static void sum_teeth(const pq5_curve *curve, pq5_point *sums, pq5_point *tooth)
{
    const pq5_kernel *kernel = curve->kernel;
    pq5_point twice[PQ5_COMB_TEETH - 1];
    kernel->set_neutral(&sums[0]);
    for (size_t i = 0; i < PQ5_COUNT_OF(twice); i++) {
        add_tooth(kernel, &sums[0], *tooth, true);
        kernel->double_point(tooth, 1);
        twice[i] = *tooth;
        kernel->double_point(tooth, PQ5_COMB_COLUMNS - 1);
    }
    add_tooth(kernel, &sums[0], *tooth, false);
    kernel->double_point(tooth, PQ5_COMB_COLUMNS);

    pq5_make_affine(curve, twice, PQ5_COUNT_OF(twice));
    for (size_t i = 0; i < PQ5_COUNT_OF(twice); i++) {
        uint64_t flip[PQ5_MAX_ENTRY_LIMBS];
        kernel->make_entry(flip, &twice[i]);
        size_t done = (size_t)1 << i;
        for (size_t index = 0; index < done; index++) {
            sums[done + index] = sums[index];
            kernel->add_entry(&sums[done + index], flip, false);
        }
    }
}

void pq5_comb_build(const pq5_curve *curve, uint64_t *comb, const pq5_point *point,
                    size_t scalar_limbs)
{
    const pq5_kernel *kernel = curve->kernel;
    kernel->make_entry(comb, point);
    pq5_point tooth = *point;
    for (size_t block = 0; block < scalar_limbs; block++) {
        pq5_point sums[PQ5_COMB_BLOCK_ENTRIES];
        sum_teeth(curve, sums, &tooth);
        pq5_make_affine(curve, sums, PQ5_COMB_BLOCK_ENTRIES);
        for (size_t index = 0; index < PQ5_COMB_BLOCK_ENTRIES; index++)
            kernel->make_entry(comb + entry_offset(kernel, block, index), &sums[index]);
    }
}

/* Bits 0, 8, ... 56 as one byte. */
static uint8_t gather_teeth(uint64_t signs)
{
    return (uint8_t)((signs & 0x0101010101010101) * 0x0102040810204080 >> 56);
}

void pq5_comb_recode(const pq5_curve *curve, pq5_comb_pick picks[][PQ5_MAX_LIMBS],
                     const uint64_t *comb, const uint64_t *scalar, size_t scalar_limbs)
{
    const pq5_kernel *kernel = curve->kernel;
    for (size_t block = 0; block < scalar_limbs; block++) {
        /* The positive terms of an odd k are the set bits of (k + 2^n - 1) / 2. */
        uint64_t above = block + 1 < scalar_limbs ? scalar[block + 1] : 1;
        uint64_t signs = scalar[block] >> 1 | above << 63;
        for (size_t column = 0; column < PQ5_COMB_COLUMNS; column++) {
            uint8_t teeth = gather_teeth(signs >> column);
            bool negated = teeth < PQ5_COMB_BLOCK_ENTRIES;
            size_t index = (negated ? ~teeth : teeth) & (PQ5_COMB_BLOCK_ENTRIES - 1);
            const uint64_t *entry = comb + entry_offset(kernel, block, index);
            __builtin_prefetch(entry);
            __builtin_prefetch(entry + kernel->entry_limbs - 1);
            picks[column][block] = (pq5_comb_pick){entry, negated};
        }
    }
}
