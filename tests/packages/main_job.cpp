// The main job from C++, against an installed Kernwerk.
#include <cstdio>
#include <kernwerk.hpp>

int main() {
    namespace svm = kernwerk::svm;
    const std::vector<float> points = {0, 1, 10, 11};
    const std::vector<double> labels = {1, 1, 2, 2};
    kernwerk::cluster::clusterer clusterer({/*dim*/ 1, /*k*/ 2});
    clusterer.push(points);
    const svm::model model = svm::train(svm::rows::dense(points, 1).with_labels(labels));
    std::printf("%s queens=%d cost=%.1f class=%.0f\n", kw_version(), static_cast<int>(kernwerk::nqueens::count(8)),
                clusterer.centres().cost, svm::evaluator(model).predict(svm::rows::dense(points, 1))[3]);
}
