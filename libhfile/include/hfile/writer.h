/* Writing one HFile, of version 3, that HBase can bulk-load. */
#ifndef HFILE_WRITER_H
#define HFILE_WRITER_H

#include <hfile/cell.h>
#include <hfile/error.h>
#include <hfile/format.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One thread at a time may use a writer. */
typedef struct hf_writer hf_writer;

/* Start from HF_WRITER_OPTIONS_INIT. Later releases add members at the end, and zero is always
 * the default. */
typedef struct hf_writer_options {
    size_t struct_size;
    hf_compression compression;
    hf_encoding encoding;
    hf_bloom bloom;
    uint32_t bloom_prefix_len; /* 1 to HF_MAX_ROW_LEN for HF_BLOOM_ROWPREFIX, otherwise 0. */
    uint64_t block_size;       /* Unencoded bytes per block, 1 KiB to 16 MiB. Default: 64 KiB. */
    int64_t created_ms; /* Recorded in the file; fix it for repeatable bytes. Default: now. */
} hf_writer_options;

#define HF_WRITER_OPTIONS_INIT                                                                     \
    {                                                                                              \
        sizeof(hf_writer_options), HF_COMPRESSION_SNAPPY, HF_ENCODING_FAST_DIFF, HF_BLOOM_ROW, 0,  \
            0, 0                                                                                   \
    }

/* Starts a file that appears at `path`, replacing any other, on commit. `options` may be NULL. */
HF_API hf_status hf_writer_open(hf_writer **out, const char *path, const hf_writer_options *options,
                                hf_error *err);

/* Copies a cell into the file, all but its `sequence`. Cells must be of one family and in key
 * order; equal keys may repeat. A cell that breaks a rule or a limit is HF_ERR_INPUT. After any
 * failure the writer can only be freed, so no file ever lacks a cell that it was given. */
HF_API hf_status hf_writer_add(hf_writer *writer, const hf_cell *cell, hf_error *err);

/* Completes the file, syncs it to disk and gives it its name. Then the writer can only be freed.
 * After a failure, `path` has either what it had before or the whole new file. */
HF_API hf_status hf_writer_commit(hf_writer *writer, hf_error *err);

HF_API void hf_writer_free(hf_writer *writer); /* Discards uncommitted work. Accepts NULL. */

#ifdef __cplusplus
}
#endif

#endif
