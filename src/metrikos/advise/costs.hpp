// What a replacement costs on this processor, measured when it is first asked for.
#pragma once

namespace metrikos::advise {

enum class SlowOperation { divide_f32, divide_f64, divide_integer, root_f32, root_f64 };

/// The time of a short loop with a multiplication, over its time with this operation.
double multiplication_over(SlowOperation operation);

/// The widest vector that compilers use here unless they are told otherwise.
int vector_bytes();

}  // namespace metrikos::advise
