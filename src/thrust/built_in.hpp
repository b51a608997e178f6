#pragma once

namespace axiswise::detail::thrust_backend {

bool is_built_in();

}  // namespace axiswise::detail::thrust_backend
