/* The numbers and layouts that programs built against a release have compiled in. A line here may
 * be added, but never changed. */
#include <hfile/hfile.h>

#include "support/check.h"

#define assert_member(type, member, offset, size)                                                  \
    assert_true(offsetof(type, member) == (offset) && sizeof((type){0}.member) == (size))

static void assert_counts_from_zero(const int *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_int_equal(values[i], i);
}

#define assert_in_order(...)                                                                       \
    assert_counts_from_zero((const int[]){__VA_ARGS__}, HF_COUNT(((const int[]){__VA_ARGS__})))

static void enumerations_keep_their_numbers(void **state)
{
    (void)state;
    assert_in_order(HF_OK, HF_END, HF_ERR_IO, HF_ERR_NO_SPACE, HF_ERR_CORRUPT, HF_ERR_NOMEM,
                    HF_ERR_NOT_FOUND, HF_ERR_INVALID, HF_ERR_INPUT, HF_ERR_UNSUPPORTED,
                    HF_ERR_CONFLICT, HF_ERR_BUSY, HF_ERR_CANCELLED, HF_ERR_CLOSED);
    assert_in_order(HF_COMPRESSION_SNAPPY, HF_COMPRESSION_NONE, HF_COMPRESSION_GZ,
                    HF_COMPRESSION_LZ4, HF_COMPRESSION_ZSTD, HF_COMPRESSION_ZSTD_FRAMED);
    assert_in_order(HF_ENCODING_FAST_DIFF, HF_ENCODING_NONE, HF_ENCODING_PREFIX, HF_ENCODING_DIFF,
                    HF_ENCODING_ROW_INDEX_V1);
    assert_in_order(HF_BLOOM_ROW, HF_BLOOM_NONE, HF_BLOOM_ROWCOL, HF_BLOOM_ROWPREFIX);
    assert_in_order(HF_KEYS_TEXT, HF_KEYS_LOGICAL, HF_KEYS_STORED);
}

static void fixed_structures_keep_their_layout(void **state)
{
    (void)state;
    assert_int_equal(sizeof(hf_error), 1024);
    assert_int_equal(sizeof(hf_cell), 104);
    assert_member(hf_bytes, len, 8, 8);
    assert_member(hf_cell, key.row, 0, 16);
    assert_member(hf_cell, key.family, 16, 16);
    assert_member(hf_cell, key.qualifier, 32, 16);
    assert_member(hf_cell, key.timestamp, 48, 8);
    assert_member(hf_cell, key.type, 56, 1);
    assert_member(hf_cell, value, 64, 16);
    assert_member(hf_cell, tags, 80, 16);
    assert_member(hf_cell, sequence, 96, 8);
}

static void growing_structures_keep_their_members_in_place(void **state)
{
    (void)state;
    assert_member(hf_writer_options, compression, 8, 4);
    assert_member(hf_writer_options, encoding, 12, 4);
    assert_member(hf_writer_options, bloom, 16, 4);
    assert_member(hf_writer_options, bloom_prefix_len, 20, 4);
    assert_member(hf_writer_options, block_size, 24, 8);
    assert_member(hf_writer_options, created_ms, 32, 8);
    assert_member(hf_view_options, cache_bytes, 8, 8);
    assert_member(hf_lookup_options, keys, 8, 4);
    assert_member(hf_lookup_options, versions, 12, 4);
    assert_int_equal(offsetof(hf_lookup_options, columns), 16);
    assert_member(hf_lookup_options, start_timestamp, 24, 8);
    assert_member(hf_lookup_options, stop_timestamp, 32, 8);
    assert_member(hf_lookup_options, now_ms, 40, 8);
    assert_member(hf_key_range, start, 8, 16);
    assert_member(hf_key_range, stop, 24, 16);
    assert_member(hf_key_range, prefix, 40, 16);
    assert_member(hf_key_range, reverse, 56, 8);
    assert_member(hf_found_row, key, 0, 16);
    assert_int_equal(offsetof(hf_found_row, cells), 16);
    assert_member(hf_found_row, cell_count, 24, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(enumerations_keep_their_numbers),
        cmocka_unit_test(fixed_structures_keep_their_layout),
        cmocka_unit_test(growing_structures_keep_their_members_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
