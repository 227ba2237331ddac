/* The Gregorian calendar in UTC, from the year 1000 to 9999. A key may need it for every record,
 * and the C library's gmtime_r() and timegm() make all threads queue for one lock. */
#ifndef HF_BASE_CALENDAR_H
#define HF_BASE_CALENDAR_H

#include <stdbool.h>
#include <stdint.h>

typedef struct hf_date {
    int year;
    int month; /* From 1, as is the day. */
    int day;
} hf_date;

/* Days since 1970. False if there is no such date. */
bool hf_date_to_days(hf_date date, int64_t *days);
/* False outside those years. */
bool hf_date_from_days(int64_t days, hf_date *date);

#endif
