/* Helpers of exported code: vectors, and means with their variances. See ../helpers.h. */

typedef struct {
    double mean;
    double variance;
} moments;

static const moments no_prediction = {NAN, NAN};

static const double pi = 3.14159265358979323846;

static double square(double x) {
    return x * x;
}

static double clamp(double x, double low, double high) {
    return x < low ? low : x > high ? high : x;
}

/* Sums from the end, since an intercept comes first and may dwarf the rest. */
static double dot(int count, const double *a, const double *b) {
    double sum = 0;
    while (count-- > 0) {
        sum += a[count] * b[count];
    }
    return sum;
}

/* Returns the squared norm of a matrix, stored by rows, times a vector. */
static double squared_image(int rows, int columns, const double *matrix, const double *vector) {
    double sum = 0;
    for (int i = 0; i < rows; i++, matrix += columns) {
        sum += square(dot(columns, matrix, vector));
    }
    return sum;
}

/* Returns the squared norm of two vectors multiplied entry by entry. */
static double squared_products(int count, const double *a, const double *b) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        sum += square(a[i] * b[i]);
    }
    return sum;
}

/* Solves in place by a lower triangle, packed by rows, and returns the solution's squared norm. */
static double whiten(int size, const double *lower, double *vector) {
    for (int i = 0; i < size; i++, lower += i) {
        vector[i] = (vector[i] - dot(i, lower, vector)) / lower[i];
    }
    return dot(size, vector, vector);
}

/* The parts that have been added so far. */
typedef struct {
    double weight;
    moments whole;
} mixture;

/* Adds a part to a mixture. */
static void mix(mixture *all, double weight, double mean, double variance) {
    if (weight > 0) {
        double share = weight / (all->weight + weight);
        double rest = all->weight / (all->weight + weight);
        double gap = mean - all->whole.mean;
        all->weight += weight;
        all->whole.mean += share * gap;
        all->whole.variance = rest * all->whole.variance + share * (rest * gap * gap + variance);
    }
}
