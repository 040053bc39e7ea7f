/* Loads a model of two inputs from the file that is named, and predicts at one point. */
#include <bellfit.h>
#include <stdio.h>

int main(int argc, char **argv) {
    const double x[] = {2.5, 30}; /* volts, temp */
    double mean = 0;
    double sd = 0;
    bf_model *model = NULL;
    bf_error error;

    if (argc != 2) {
        fputs("usage: load_model MODEL\n", stderr);
        return 2;
    }
    if (bf_model_load(argv[1], &model, &error) != BF_OK ||
        bf_predict_arrays(model, 1, 2, x, 2, 1, &mean, &sd, &error) != BF_OK) {
        fprintf(stderr, "%s\n", error.message);
        bf_model_free(model);
        return 1;
    }
    printf("%.4g +- %.4g\n", mean, sd);
    bf_model_free(model);
    return 0;
}
