/* A typed key that ends in the start of a time, as 'dev1|2026-03' does, stands for a period. */
#ifndef HF_QUERY_TYPED_PERIOD_H
#define HF_QUERY_TYPED_PERIOD_H

#include "table/recipe.h"

/* Each is the typed key with a whole time at its end. */
typedef struct hf_typed_period {
    hf_bytes beginning;
    hf_bytes lowest; /* In key order, so under revtime it has the period's last instant. */
    hf_bytes highest;
} hf_typed_period;

/* If the last typed part is of a time type, and is a year, month, day, hour or minute in ISO 8601
 * with no zone, gives that period. Otherwise each member is `typed`. `recipe` may be NULL. */
hf_typed_period hf_typed_period_of(const hf_recipe *recipe, hf_bytes typed, hf_arena *arena);

#endif
