// The same calls, compiled as C++ against the emulator.
#include "custom/calls.cu"  // NOLINT(bugprone-suspicious-include)
