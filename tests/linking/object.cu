// Compiled twice, for different architectures. The functions' types have external linkage, so both objects hold the
// same instances of the library's templates, and the linker would merge any whose names did not differ.
#include "axiswise/custom.cuh"
#include "linking/object.hpp"

namespace axiswise::test {

__host__ __device__ inline void note_architecture([[maybe_unused]] int* architecture) {
#ifdef __CUDA_ARCH__
  atomicExch(architecture, __CUDA_ARCH__);
#endif
}

struct by_last_digit {
  int* architecture;

  __host__ __device__ bool operator()(int a, int b) const {
    note_architecture(architecture);
    return a % 10 < b % 10;
  }
};

struct add {
  int* architecture;

  __host__ __device__ int operator()(int a, int b) const {
    note_architecture(architecture);
    return a + b;
  }
};

namespace {

__global__ void report_kernel(int* architecture) { note_architecture(architecture); }

void report(int* architecture) { report_kernel<<<1, 1>>>(architecture); }

void sort_by_last_digit(const view<int>& items, int* architecture) { sort(items, items, by_last_digit{architecture}); }

void running_sum(const view<int>& items, int* architecture) { inclusive_scan(items, items, add{architecture}, 0); }

}  // namespace

linked_object AXISWISE_TEST_OBJECT() { return {sort_by_last_digit, running_sum, report}; }

}  // namespace axiswise::test
