#include "metrikos/core/caller.hpp"

namespace metrikos {
namespace {

thread_local CallLimits current;

}  // namespace

const CallLimits& call_limits() { return current; }

LimitedCalls::LimitedCalls(const CallLimits& limits) : before_(current) { current = limits; }

LimitedCalls::~LimitedCalls() { current = before_; }

}  // namespace metrikos
