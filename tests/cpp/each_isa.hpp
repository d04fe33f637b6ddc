#pragma once

#include <gtest/gtest.h>

#include "metrikos/core/isa.hpp"

/// Runs a test on every instruction set that this machine has, and on the launch shaped for a GPU.
class EachIsa : public testing::TestWithParam<std::string> {
  void SetUp() override { metrikos::use_isa(GetParam()); }
  void TearDown() override { metrikos::use_isa(metrikos::available_isas().front()); }
};

#define METRIKOS_ON_EACH_ISA(Suite)                                                   \
  class Suite : public EachIsa {};                                                    \
  INSTANTIATE_TEST_SUITE_P(Isa, Suite, testing::ValuesIn(metrikos::available_isas()), \
                           [](const auto& own) { return own.param; })
