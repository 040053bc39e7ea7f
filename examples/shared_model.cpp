// Fits y = sin(x), and then predicts from several threads that share the model.
#include <bellfit.h>

#include <cmath>
#include <future>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

using Model = std::unique_ptr<bf_model, decltype(&bf_model_free)>;
using Workspace = std::unique_ptr<bf_workspace, decltype(&bf_workspace_free)>;

// Calls a function of the library with an error as its last argument, and throws if it fails.
template <typename Function, typename... Arguments>
static void call(Function function, Arguments... arguments) {
    bf_error error;
    if (function(arguments..., &error) != BF_OK) {
        throw std::runtime_error(error.message);
    }
}

static Model fit_sine() {
    std::vector<double> x;
    std::vector<double> y;
    for (int i = 0; i < 60; i++) {
        x.push_back(i / 10.0);
        y.push_back(std::sin(x.back()) + (i % 2 == 0 ? 0.02 : -0.02));
    }
    bf_model *model = nullptr;
    call(bf_fit_arrays, x.size(), 1, x.data(), 1, 1, y.data(), nullptr, &model);
    return {model, bf_model_free};
}

// Each thread needs its own workspace. With it, a prediction allocates nothing.
static double predict(const bf_model *model, double x) {
    bf_workspace *made = nullptr;
    call(bf_workspace_new, model, 1, &made);
    Workspace workspace(made, bf_workspace_free);
    double mean = 0;
    call(bf_predict_point, workspace.get(), &x, &mean, nullptr, nullptr);
    return mean;
}

int main() try {
    Model model = fit_sine();
    std::vector<std::future<double>> means;
    for (double x : {1.0, 2.0, 3.0, 4.0}) {
        means.push_back(std::async(std::launch::async, predict, model.get(), x));
    }
    for (auto &mean : means) {
        std::cout << mean.get() << '\n';
    }
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
