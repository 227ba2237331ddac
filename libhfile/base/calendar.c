#include "base/calendar.h"

enum { FIRST_YEAR = 1000, LAST_YEAR = 9999, DAYS_IN_400_YEARS = 146097 };

static int leap_years_before(int year)
{
    return (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
}

/* Days since 1970. The month may be 13. */
static int first_of_month(int year, int month)
{
    static const short DAYS_BEFORE[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    return 365 * (year - 1970) + leap_years_before(year + (month > 2)) - leap_years_before(1970) +
           DAYS_BEFORE[month - 1];
}

bool hf_date_to_days(hf_date date, int64_t *days)
{
    if (date.year < FIRST_YEAR || date.year > LAST_YEAR || date.month < 1 || date.month > 12 ||
        date.day < 1)
        return false;
    *days = (int64_t)first_of_month(date.year, date.month) + date.day - 1;
    return *days < first_of_month(date.year, date.month + 1);
}

bool hf_date_from_days(int64_t days, hf_date *date)
{
    if (days < first_of_month(FIRST_YEAR, 1) || days >= first_of_month(LAST_YEAR + 1, 1))
        return false;
    /* The estimate may be too late, but never too early. */
    int year =
        FIRST_YEAR + (int)((days - first_of_month(FIRST_YEAR, 1) + 2) * 400 / DAYS_IN_400_YEARS);
    while (days < first_of_month(year, 1))
        year--;
    int month = 12;
    while (month > 1 && days < first_of_month(year, month))
        month--;
    *date = (hf_date){year, month, (int)days - first_of_month(year, month) + 1};
    return true;
}
