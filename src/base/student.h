/* The standard Student-t distribution. Infinite degrees of freedom give the normal. */
#ifndef BF_BASE_STUDENT_H
#define BF_BASE_STUDENT_H

#define BF_LOG_TWO_PI 1.8378770664093454836

double bf_student_log_density(double t, double degrees);

/* P(T > t). */
double bf_student_tail(double t, double degrees);

/* The t with P(|T| < t) = level; NaN without degrees of freedom. */
double bf_student_half_width(double level, double degrees);

/* NaN where it does not exist. */
double bf_student_sd(double degrees);

/* The continuous ranked probability score of the outcome t; NaN where there is no mean. */
double bf_student_crps(double t, double degrees);

#endif
