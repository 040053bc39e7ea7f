/* Calls a model that `bellfit export --name sensor` wrote. */
#include <stdio.h>

void sensor_predict(const double *x, double *mean, double *sd);

int main(void) {
    const double x[] = {2.5, 30}; /* volts, temp */
    double mean = 0;
    double sd = 0;

    sensor_predict(x, &mean, &sd);
    printf("%.4g +- %.4g\n", mean, sd);
    return 0;
}
