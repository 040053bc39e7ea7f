/* Helpers of exported code: inputs, their transforms, and factors of a basis. See ../helpers.h. */

/* Tells whether all the values are numbers whose squares cannot overflow. */
static int are_usable(int count, const double *x) {
    int usable = 1;
    for (int d = 0; d < count; d++) {
        usable = usable && fabs(x[d]) <= 1e120;
    }
    return usable;
}

/* Returns the index of a level, which is `count` for a new one, and infinite for a wrong code. */
static double level_index(double code, double count) {
    if (isnan(code) || (code >= 0 && code < count && code == floor(code))) {
        return code;
    }
    return code == -1 ? count : HUGE_VAL;
}

/* Fills a missing value, and adds the variance that this costs to *doubt. */
static double filled(double x, double fill, double fill_sd, double *doubt) {
    *doubt += isnan(x) ? square(fill_sd) : 0;
    return isnan(x) ? fill : x;
}

/* Moves a value back to within a margin of the rows' range, and up to `least` if its log would be
 * wild. That costs as much as up to three missing values. */
static double limited(double x, double low, double high, double margin, double least,
                      double fill_sd, double *doubt) {
    double near = clamp(x, low - margin, high + margin);
    double gaps = fmin(3, 4 * fabs(x - near) / (high - low));
    if (near > 0 && near < least && near < low) {
        gaps = fmax(gaps, fmin(1, log(least / near)));
        near = fmin(least, low);
    }
    *doubt += near != x ? square(gaps * fill_sd) : 0;
    return near;
}

/* Replaces a value that has no log, at the cost of a missing one. */
static double in_domain(double x, double least, double fill_sd, double *doubt) {
    return filled(x <= 0 && x < least ? NAN : x, least, fill_sd, doubt);
}

static double log_transform(double x) {
    return log(x);
}

static double log10_transform(double x) {
    return log10(x);
}

static double log1p_transform(double x) {
    return log1p(x);
}

static double sqrt_transform(double x) {
    return sqrt(x);
}

static double exp_transform(double x) {
    return exp(x);
}

static double inverse_transform(double x) {
    return 1 / x;
}

static const double day_milliseconds = 86400000;

/* Returns what a zone's clock shows. `changes` has pairs of an instant and the offset from then. */
static double on_clock(long count, const double *changes, double instant) {
    while (count > 1 && changes[2 * count - 2] > instant + 0.5 / day_milliseconds) {
        count--;
    }
    double offset = changes[2 * count - 1];
    return offset == 0 ? instant : round((instant + offset) * day_milliseconds) / day_milliseconds;
}

/* Returns the day of a time, taken to the millisecond; NaN outside the years 1 to 9999. */
static double day_of(double days) {
    int has_date = days >= -719162 && days < 2932897 - 1e-8;
    return has_date ? floor(round(days * day_milliseconds) / day_milliseconds) : NAN;
}

/* Returns the first day of a month. Months count from March of the year 0, so that a leap day ends
 * its year. */
static double month_start(double month) {
    double year = floor(month / 12);
    double leap_days = floor(year / 4) - floor(year / 100) + floor(year / 400);
    return 365 * year + leap_days + floor(30.6 * (month - 12 * year) + 0.5) - 719468;
}

/* Returns the month of a day, counted in the same way. */
static double month_of(double day) {
    double month = floor((day + 719468) / (365.2425 / 12)) + 1;
    while (month_start(month) > day) {
        month--;
    }
    return month;
}

static double clock_transform(double days) {
    return days;
}

static double hour_transform(double days) {
    return floor((round(days * day_milliseconds) - day_of(days) * day_milliseconds) / 3600000);
}

/* 0 for Monday, which 1 January of the year 1 was. */
static double weekday_transform(double days) {
    return fmod(day_of(days) + 719162, 7);
}

/* 0 for the first. */
static double monthday_transform(double days) {
    return day_of(days) - month_start(month_of(day_of(days)));
}

/* 0 for January. */
static double month_transform(double days) {
    return fmod(month_of(day_of(days)) + 2, 12);
}

/* Returns 1 at the level and 0 at the others. A new level is an equal share of each. */
static double indicator(double x, double level, double count) {
    return x == level ? 1 : x >= count ? 1 / count : 0;
}

/* Returns a harmonic of a sine wave, whose phase is in turns. */
static double wave(double x, double period, double harmonic, double phase) {
    return sin(2 * pi * remainder(harmonic * remainder(x, period) / period + phase, 1));
}
