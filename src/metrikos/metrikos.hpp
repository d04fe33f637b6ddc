// Every metric, on the Views of a Kokkos application. Link Metrikos::metrikos. docs/cpp.md is the manual.
#pragma once

#include "metrikos/core/isa.hpp"
#include "metrikos/distributions.hpp"
#include "metrikos/points.hpp"
#include "metrikos/strings.hpp"
