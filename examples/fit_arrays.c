/* Fits a GP to eight measurements, and predicts between two of them. */
#include <bellfit.h>
#include <stdio.h>

int main(void) {
    const double x[] = {0, 1, 2, 3, 4, 5, 6, 7};
    const double y[] = {0.02, 0.83, 0.92, 0.13, -0.75, -0.97, -0.27, 0.65};
    const double at = 2.5;
    double mean = 0;
    double sd = 0;
    bf_model *model = NULL;
    bf_error error;

    if (bf_fit_arrays(8, 1, x, 1, 1, y, NULL, &model, &error) != BF_OK ||
        bf_predict_arrays(model, 1, 1, &at, 1, 1, &mean, &sd, &error) != BF_OK) {
        fprintf(stderr, "%s\n", error.message);
        bf_model_free(model);
        return 1;
    }
    printf("y(%g) = %.2f +- %.2f\n", at, mean, sd);
    bf_model_free(model);
    return 0;
}
