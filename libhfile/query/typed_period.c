#include "query/typed_period.h"

#include <time.h>

#include "base/text.h"
#include "base/time.h"

/* Sets the first and the last millisecond. */
static bool read_period(hf_bytes text, hf_arena *arena, int64_t *first, int64_t *last)
{
    static const char EARLIEST[] = "0000-01-01T00:00";
    struct tm fields;
    const struct {
        const char *shape;
        int *unit;
    } periods[] = {{"2026", &fields.tm_year},
                   {"2026-01", &fields.tm_mon},
                   {"2026-01-31", &fields.tm_mday},
                   {"2026-01-31T12", &fields.tm_hour},
                   {"2026-01-31T12:00", &fields.tm_min}};
    for (size_t i = 0; i < HF_COUNT(periods); i++) {
        if (text.len != strlen(periods[i].shape))
            continue;
        const char *whole =
            hf_arena_printf(arena, "%.*s%s", (int)text.len, text.data, EARLIEST + text.len);
        if (strlen(whole) != strlen(EARLIEST) || whole[4] != '-' || whole[13] != ':' ||
            hf_parse_time(hf_str(whole), first, NULL) != HF_OK)
            return false;
        gmtime_r(&(time_t){*first / 1000}, &fields);
        ++*periods[i].unit;
        *last = timegm(&fields) * 1000 - 1;
        return true;
    }
    return false;
}

/* Where the input's times are numbers, 2026 is one too; and its dates may have the day first. */
static bool has_other_meaning(const hf_recipe *recipe, const hf_key_part *part, hf_bytes text)
{
    const char *format = part->shown_as_epoch ? "ms" : recipe->time_format;
    return format && !hf_bytes_has_prefix(hf_str(format), hf_str("%Y-%m")) &&
           hf_parse_time_field(text, format, &(int64_t){0}, NULL) == HF_OK;
}

static hf_bytes with_time(hf_bytes leading, int64_t ms, hf_arena *arena)
{
    hf_buf text = {0};
    hf_buf_append(&text, leading);
    hf_buf_append_str(&text, hf_show_time(ms).text);
    hf_bytes copy = hf_arena_copy(arena, hf_buf_view(&text));
    arena->failed |= text.failed;
    hf_buf_free(&text);
    return copy;
}

hf_typed_period hf_typed_period_of(const hf_recipe *recipe, hf_bytes typed, hf_arena *arena)
{
    hf_typed_period unchanged = {typed, typed, typed};
    if (!recipe || recipe->part_count == 0)
        return unchanged;
    const hf_key_part *part = recipe->parts;
    hf_bytes text = typed;
    for (hf_bytes rest = typed, before; part + 1 < recipe->parts + recipe->part_count &&
                                        hf_cut(&rest, hf_str(recipe->separator), &before);
         text = rest)
        part++;
    int64_t first;
    int64_t last;
    if ((part->type != HF_PART_TIME && part->type != HF_PART_REVTIME) ||
        has_other_meaning(recipe, part, text) || !read_period(text, arena, &first, &last))
        return unchanged;
    hf_bytes leading = hf_bytes_head(typed, typed.len - text.len);
    hf_bytes from = with_time(leading, first, arena);
    hf_bytes to = with_time(leading, last, arena);
    return part->type == HF_PART_TIME ? (hf_typed_period){from, from, to}
                                      : (hf_typed_period){from, to, from};
}
