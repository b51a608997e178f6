// Sorts through the C ABI, with no Python in the process.
#include <stdio.h>
#include <tvm/ffi/c_api.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __tvm_ffi_sort(void* unused, const TVMFFIAny* arguments, int32_t count, TVMFFIAny* result);

int main(void) {
  float items[] = {2, 3, 1};
  int64_t length = 3;
  DLTensor x = {.data = items, .device = {kDLCPU, 0}, .ndim = 1, .dtype = {kDLFloat, 32, 1}, .shape = &length};
  TVMFFIAny arguments[] = {
      {.type_index = kTVMFFIDLTensorPtr, .v_ptr = &x},  // x
      {.type_index = kTVMFFIDLTensorPtr, .v_ptr = &x},  // values
      {.type_index = kTVMFFIInt, .v_int64 = 0},         // axis
      {.type_index = kTVMFFIBool, .v_int64 = 1},        // descending
  };
  TVMFFIAny result = {.type_index = kTVMFFINone};
  if (__tvm_ffi_sort(NULL, arguments, 4, &result) != 0) return 1;
  printf("%g %g %g\n", items[0], items[1], items[2]);

  arguments[2].v_int64 = 5;
  if (__tvm_ffi_sort(NULL, arguments, 4, &result) == 0) return 1;
  TVMFFIObjectHandle error = NULL;
  TVMFFIErrorMoveFromRaised(&error);
  const TVMFFIErrorCell* cell = (const TVMFFIErrorCell*)((const char*)error + sizeof(TVMFFIObject));
  printf("%.*s\n", (int)cell->message.size, cell->message.data);
  return TVMFFIObjectDecRef(error);
}
