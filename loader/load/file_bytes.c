#include "loader/load/file_bytes.h"

#include <stdlib.h>

#include "base/cancel.h"
#include "hbase/store_file.h"

/* The digests that tables remember depend on it, so it cannot change. */
#define PIECE_BYTES (256 * HF_KIB)

hf_status hf_source_read_bytes(const hf_source *source, size_t file, hf_piece_visit *visit,
                               void *context, hf_error *err)
{
    uint64_t size = hf_file_on_disk(&hf_source_manifest(source)->files[file])->bytes;
    uint8_t *piece = malloc(PIECE_BYTES);
    hf_file *opened = NULL;
    hf_status status = piece ? hf_source_open_file(source, file, &opened, err) : hf_fail_nomem(err);
    for (uint64_t offset = 0; status == HF_OK && offset < size; offset += PIECE_BYTES) {
        size_t len = HF_MIN(PIECE_BYTES, size - offset);
        status = hf_cancel_check(err);
        if (status == HF_OK)
            status = hf_file_read_at(opened, offset, piece, len, err);
        if (status == HF_OK)
            status = visit(context, (hf_bytes){piece, len}, err);
    }
    hf_file_close(opened);
    free(piece);
    return status;
}
